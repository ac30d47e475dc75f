import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { file, flag, network, unit } from "./on-nodes.js";
import { object } from "./on-objects.js";
import { problemOf } from "./usable.js";

const MAKERS = [file, file, flag, flag, unit, network, object, object];
// A restarted service takes this long to fail, or to be back.
const SETTLE_MS = 2000;
const DOCTOR_AFTER_MS = 11_000;
const BROKEN_AFTER_SECONDS = 20;

function seeded(seed) {
  let draws = 0;
  const below = (limit) => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

/** Makes the seed's fault, asks the doctor if it breaks the lab, and undoes it. `isMended` is false if that did not do. */
export async function tryFault(seed, lab, services, doctor) {
  const random = seeded(seed);
  const fault = await random.pick(MAKERS)(lab, random);
  const { title, node, names } = fault;
  const refusal = await fault.inject().then(
    () => undefined,
    (error) => error.message.slice(-200),
  );
  await sleep(refusal ? 0 : SETTLE_MS);
  const looking = refusal ? Promise.resolve() : problemOf(lab, services, BROKEN_AFTER_SECONDS);
  // The doctor starts before the verdict is in, which saves time and gives it less to see.
  const worksSoon = await Promise.race([looking.then((problem) => !problem), sleep(DOCTOR_AFTER_MS, false)]);
  const [problem, diagnosis] = await Promise.all([looking, worksSoon ? undefined : doctor()]);
  // Some damage is mended by Kubernetes itself, while the doctor looks.
  const hasHealed = problem && diagnosis.ok && !(await problemOf(lab, services, BROKEN_AFTER_SECONDS));
  await fault.undo().catch(() => {});
  const isMended = problem ? !(await problemOf(lab, services, 30)) : await sleep(SETTLE_MS, true);
  const outcome = !problem || hasHealed ? "harmless" : outcomeOf(diagnosis, node, names);
  return {
    seed,
    title,
    node,
    outcome,
    refusal,
    problem,
    first: diagnosis?.causes[0],
    seconds: diagnosis?.timings.diagnosis,
    isMended,
  };
}

function outcomeOf({ ok, causes: [first] }, node, names) {
  if (ok) return "called healthy";
  const told = [first.summary, ...first.evidence].join("\n").toLowerCase();
  const isNamed = first.id !== "unknown" && names.some((name) => told.includes(name.toLowerCase()));
  return isNamed && (!node || first.nodes.join() === node) ? "right" : "wrong";
}
