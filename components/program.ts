import type { Unwrap } from "@pulumi/pulumi";
import { Lab, labOfPlan } from "./lab.js";
import type { HeldPlan } from "./state/held-plan.js";

type Outputs = Pick<Lab, "nodes" | "kubeconfig" | "urls" | "gates">;
export type LabOutputs = Unwrap<Outputs>;

/** The program of `pulumi up`, which names a lab file, and of the verbs, which have planned it already. */
export function labProgram(source: string | HeldPlan): Outputs {
  const { nodes, kubeconfig, urls, gates } =
    typeof source === "string" ? Lab.fromFile(source) : labOfPlan(source.plan, source.file);
  return { nodes, kubeconfig, urls, gates };
}
