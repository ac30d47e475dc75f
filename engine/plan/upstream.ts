// What a lab must do without where an upstream provider takes the place of ours.
import { UPSTREAMS, type Plan, type Upstream } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";

export function upstreamsOf({ upstream = [] }: Draft): Upstream[] {
  return UPSTREAMS.filter((name) => [upstream].flat().includes(name));
}

export function checkUpstreams(draft: Draft, plan: Plan, findings: Findings): void {
  const refuse = (message: string, fix: string): void =>
    findings.refuse({ path: ["upstream"], message, fix }, "target.kind", "cluster.kind");
  if (plan.upstream?.includes("vsphere")) {
    if (plan.target.kind !== "vsphere")
      refuse(`@pulumi/vsphere makes no machines of the ${plan.target.kind} target.`, "Use the vsphere target.");
    if (draft.distro.kubernetes?.bootsMedia)
      refuse(`@pulumi/vsphere cannot be handed the ISO of ${plan.cluster.kind}.`, "Remove it.");
    const lacking = plan.target.kind === "vsphere" && ["datacenter", "cluster"].find((key) => !plan.target[key]);
    if (lacking) refuse(`@pulumi/vsphere needs target.${lacking}.`, "Add it.");
    const ours = ["library", "tags", "antiAffinity"].find((key) => plan.target[key]);
    if (ours) refuse(`Only Labwright's own provider takes target.${ours}.`, "Remove one of the two.");
    if (plan.target.thumbprint ?? plan.target.caFile)
      findings.warn(
        "@pulumi/vsphere takes neither a thumbprint nor a CA file, so this system must trust vCenter's CA.",
      );
  }
  if (plan.upstream?.includes("rke")) {
    if (plan.cluster.kind !== "rke" || draft.cluster.byHand)
      refuse("@pulumi/rke is only for a cluster of rke that is not installed by hand.", "Remove it.");
    if (plan.cluster.settings.upgrade_strategy) findings.warn("@pulumi/rke overwrites upgrade_strategy with its own.");
    if (plan.nodes.some(({ address, internalAddress }) => address !== internalAddress))
      findings.warn("With @pulumi/rke, name the overlay's NIC yourself, in cluster.settings.network.options.");
  }
}
