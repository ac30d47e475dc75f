// The Pulumi command that a provider works for. One that a class shares works for many at once.
import { AsyncLocalStorage } from "node:async_hooks";

export interface PulumiRun {
  /** Where its program runs. */
  readonly folder: string;
  readonly env: Record<string, string | undefined>;
}

const current = new AsyncLocalStorage<PulumiRun>();
const OWN: PulumiRun = {
  get folder() {
    return process.cwd();
  },
  env: process.env,
};

/** The same object throughout one run. */
export function pulumiRun(): PulumiRun {
  return current.getStore() ?? OWN;
}

export function inPulumiRun<T>(run: PulumiRun, work: () => T): T {
  return current.run(run, work);
}

/** Returns what gives each run a value of its own. */
export function perPulumiRun<T>(make: () => T): () => T {
  const values = new WeakMap<PulumiRun, T>();
  return () => {
    if (!values.has(pulumiRun())) values.set(pulumiRun(), make());
    return values.get(pulumiRun()) as T;
  };
}
