import { refusal } from "../contracts/error.js";
import type { Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import type { KeyPair } from "../contracts/target.js";
import { systemNamed, SYSTEMS } from "./os/index.js";
import { gatherFacts, runsSystem, wrongSystem, type Subject } from "./subject.js";

/** Throws if the host is no node of the plan, or runs another system. */
export async function identify(
  { plan, userKey }: { plan: Plan; userKey: Pick<KeyPair, "publicKey"> },
  host: Host,
  context: Context,
): Promise<Subject> {
  const node = plan.nodes.find(({ name }) => name === host.name);
  if (!node) {
    const message = `The machine ${host.name} is not a node of the lab ${plan.name}.`;
    const fix = `Name each machine after its node: ${plan.nodes.map(({ name }) => name).join(", ")}.`;
    throw refusal("baseline.unknown-node", message, fix, host.name);
  }
  const [facts, sshd] = await Promise.all([gatherFacts(host, context), host.sshdEndpoint({ signal: context.signal })]);
  // No cluster needs a seat that has left the cache's class.
  const prune = plan.servesImagesTo !== undefined;
  const subject = { plan, node, system: systemNamed(plan.os), facts, sshd, publicKey: userKey.publicKey, prune };
  if (runsSystem(facts, subject.system)) return subject;
  throw wrongSystem(subject, SYSTEMS.find((system) => runsSystem(facts, system))?.name);
}
