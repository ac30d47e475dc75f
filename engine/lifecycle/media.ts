// The ISO of a lab whose installer brings its own system.
import { loadDistro } from "../catalogue.js";
import { LabError, refusal } from "../contracts/error.js";
import { type Context, progress, warn } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import type { MediaStore, Site, Target } from "../contracts/target.js";
import type { MediaMaker, MediaRequest } from "../distros/distro.js";
import { requireSite } from "../doctor/site-preflight.js";
import { withHosts } from "../host/hosts.js";
import { deriveKeyPair } from "../host/keys.js";
import { waitForHost } from "../host/wait.js";

const HELPER = { name: "iso-helper", roles: [], ingress: false, size: { cpus: 2, memoryMiB: 4096, diskGiB: 20 } };

export interface MediaLab {
  plan: Plan;
  target: Target;
  site: Site;
  seed: string;
}

export async function mediaMakerOf({ cluster }: Plan): Promise<MediaMaker> {
  const { media } = await loadDistro(cluster.kind);
  if (!media) throw new Error(`A cluster of ${cluster.kind} has no ISO.`);
  return media;
}

export function storeOf({ media }: Target): MediaStore {
  if (!media) throw new Error("The target cannot boot an ISO.");
  return media;
}

/** Returns the cluster's identity. Once a node exists, that stays what it is. */
export async function ensureMedia(lab: MediaLab, previous: string | undefined, context: Context): Promise<string> {
  const { plan, target, seed } = lab;
  const [maker, store] = [await mediaMakerOf(plan), storeOf(target)];
  if (await hasNodes(lab, context)) {
    if (previous === undefined) throw identityLost(plan);
    if (maker.differs(previous, plan))
      warn(context, "The ISO would now hold other settings. The nodes keep theirs until `labwright recreate`.");
    return previous;
  }
  if (previous !== undefined && (await mediaFlaws(lab, previous, context)).length === 0) return previous;

  // One that a killed run left holds the first node's address.
  await target.destroyMachine(HELPER.name, context);
  await requireSite(plan, store.bastion, context);
  const request: MediaRequest = {
    plan,
    publicKey: deriveKeyPair(seed, "login").publicKey,
    withHelper: (context, work) => withHelper(lab, context, work),
    deliver: (file, context) => store.put(file, context),
  };
  return maker.build(request, context);
}

/** Why the ISO must be built again, a phrase each. */
export async function mediaFlaws(lab: MediaLab, identity: string, context: Context): Promise<string[]> {
  if (await hasNodes(lab, context)) return [];
  const maker = await mediaMakerOf(lab.plan);
  if (!(await storeOf(lab.target).isThere(context))) return ["the ISO is gone"];
  if (maker.isOld(identity)) return ["the ISO's certificates will soon expire"];
  return maker.differs(identity, lab.plan) ? ["the ISO holds other settings"] : [];
}

async function hasNodes({ plan, target }: MediaLab, context: Context): Promise<boolean> {
  return (await target.list(context)).some(({ name }) => plan.nodes.some((node) => node.name === name));
}

/** It borrows the first node's address and MAC, which nothing uses yet. */
async function withHelper<T>(
  { plan, target, site, seed }: MediaLab,
  context: Context,
  work: (host: Host) => Promise<T>,
): Promise<T> {
  const { address = "", mac } = plan.nodes[0] ?? {};
  const node = { ...HELPER, address, internalAddress: address, mac };
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, `host ${HELPER.name}`) };
  try {
    progress(context, "starting the helper VM");
    const machine = await target.ensureMachine(
      { node, os: plan.media?.helperOs ?? "", network: plan.network, site, ...keys },
      context,
    );
    return await withHosts([machine], async (hosts) => {
      await waitForHost(hosts.get(HELPER.name), context);
      return work(hosts.get(HELPER.name));
    });
  } finally {
    // It holds the cluster's keys, so it goes even after an interruption.
    await target.destroyMachine(HELPER.name, { ...context, signal: new AbortController().signal });
  }
}

function identityLost({ name }: Plan): LabError {
  const message = `The lab ${name} has machines, and its state does not hold the ISO that they were made from.`;
  return refusal("media.lost", message, "Run `labwright recreate`.", name);
}
