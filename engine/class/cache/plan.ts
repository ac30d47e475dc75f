// A class's cache of Docker Hub is a lab of one small node, with no cluster.
import { pick } from "es-toolkit";
import { systemNamed } from "../../baseline/os/index.js";
import { describeTarget, hubPullsOf } from "../../catalogue.js";
import { expiryOf } from "../../contracts/inventory.js";
import { count } from "../../contracts/phrases.js";
import { IMAGE_CACHE_PORT, type Plan, type PortRule } from "../../contracts/plan.js";
import { cacheName } from "../../lab/copy-names.js";
import type { Pattern } from "../../lab/pattern.js";
import { HUB_LIMIT } from "../../plan/hub-pulls.js";
import { withDirectHosts } from "../../plan/proxy.js";
import type { ClassRecord } from "../record.js";

const KEPT = ["version", "target", "os", "user", "network", "proxy", "mirrors", "imageCache"];

/** An existing class has one only if it began with one, or its lab file now asks. */
export function wantsCache({ plan }: Pattern, before: ClassRecord | undefined): boolean {
  if (plan.imageCache !== undefined) return plan.imageCache !== false;
  return before ? before.cache !== undefined : hubPullsOf(plan) > 0 && !describeTarget(plan)?.isOnWorkstation;
}

/** The cache lives as long as any seat does. */
export function cachePlan(pattern: Pattern, { id, seats, cache = "" }: Omit<ClassRecord, "format">): Plan {
  const { name, os, nodes } = pattern.plan;
  const size = { cpus: 1, memory: "1GiB", disk: `${Math.min(...nodes.map((node) => node.size.diskGiB))}GiB` };
  const plan = pattern.derive((settings) => ({
    ...pick(settings, KEPT),
    name: cacheName(name),
    cluster: "none",
    ...(systemNamed(os).family === "debian" && { docker: "none" }),
    nodes: [{ name: cacheName(name), address: cache, size }],
  }));
  const addresses = seats.flatMap((seat) => Object.values(seat.addresses));
  const port: PortRule = {
    protocol: "tcp",
    port: IMAGE_CACHE_PORT,
    on: ["nodes"],
    from: [],
    addresses,
    purpose: "image cache",
  };
  const expires = expiryOf(seats.map((seat) => seat.expires));
  return {
    ...plan,
    ports: [...plan.ports, port],
    servesImagesTo: addresses,
    terms: { class: id, ...(expires && { expires }) },
  };
}

/** A seat's plan never names the token. */
export function usingCache({ imageCache, ...plan }: Plan, cache: string | undefined): Plan {
  return cache
    ? { ...plan, ...withDirectHosts(plan, [cache]), hubMirror: `http://${cache}:${IMAGE_CACHE_PORT}` }
    : plan;
}

/** What the class asks of Docker Hub, and a warning if that is more than it allows. */
export function describePulls(
  plan: Plan,
  seats: number,
  hasCache: boolean,
): { pulls: number; text?: string; isTooMany?: boolean } {
  const each = hubPullsOf(plan);
  const pulls = each * seats;
  if (pulls === 0) return { pulls };
  const total = `The seats pull about ${pulls} images`;
  if (hasCache) return { pulls, text: `${total}, through a cache that fetches each from Docker Hub once.` };
  if (pulls <= HUB_LIMIT) return { pulls, text: `${total} from Docker Hub.` };
  const text = `${total}, and Docker Hub allows one address ${HUB_LIMIT} in six hours, which is enough for ${count(Math.floor(HUB_LIMIT / each), "seat")}. Set \`imageCache: true\`, or \`registry\`.`;
  return { pulls, text, isTooMany: true };
}
