import { clusterNodes } from "../../../contracts/plan.js";
import { isFailure } from "../../observation.js";
import type { Cause } from "../cause.js";
import { NO_NODE, together } from "./effects.js";

export const unreachable: Cause = {
  id: "node.unreachable",
  area: "nodes",
  title: "A node does not answer",
  explanation:
    "SSH cannot log in, or runs no command within 8 seconds. The machine is off, frozen or cut off, or it has another address or host key than before. The other nodes are still examined.",
  hint: "Can you log in to every node?",
  proof: "fault",
  leadsTo: NO_NODE,
  find: ({ lab, evidence }) =>
    clusterNodes(lab).flatMap(({ name }) => {
      const found = evidence.nodes[name];
      if (!isFailure(found)) return [];
      const fix =
        "Start NODES, or check the address and the route to it. `labwright up` starts a machine that it made.";
      return [{ nodes: [name], problem: "does not answer over SSH", evidence: [found.error], fix }];
    }),
};

export const stillStarting: Cause = {
  id: "node.still-starting",
  area: "nodes",
  title: "A node is still in its first boot",
  explanation:
    "SSH answers before cloud-init has finished, so an installer can find no Docker, and then succeed on its second try.",
  hint: "Has every node finished booting?",
  proof: "recording",
  baselineMends: true,
  leadsTo: together(NO_NODE, { here: ["docker"] }),
  find: ({ nodes }) =>
    nodes
      .filter((node) => node.said("firstBoot") === "activating")
      .map(({ name }) => ({
        nodes: [name],
        problem: "cloud-init is still running",
        evidence: [`${name}: the unit cloud-final is activating`],
        fix: "Run `cloud-init status --wait` on NODES, then try again.",
      })),
};
