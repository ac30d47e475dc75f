/** Whose fault a failure is, and so the command's exit code. */
export const EXIT_CODES = { bug: 1, input: 2, infrastructure: 3, preflight: 4, install: 5, gate: 6 } as const;
export type ErrorCategory = keyof typeof EXIT_CODES;
/** In the place of all those, for `run`, whose command may use them itself. */
export const OWN_FAILURE = 125;

/** One mistake in a user's file. */
export interface Problem {
  file?: string;
  line?: number;
  column?: number;
  /** Where in the lab's settings, such as `nodes[1].address`. */
  path: string;
  message: string;
  fix: string;
}

export interface LabErrorFields {
  category: ErrorCategory;
  /** Stable, dotted and in lower case, such as `ssh.unreachable`. */
  code: string;
  /** The node, file or service at fault. */
  subject?: string;
  /** The cause, as a sentence that can be read without the other fields. */
  message: string;
  fix: string;
  problems?: Problem[];
  /** Trying again may help. Nothing else is retried. */
  transient?: boolean;
}

export class LabError extends Error {
  override readonly name = "LabError";

  constructor(
    readonly fields: LabErrorFields,
    options?: ErrorOptions,
  ) {
    super(fields.message, options);
  }

  get code(): string {
    return this.fields.code;
  }

  get exitCode(): number {
    return EXIT_CODES[this.fields.category];
  }
}

/** For what the user has written or asked. */
export function refusal(code: string, message: string, fix: string, subject?: string): LabError {
  return new LabError({ category: "input", code, ...(subject !== undefined && { subject }), message, fix });
}

/** For a machine, a network or an outside program that does not do its part. */
export function outage(code: string, message: string, fix: string, subject?: string): LabError {
  return new LabError({ ...refusal(code, message, fix, subject).fields, category: "infrastructure" });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error or of a LabError. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isTransient(error: unknown): boolean {
  return error instanceof LabError && error.fields.transient === true;
}

/** An error that nobody foresaw is a bug of ours, unless it is an interruption, a full disk or a closed folder. */
export function toLabError(error: unknown): LabError {
  if (error instanceof LabError) return error;
  return new LabError({ ...classify(error) }, { cause: error });
}

function classify(error: unknown): LabErrorFields {
  if (error instanceof Error && error.name === "AbortError") {
    const fix = "Run the command again. It carries on where it stopped.";
    return { category: "infrastructure", code: "interrupted", message: "The run was interrupted.", fix };
  }
  if (codeOf(error) === "ENOSPC") {
    const message = `The disk is full: ${messageOf(error)}`;
    return { category: "infrastructure", code: "disk.full", message, fix: "Free some space and run it again." };
  }
  if (error instanceof Error && "path" in error && ["EACCES", "EROFS"].includes(codeOf(error) ?? "")) {
    const fix =
      "Give this user access there, or set LABWRIGHT_HOME and LABWRIGHT_CACHE to folders that it can write to.";
    return { category: "infrastructure", code: "disk.no-access", message: error.message, fix };
  }
  const fix = "This is a bug in Labwright. Run it again with LABWRIGHT_DEBUG=1 and report the output.";
  return { category: "bug", code: "internal", message: messageOf(error), fix };
}
