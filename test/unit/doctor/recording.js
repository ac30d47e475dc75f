import { distros } from "../../../engine/catalogue.js";
import { judge as judgeBy } from "../../../engine/doctor/judge.js";
import { allCauses, rulesFor } from "../../../engine/doctor/rules.js";
import { healthyWith } from "../../support/recordings/changes.js";

const RULES = Object.fromEntries(await Promise.all(distros.map(async ({ kind }) => [kind, await rulesFor(kind)])));

export const CAUSES = await allCauses();
export const judge = (evidence) => judgeBy(evidence, RULES[evidence.lab.distro]);

/** The doctor's evidence of a real, healthy local lab (ill-1 to ill-3), with its logs cut short, after `edit`. */
export function recording(edit = () => {}) {
  const evidence = healthyWith();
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
