// Tries every URL and image from the guests, before a playbook finds one dead half an hour in.
import { KnownCause } from "../../contracts/cause.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { type NodePlan, nodesIn, type Plan } from "../../contracts/plan.js";
import { endOf } from "../../host/commands.js";
import { pullImage } from "../../host/pull-image.js";
import type { Fleet } from "../../lab/lab.js";
import { bypassesProxy, proxyUrl } from "../../workstation/proxy.js";
import { imagesOn } from "./images.js";
import { osMirrorOf, sourcesOf } from "./options.js";

interface Miss {
  node: string;
  /** The key of the lab file that moves it. */
  key: string;
  what: string;
  why: string;
}

export async function probeSources({ plan, hosts }: Fleet, nodes: NodePlan[], context: Context): Promise<void> {
  const probes = nodes.flatMap((node) =>
    Object.entries(urlsFor(plan, node)).map(async ([key, url]): Promise<Miss[]> => {
      const options = { input: curlSettings(plan, url), signal: context.signal };
      const curl =
        "curl --fail --silent --show-error --location --range 0-0 --max-time 25 --output /dev/null --config -";
      const { exitCode, stderr } = await hosts.get(node.name).run(curl.split(" "), options);
      return exitCode === 0 ? [] : [{ node: node.name, key, what: url, why: endOf(stderr) }];
    }),
  );
  refuse((await Promise.all(probes)).flat());
  refuse((await Promise.all(nodes.map((node) => pullImages(hosts.get(node.name), plan, node, context)))).flat());
}

/** For curl's standard input, since the proxy's password must be in no argument. */
export function curlSettings({ proxy }: Plan, url: string): string {
  const through = proxy && !bypassesProxy(url, proxy) ? proxyUrl(proxy) : "";
  return `globoff\nurl = "${url}"\nproxy = "${through}"\n`;
}

function urlsFor(plan: Plan, node: NodePlan): Record<string, string> {
  const { playbooks, ansible, origin, epel, epelRelease } = sourcesOf(plan);
  const index = "repodata/repomd.xml";
  return {
    "mirrors.os": `${osMirrorOf(plan)}/7.9.2009/os/x86_64/${index}`,
    "cluster.sources.origin": `${origin}/${index}`,
    "cluster.sources.epel": `${epel}/${index}`,
    "cluster.sources.epelRelease": epelRelease,
    ...(node === nodesIn(plan, "controlplane")[0] && {
      "cluster.sources.playbooks": playbooks,
      "cluster.sources.ansible": ansible,
    }),
  };
}

/** Only a pull shows that Docker 1.13 can read what the registry serves. */
async function pullImages(host: Host, plan: Plan, node: NodePlan, context: Context): Promise<Miss[]> {
  for (const image of imagesOn(plan, node)) {
    progress(context, `${node.name} pulls ${image}`);
    const why = await pullImage(host, plan, image, context);
    if (why) return [{ node: node.name, key: "registry", what: image, why }];
  }
  return [];
}

function refuse(misses: Miss[]): void {
  if (misses.length === 0) return;
  const all = (field: keyof Miss): string[] => [...new Set(misses.map((miss) => miss[field]))];
  throw new KnownCause("preflight", {
    id: "sources.unreachable",
    nodes: all("node"),
    summary: `${all("node").join(", ")}: cannot fetch ${all("what").join(", ")}`,
    evidence: misses.map(({ node, what, why }) => `${node}: ${what}: ${why}`),
    fix: `Check the nodes' DNS and their internet access, or set \`proxy\`. If the source is gone, point ${all("key").join(" and ")} at a mirror.`,
  });
}
