import { cloneDeepWith } from "es-toolkit/object";
import { LabError, messageOf, refusal } from "../contracts/error.js";
import type { Secret } from "../contracts/secret.js";
import { readText } from "./user-text.js";

const SECRET_KINDS = ["env", "file", "config", "value"];
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(-----END [A-Z ]*PRIVATE KEY-----|$)/g;
// Masking a shorter one would mangle ordinary words, and give the secret away by doing so.
const SHORTEST_MASKED = 4;

const revealed = new Set<string>();

export function isSecret(value: unknown): value is Secret {
  if (typeof value !== "object" || value === null) return false;
  const [entry, ...others] = Object.entries(value);
  return entry !== undefined && others.length === 0 && SECRET_KINDS.includes(entry[0]) && typeof entry[1] === "string";
}

/** The secret's text. From then on, `redact` masks it. */
export function reveal(secret: Secret): string {
  const text = read(secret);
  const forms = [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)];
  for (const form of forms) if (form.length >= SHORTEST_MASKED) revealed.add(form);
  return text;
}

/** A copy with each secret's text in its place. */
export function revealAll<T>(settings: T): T {
  return cloneDeepWith(settings, (value) => (isSecret(value) ? reveal(value) : undefined));
}

/** A copy that is fit for a file. References stay. */
export function withoutValues<T>(settings: T): T {
  return cloneDeepWith(settings, (value) => (isSecret(value) && "value" in value ? { value: "" } : undefined));
}

export function redact(text: string): string {
  let masked = text.replace(PRIVATE_KEY, "[secret]");
  for (const secret of revealed) masked = masked.replaceAll(secret, "[secret]");
  return masked;
}

export function redactedJson(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) => (typeof part === "string" ? redact(part) : part), 2);
}

function read(secret: Secret): string {
  if ("value" in secret) return secret.value;
  if ("env" in secret) {
    const value = process.env[secret.env];
    if (value) return value;
    throw missing(`The environment variable ${secret.env} is empty or not set.`, `Set ${secret.env} to the secret.`);
  }
  if ("config" in secret) {
    throw missing(
      `The secret "${secret.config}" is in a Pulumi stack's configuration, which this command cannot read.`,
      "Use {env: NAME} or {file: PATH} in the lab file, or run `pulumi up`.",
    );
  }
  try {
    return readText(secret.file).replace(/\n$/, "");
  } catch (error) {
    throw missing(`Cannot read ${secret.file}: ${messageOf(error)}`, "Correct the path, or the file's permissions.");
  }
}

function missing(message: string, fix: string): LabError {
  return refusal("secret.missing", message, fix);
}
