import { uniq, uniqBy } from "es-toolkit";
import { LabError, outage } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Machine } from "../../contracts/host.js";
import { mustRun } from "../../host/commands.js";
import { withHosts } from "../../host/hosts.js";

/** Tries every node side by side, and reports all that are unfit in one error. */
export async function verifyLogins(machines: Machine[], context: Context): Promise<void> {
  const outcomes = await withHosts(machines, (hosts) =>
    Promise.allSettled(machines.map(({ name }) => mustRun(hosts.get(name), ["true"], { signal: context.signal }))),
  );
  context.signal.throwIfAborted();
  const failures = outcomes
    .filter((outcome) => outcome.status === "rejected")
    .map(({ reason }: { reason: unknown }) => {
      if (reason instanceof LabError) return reason;
      throw reason;
    });
  // A bastion or a key file that is at fault fails every node in the same way.
  const causes = uniqBy(failures, (error) => (error.cause instanceof LabError ? error.cause : error).message);
  const [first, second] = causes;
  if (!first) return;
  if (!second) throw first;
  throw outage(
    "existing.unusable",
    [`${failures.length} of ${machines.length} hosts cannot be used:`, ...causes.map(listItem)].join("\n"),
    uniq(causes.map((error) => error.fields.fix)).join("\n"),
    uniq(failures.flatMap((error) => error.fields.subject ?? [])).join(", "),
  );
}

function listItem(error: LabError): string {
  return `- ${error.message}`;
}
