import { z } from "zod";
import type { Plan } from "../../contracts/plan.js";
import { minimum } from "../../plan/sizes.js";
import { releaseUrl } from "../../spec/access-schema.js";
import { address, secret, textOf } from "../../spec/fields.js";

export const options = z.strictObject({
  apiVip: address.optional().describe("The floating address of OKD's API. By default, the one after the last node's."),
  ingressVip: address.optional().describe("The floating address of OKD's Routes. By default, the one after that."),
  pullSecret: secret.optional().describe("OKD's logins for registries, as JSON. None is needed for OKD itself."),
  releaseUrl,
  releaseImage: textOf(/^[a-z0-9][\w./:@-]*$/i, "the name of an image, such as quay.io/okd/scos-release@sha256:…")
    .optional()
    .describe("Takes the place of the release image that OKD's installer names."),
  helperOs: textOf(/^[a-z0-9.-]+$/, "a system, such as rocky-9")
    .optional()
    .describe("The system of target.template, whose clone builds OKD's ISO. By default, centos-stream-9."),
  minimum,
});

export type Options = z.output<typeof options>;

export function optionsOf({ cluster }: Plan): Options {
  return cluster.options ?? {};
}
