// Docker's default pool has 31 ranges, and it spends a whole one on each network. Labs share one, at a /24 each.
import type Docker from "dockerode";
import ipaddr from "ipaddr.js";
import { messageOf, outage } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import { unlessMissing } from "./docker.js";
import { withScratchName } from "./scratch.js";

const POOL_LABEL = "labwright.pool";
const PREFIX = 24;
// A lab's subnet can cover a few of the engine's ranges.
const MOST_RANGES = 32;
const EXHAUSTED = /fully subnetted|non-overlapping IPv4 address pool|could not find free subnet/;
const TAKEN = /overlaps|already used/;

export interface Share {
  subnet: string;
  /** The engine's range that it is a part of. */
  pool: string;
}

/** Creates the network on a free subnet that is clear of `avoid`, the lab's own. */
export function createOnFreeSubnet(
  docker: Docker,
  network: Docker.NetworkCreateOptions,
  avoid: string,
  context: Context,
): Promise<void> {
  return withScratchName("subnet", context, async (name) => {
    for (let triesLeft = 3; ; triesLeft--) {
      const { subnet, pool } = await freeShare(docker, avoid, name);
      const Labels = { ...network.Labels, [POOL_LABEL]: pool };
      try {
        await docker.createNetwork({ ...network, Labels, IPAM: { Driver: "default", Config: [{ Subnet: subnet }] } });
        return;
      } catch (error) {
        // Another user of the engine was quicker.
        if (triesLeft === 0 || !TAKEN.test(messageOf(error))) throw error;
      }
    }
  });
}

export async function requireFreeSubnet(docker: Docker, avoid: string, context: Context): Promise<void> {
  await withScratchName("subnet", context, (name) => freeShare(docker, avoid, name));
}

/** The first part of one of the pools that overlaps nothing that is taken. */
export function firstFreeShare(pools: string[], taken: string[]): Share | undefined {
  const spans = taken.filter((cidr) => ipaddr.IPv4.isValidCIDR(cidr)).map(spanOf);
  for (const pool of pools) {
    const prefix = Math.max(PREFIX, ipaddr.IPv4.parseCIDR(pool)[1]);
    const [{ start, end }, size] = [spanOf(pool), 2 ** (32 - prefix)];
    for (let first = start; first < end; first += size) {
      if (spans.some((span) => span.start < first + size && first < span.end)) continue;
      return { pool, subnet: `${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join(".")}/${prefix}` };
    }
  }
  return undefined;
}

async function freeShare(docker: Docker, avoid: string, scratch: string): Promise<Share> {
  const networks = await docker.listNetworks();
  for (const { Id } of networks.filter(({ Name }) => Name.startsWith(scratch)))
    await unlessMissing(docker.getNetwork(Id).remove());
  const taken = [avoid, ...networks.filter(({ Name }) => !Name.startsWith(scratch)).flatMap(subnetsOf)];
  const pools = new Set(networks.flatMap(({ Labels }) => Labels?.[POOL_LABEL] ?? []));
  return firstFreeShare([...pools], taken) ?? shareOfNewPool(docker, taken, scratch);
}

/** The engine chooses, since it knows its settings and its machine's routes. It tells only by making a network. */
async function shareOfNewPool(docker: Docker, taken: string[], scratch: string): Promise<Share> {
  const held: Docker.Network[] = [];
  try {
    while (held.length < MOST_RANGES) {
      // An internal one is the quickest, since it has the fewest firewall rules.
      const network = await docker.createNetwork({ Name: `${scratch}-${held.length}`, Internal: true });
      held.push(network);
      const share = firstFreeShare(subnetsOf(await network.inspect()), taken);
      if (share) return share;
    }
  } catch (error) {
    if (!EXHAUSTED.test(messageOf(error))) throw error;
  } finally {
    for (const network of held) await unlessMissing(network.remove());
  }
  throw outage(
    "docker.no-subnet",
    "The Docker engine has no address range left for the lab's network.",
    "Remove a network that you no longer need: `docker network ls`, then `docker network rm NAME`. Or add a range to `default-address-pools` in Docker's settings.",
    "Docker",
  );
}

function subnetsOf({ IPAM }: Docker.NetworkInspectInfo): string[] {
  return (IPAM?.Config ?? []).flatMap(({ Subnet = "" }) => (ipaddr.IPv4.isValidCIDR(Subnet) ? Subnet : []));
}

function spanOf(cidr: string): { start: number; end: number } {
  const start = ipaddr.IPv4.networkAddressFromCIDR(cidr).octets.reduce((sum, octet) => sum * 256 + octet);
  return { start, end: start + 2 ** (32 - ipaddr.IPv4.parseCIDR(cidr)[1]) };
}
