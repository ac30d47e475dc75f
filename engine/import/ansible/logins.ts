// How an inventory says to reach its hosts.
import { isAddress } from "../../spec/ipv4.js";
import type { Conversion } from "../conversion.js";
import { checkAddress, type FoundHost, stated, toPort } from "../hosts.js";
import type { Host, Variable, Variables } from "./inventory.js";

export type Member = FoundHost & { variables: Variables };

/** Each fact's variables, the one that wins first. */
const LOGIN = {
  address: ["ansible_ssh_host", "ansible_host"],
  user: ["ansible_ssh_user", "ansible_user"],
  port: ["ansible_ssh_port", "ansible_port"],
  keyFile: ["ansible_ssh_private_key_file", "ansible_private_key_file"],
  options: ["ansible_ssh_common_args"],
};

/** Those that are read here, or that a lab needs no word for. */
export const LOGIN_VARIABLES = [...Object.values(LOGIN).flat(), "ansible_become", "ansible_sudo"];

/** The installer's own variables for what only one host can have. */
export type OwnFacts = Record<"internalAddress" | "publicAddress" | "label", string[]>;

/** A value that several hosts get, as from their group, is a load balancer's or a template, and no host's own. */
export function dropSharedFacts(hosts: { variables: Variables }[], facts: OwnFacts, { notes }: Conversion): void {
  for (const name of Object.values(facts).flat()) {
    const given = hosts.flatMap(({ variables }) => variables.get(name) ?? []);
    const seen = new Set<Variable>();
    const shared = new Set(given.filter((variable) => seen.has(variable) || !seen.add(variable)));
    for (const { at } of shared)
      notes.leaveOut(name, "It is set for several hosts at once, so it is no one host's own.", at);
    for (const { variables } of hosts) if (shared.has(variables.get(name) as Variable)) variables.delete(name);
  }
}

export function loginOf(
  host: Host,
  variables: Variables,
  facts: OwnFacts,
  conversion: Conversion,
): Omit<FoundHost, "roles"> {
  const sources: Record<string, string[] | undefined> = { ...LOGIN, ...facts };
  const text = (fact: keyof typeof LOGIN | keyof OwnFacts): string | undefined => {
    const value = firstOf(variables, sources[fact])?.value;
    // YAML reads a bare {{ name }} as a map.
    return typeof value === "object" ? "{{" : (value as string | number | undefined)?.toString();
  };
  const at: FoundHost["at"] = (key) => firstOf(variables, key && sources[key])?.at ?? host.at;
  const dialled = text("address") ?? host.name;
  const keyFile = text("keyFile");
  return {
    label: text("label") ?? host.name,
    address: isAddress(dialled) ? dialled : (text("publicAddress") ?? text("internalAddress") ?? dialled),
    internalAddress: text("internalAddress"),
    user: text("user"),
    port: toPort(text("port"), at("port"), conversion.notes),
    keyFile: keyFile && conversion.rebase(keyFile),
    at,
  };
}

/** From OpenSSH's -J or ProxyJump, the same for all nodes. */
export function bastionOf(members: Member[], { notes }: Conversion): Record<string, unknown> | undefined {
  const given = members.map(({ variables }) => firstOf(variables, LOGIN.options));
  const first = given.find(Boolean);
  if (!first) return undefined;
  const jump = /(?:-J\s*|-o\s*ProxyJump=)(?:([^\s@,]+)@)?([\w.-]+)(?::(\d+))?(?=\s|$)/;
  const [matched = "", user, address, port] = jump.exec(String(first.value)) ?? [];
  const isShared = given.every((other) => other?.value === first.value);
  if (!isShared || String(first.value).trim() !== matched)
    notes.leaveOut("ansible_ssh_common_args", "Only a ProxyJump is read from it. See target.bastion.", first.at);
  if (!address || !isShared) return undefined;
  checkAddress(address, first.at, notes);
  return stated({ address, port: port && toPort(port, first.at, notes), user });
}

export function firstOf(variables: Variables, names: string[] = []): Variable | undefined {
  return names.map((name) => variables.get(name)).find((variable) => (variable?.value ?? "") !== "");
}
