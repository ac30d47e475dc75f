import { z } from "zod";
import type { Plan } from "../../contracts/plan.js";
import { minimum } from "../../plan/sizes.js";
import { releaseUrl } from "../../spec/access-schema.js";
import { line } from "../../spec/fields.js";

export const options = z.strictObject({
  releaseUrl,
  offlineFolder: line("the path of a folder")
    .optional()
    .describe("Holds the files of an RKE2 release, so that nothing is downloaded."),
  images: z
    .enum(["archive", "pull"])
    .optional()
    .describe("Whether nodes get RKE2's images as archives, the default without a registry, or pull them."),
  architecture: z.enum(["amd64", "arm64"]).optional().describe("The CPU of RKE2's nodes. By default, amd64."),
  minimum,
});

export type Options = z.output<typeof options>;

export function optionsOf({ cluster }: Plan): Options {
  return cluster.options ?? {};
}

export function architectureOf(plan: Plan): string {
  return optionsOf(plan).architecture ?? "amd64";
}
