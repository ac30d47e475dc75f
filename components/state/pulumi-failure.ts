import { LabError, outage } from "../../engine/contracts/error.js";
import { redact } from "../../engine/workstation/secrets.js";

// After "2 errors occurred:", each is on a line of its own, with a number or a star.
const ERROR = /error: .*(?:\r?\n[\t ]+(?:\d+\)|\*) .*)*/g;

/** For a failure of Pulumi itself, as opposed to one of our resources. */
export function pulumiFailure(output: string): LabError {
  const errors = [...new Set(output.match(ERROR)?.map((line) => line.slice("error: ".length)))];
  const cause = redact(errors.length > 0 ? errors.join("\n") : output.trim().split("\n").slice(-12).join("\n"));
  const isPassphrase = /passphrase/i.test(cause);
  return outage(
    isPassphrase ? "pulumi.passphrase" : "pulumi.failed",
    `Pulumi failed: ${cause}`,
    isPassphrase
      ? "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the passphrase that the lab was made with."
      : "Repair what Pulumi names, and run the command again.",
    "Pulumi",
  );
}
