import * as pulumi from "@pulumi/pulumi";
import { OUTPUTS, type Inputs, type State } from "./resource-shapes.js";
import { TYPES, type ResourceKind } from "./resource-types.js";

type Args<Kind extends ResourceKind> = { [Key in keyof Inputs<Kind>]: pulumi.Input<Inputs<Kind>[Key]> };

export type LabResource<Kind extends ResourceKind> = pulumi.CustomResource & {
  readonly [Key in keyof State<Kind>]: pulumi.Output<State<Kind>[Key]>;
};

class ProviderResource extends pulumi.CustomResource {}

/** Registers one of our provider's resources. */
export function declare<Kind extends ResourceKind>(
  kind: Kind,
  name: string,
  args: Args<Kind>,
  options: pulumi.CustomResourceOptions,
): LabResource<Kind> {
  // Pulumi sets only the outputs that it is told of.
  const outputs = Object.fromEntries([...Object.keys(OUTPUTS[kind]), "revision"].map((key) => [key, undefined]));
  // So that a preview shows them as secret too, before the provider has made them.
  const additionalSecretOutputs = Object.entries(OUTPUTS[kind]).flatMap(([key, secrecy]) =>
    secrecy === "secret" ? key : [],
  );
  return new ProviderResource(
    TYPES[kind],
    name,
    { ...outputs, ...args },
    { ...options, additionalSecretOutputs },
  ) as LabResource<Kind>;
}
