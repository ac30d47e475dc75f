// The names of checkpoints and etcd snapshots.
import { refusal } from "./error.js";
import type { Plan } from "./plan.js";

/** Such as `20261225-153000`, in UTC. */
export function nameOfNow(): string {
  return new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
}

/** Of the etcd snapshot that is saved before an upgrade to the plan's version. */
export function snapshotBefore({ cluster }: Pick<Plan, "cluster">): string {
  return `before-${cluster.version}-${nameOfNow()}`;
}

/** rke passes a snapshot's name to a shell without quotes. Its scheduled ones have colons. */
export function requirePlainName(name: string, what: string): void {
  if (/^[a-z0-9][\w.:-]{0,63}$/i.test(name)) return;
  throw refusal(
    "name.invalid",
    `${JSON.stringify(name)} cannot be the name of ${what}.`,
    "Use up to 64 letters, digits, dots, colons, dashes and underscores, and start with a letter or digit.",
  );
}
