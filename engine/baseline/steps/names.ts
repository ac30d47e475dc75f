import { quote } from "shlex";
import { hostnameOf, type Plan } from "../../contracts/plan.js";
import type { Step } from "../../contracts/step.js";
import { ownFile, withBlock } from "../blocks.js";
import { declaredStep } from "../declared-step.js";
import type { ManagedFile } from "../files.js";
import { words } from "../shell.js";
import type { Subject } from "../subject.js";

type Names = Pick<Plan, "nodes" | "network">;

export function namesStep({ plan, node, system, facts }: Subject): Step {
  const hostname = hostnameOf(plan, node);
  const cloudInit: ManagedFile[] = [
    {
      path: "/etc/cloud/cloud.cfg.d/99-labwright.cfg",
      content: ownFile(["preserve_hostname: true", "manage_etc_hosts: false"]),
    },
    // User data outranks that file. Where it manages /etc/hosts, this template is what every boot writes there.
    {
      path: `/etc/cloud/templates/hosts.${system.family}.tmpl`,
      content: (present) => present && renderHosts(present.replace(/^[^#\n].*\{\{ *hostname *\}\}.*\n/gm, ""), plan),
    },
  ];
  return declaredStep({
    id: "names",
    purpose: "set the hostname and /etc/hosts",
    files: [
      { path: "/etc/hosts", content: (present) => renderHosts(present, plan) },
      { path: "/etc/hostname", content: `${hostname}\n` },
      ...(facts.cloudInit ? cloudInit : []),
    ],
    conditions: [
      {
        test: `[ "$(uname -n)" = ${quote(hostname)} ]`,
        drift: `the hostname is not ${hostname}`,
        repair: `hostname ${quote(hostname)}`,
      },
    ],
  });
}

export function renderHosts(present: string, plan: Names): string {
  const others = present.split("\n").flatMap((line) => withoutStaleNames(line, plan) ?? []);
  const block = plan.nodes.map((node) => `${node.internalAddress} ${node.name}.${plan.network.domain} ${node.name}`);
  return withBlock(others.join("\n"), "nodes", block);
}

/** The first match in the file wins, so no other line may give a node's name another address. */
function withoutStaleNames(line: string, { nodes, network }: Names): string | undefined {
  const [, entry = "", comment = ""] = /^([^#]*)(.*)$/s.exec(line) ?? [];
  const [address = "", ...names] = words(entry);
  const loopback = address.startsWith("127.") || address === "::1";
  const isStale = (name: string): boolean =>
    nodes.some(
      (node) =>
        address !== node.internalAddress &&
        (name === node.name ||
          name === `${node.name}.${network.domain}` ||
          (loopback && name.startsWith(`${node.name}.`))),
    );
  const kept = names.filter((name) => !isStale(name.toLowerCase()));
  if (kept.length === names.length) return line;
  return kept.length === 0 ? undefined : [address, ...kept, comment].join(" ").trimEnd();
}
