import type { Cause } from "../cause.js";
import { NO_NODE, together } from "./effects.js";

export const unreachable: Cause = {
  id: "node.unreachable",
  area: "nodes",
  title: "A node does not answer",
  explanation:
    "SSH is refused, or gets no answer for 13 seconds while this machine is not overloaded. The machine is off, frozen or cut off, or it has another address or host key than before. The other nodes are still examined.",
  hint: "Can you log in to every node?",
  leadsTo: NO_NODE,
  find: ({ lostNodes }) =>
    lostNodes.map(({ name, error }) => ({
      nodes: [name],
      problem: "does not answer over SSH",
      evidence: [error],
      fix: "Start NODES, or check the address and the route to it. `labwright up` starts a machine that it made.",
    })),
};

export const stillStarting: Cause = {
  id: "node.still-starting",
  area: "nodes",
  title: "A node is still in its first boot",
  explanation:
    "SSH answers before cloud-init has finished, so an installer can find no Docker, and then succeed on its second try.",
  hint: "Has every node finished booting?",
  proof: "recording",
  fixedByBaseline: true,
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
