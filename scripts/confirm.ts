import { createInterface } from "node:readline/promises";
import { refusal } from "../engine/contracts/error.js";
import type { Confirm } from "../stacks/confirm.js";

export const YES_OPTION = ["-y, --yes", "do not ask before data is destroyed"] as const;

export interface YesOption {
  yes?: boolean;
}

/** Asks at a terminal. Without one, only `--yes` agrees. */
export function confirmation({ yes }: YesOption, signal: AbortSignal): Confirm {
  return async (consequence) => {
    if (yes) return;
    if (process.stdin.isTTY && process.stderr.isTTY) {
      const terminal = createInterface({ input: process.stdin, output: process.stderr });
      const answer = await terminal.question(`${consequence}\nGo on? [y/N] `, { signal }).catch(() => "");
      terminal.close();
      if (/^y(es)?$/i.test(answer.trim())) return;
    }
    const fix = "Nothing was changed. To agree, run it again with --yes.";
    throw refusal("not-confirmed", consequence, fix);
  };
}
