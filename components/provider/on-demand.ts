import type { provider } from "@pulumi/pulumi";
import type { LabProvider } from "./provider.js";
import { packageSchema } from "./schema.js";

/** Loads the provider at the first call. In each update, Pulumi waits for a second process that it never gives any. */
export function onDemand(
  version: string,
  load: () => Promise<LabProvider>,
): provider.Provider & Pick<LabProvider, "cancel"> {
  let loading: Promise<LabProvider> | undefined;
  let isCancelled = false;
  const loaded = (): Promise<LabProvider> =>
    (loading ??= load().then(async (real) => {
      if (isCancelled) await real.cancel();
      return real;
    }));
  return {
    version,
    schema: packageSchema(version),
    diff: async (...args: Parameters<LabProvider["diff"]>) => (await loaded()).diff(...args),
    create: async (...args: Parameters<LabProvider["create"]>) => (await loaded()).create(...args),
    update: async (...args: Parameters<LabProvider["update"]>) => (await loaded()).update(...args),
    read: async (...args: Parameters<LabProvider["read"]>) => (await loaded()).read(...args),
    delete: async (...args: Parameters<LabProvider["delete"]>) => (await loaded()).delete(...args),
    async cancel() {
      isCancelled = true;
      await (await loading)?.cancel();
    },
  };
}
