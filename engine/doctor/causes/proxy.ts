import { groupBy } from "es-toolkit";
import { listOf } from "../../contracts/phrases.js";
import { contains, isAddress, isRange, toRange } from "../../spec/ipv4.js";
import type { Cause, Finding } from "../cause.js";
import type { SeenNode } from "../evidence/seen.js";
import { withDocker } from "./docker.js";
import { NO_NODE } from "./effects.js";

export const noProxy: Cause = {
  id: "proxy.no-proxy",
  area: "proxy",
  title: "Cluster traffic goes through the proxy",
  explanation:
    "A service has a proxy, and its NO_PROXY lacks the nodes, so its peers seem to answer `Forbidden`. It is a warning where only Docker's engine is affected, or only the API server's calls to `.svc` names, which webhooks need.",
  hint: "What is in the environment of the cluster's services?",
  proof: "recording",
  fixedByBaseline: true,
  hopelessIn: "install",
  leadsTo: NO_NODE,
  find: ({ nodes, lab }) =>
    withDocker(nodes).flatMap((node) =>
      Object.entries(proxiesOf(node)).flatMap(([service, variables]): Finding | [] => {
        if (!variables.some((variable) => /^https?_proxy=./i.test(variable))) return [];
        const direct = variables.flatMap((variable) => /^no_proxy=(.*)/i.exec(variable)?.[1]?.split(",") ?? []);
        const isApi = lab.services[node.name]?.some(({ part, name }) => part === "api" && name === service);
        const needed = [...lab.nodes.map(({ internalAddress }) => internalAddress), ...(isApi ? [".svc"] : [])];
        const missing = needed.filter((host) => !direct.some((entry) => covers(entry.trim(), host)));
        if (missing.length === 0) return [];
        return {
          nodes: [node.name],
          problem: `NO_PROXY of ${service} lacks ${listOf(missing)}`,
          evidence: variables.map((variable) => `${node.name}: ${service} has ${variable}`),
          fix: `Add the nodes, ${lab.network.pods}, ${lab.network.services} and .svc to that NO_PROXY.`,
          warning: service === "Docker" || !missing.some(isAddress),
        };
      }),
    ),
};

/** `NAME=VALUE`, by service. */
function proxiesOf(node: SeenNode): Record<string, string[]> {
  const services = groupBy(node.lines("proxies"), (line) => line.split(" ")[0] ?? "");
  const engine = { HTTP_PROXY: "HTTPProxy", HTTPS_PROXY: "HTTPSProxy", NO_PROXY: "NoProxy" };
  return {
    ...Object.fromEntries(
      Object.entries(services).map(([name, lines]) => [name, lines.map((line) => line.slice(name.length + 1))]),
    ),
    Docker: Object.entries(engine).map(
      ([name, field]) => `${name}=${(node.wasAsked("docker") && node.docker(field)) || ""}`,
    ),
  };
}

/** As Go reads NO_PROXY. */
function covers(entry: string, host: string): boolean {
  if (entry === "*" || entry.replace(/^\*?\.?/, "") === host.replace(/^\./, "")) return true;
  return isRange(entry) && isAddress(host) && contains(toRange(entry), host);
}
