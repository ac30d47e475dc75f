import type { Plan } from "../../contracts/plan.js";
import type { Declaration } from "../declared-step.js";
import type { ManagedFile } from "../files.js";

export interface Wanted {
  name: string;
  /** As the repository spells it. Without it, the newest. */
  version?: string;
}

export interface PackageChange {
  install: Wanted[];
  remove: string[];
}

export type Routes = Pick<Plan, "proxy" | "mirrors">;

/** apt, dnf or yum, as shell commands and files. */
export interface PackageManager {
  /** Prints who holds the package lock, if anyone does. */
  lockHolders: string;
  /** Prints "name version" for those of the packages that are installed. */
  installed(names: string[]): string;
  /** Fetches the repositories' indexes, and prints what went wrong. */
  refresh: string;
  /** Prints "name version" for each version on offer. */
  offered(names: string[]): string;
  /** Installs, upgrades or downgrades, held or not. */
  change(change: PackageChange): string;
  /** Keeps a system upgrade away from these packages. */
  hold(names: string[]): Pick<Declaration, "files" | "conditions">;
  proxyFile(routes: Routes): ManagedFile;
  /** What fetching and checking a signing key takes, as command and package. */
  keyTools: Record<string, string>;
}
