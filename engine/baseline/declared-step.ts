import type { Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import type { Step } from "../contracts/step.js";
import { changeOf, readCommand, writeScript, type FileChange, type ManagedFile } from "./files.js";
import { ask, execute } from "./shell.js";

export interface Condition {
  /** A shell command that succeeds when all is well, and changes nothing. */
  test: string;
  drift: string;
  /** Runs when the test fails, after the files are written. */
  repair: string;
}

export interface Declaration {
  id: string;
  /** Completes "Could not …". */
  purpose: string;
  fix?: string;
  files?: ManagedFile[];
  /** Makes changed files take effect. */
  reload?: string;
  conditions?: Condition[];
}

interface Findings {
  changes: FileChange[];
  unmet: Condition[];
  reloadOwed: boolean;
}

/** A step that is a list of files and conditions. It inspects in one round trip, and applies in two. */
export function declaredStep({ id, purpose, fix, files = [], reload, conditions = [] }: Declaration): Step {
  // Outlives a run that is killed between writing and reloading, but not a reboot, which reloads everything.
  const owed = `/run/labwright-reload-${id}`;

  async function survey(host: Host, context: Context): Promise<Findings> {
    const tests = [`[ ! -e ${owed} ]`, ...conditions.map(({ test }) => test)];
    const questions = [...files.map(readCommand), ...tests.map((test) => `{ ${test}; } >/dev/null && printf yes`)];
    const answers = await ask(host, questions, context);
    const [settled, ...met] = answers.slice(files.length);
    return {
      changes: files.flatMap((file, index) => changeOf(file, answers[index] ?? "") ?? []),
      unmet: conditions.filter((_, index) => !met[index]),
      reloadOwed: !settled,
    };
  }

  return {
    id,
    async inspect(host, context) {
      const { changes, unmet, reloadOwed } = await survey(host, context);
      const drift = [...changes, ...unmet].map((finding) => finding.drift);
      return reloadOwed ? [...drift, `the ${id} settings are written but not in effect`] : drift;
    },
    async apply(host, context) {
      const { changes, unmet, reloadOwed } = await survey(host, context);
      const writes = changes.map(writeScript);
      const reloads = reload !== undefined && (reloadOwed || changes.length > 0);
      const first = reloads ? [`: >${owed}`, ...writes, reload] : writes;
      const text = [...first, `rm -f ${owed}`, ...unmet.map(({ repair }) => repair)].join("\n");
      await execute(host, { purpose, fix, text }, context);
    },
  };
}

/** The unit runs now and after a reboot. */
export function serviceConditions(unit: string): Condition[] {
  return [
    {
      test: `systemctl is-enabled --quiet ${unit}`,
      drift: `${unit} does not start at boot`,
      repair: `systemctl unmask ${unit}; systemctl enable ${unit}`,
    },
    { test: `systemctl is-active --quiet ${unit}`, drift: `${unit} is not running`, repair: unitScript("start", unit) },
  ];
}

const NOISE = "^(Start|Stop|Failed to start)|: (Scheduled restart|Start request|Failed with result|Main process)";

/** When the unit fails to start, its own last words are the error. */
export function unitScript(verb: "start" | "restart", unit: string): string {
  return [
    `systemctl reset-failed ${unit} 2>/dev/null || true`,
    `systemctl ${verb} ${unit} || { journalctl -u ${unit} -n 20 -o cat --no-pager | grep -vE '${NOISE}' >&2; exit 1; }`,
  ].join("\n");
}
