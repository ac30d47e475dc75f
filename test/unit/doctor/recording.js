import { readFileSync } from "node:fs";

const HEALTHY = readFileSync(new URL("healthy.json", import.meta.url), "utf8");

/** The doctor's evidence of a real, healthy local lab (ill-1 to ill-3), with its logs cut short, after `edit`. */
export function recording(edit = () => {}) {
  const evidence = JSON.parse(HEALTHY);
  edit(evidence);
  return evidence;
}

export function failGate(evidence, id, nodes, summary = "It fails") {
  Object.assign(
    evidence.gates.find((gate) => gate.id === id),
    { status: "fail", nodes, summary },
  );
}

/** Keeps only what preflight gathers. */
export function asPreflight(evidence) {
  const [{ certificates }] = Object.values(evidence.nodes);
  Object.assign(evidence, { purpose: "preflight", etcd: undefined, cluster: undefined, gates: undefined });
  evidence.lab.issued = structuredClone(certificates);
}
