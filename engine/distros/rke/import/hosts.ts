// The nodes and the bastion of RKE's cluster file, and how each is logged in to.
import { isEqual, omit, pick } from "es-toolkit";
import type { Path, Settings } from "../../../contracts/description.js";
import type { Role, Taint } from "../../../contracts/plan.js";
import { INFRA_LABEL } from "../cluster-file.js";
import { offerChoices } from "../../../spec/suggest.js";
import type { Conversion } from "../../../import/conversion.js";
import { checkAddress, type FoundHost, stated, toPort } from "../../../import/hosts.js";
import { isEmpty, type RkeReader } from "./reader.js";

const RKE_ROLES: Role[] = ["etcd", "controlplane", "worker"];
const NODE_KEYS = {
  label: "hostname_override",
  internalAddress: "internal_address",
  keyFile: "ssh_key_path",
  roles: "role",
} as Partial<Record<keyof FoundHost, string>>;
export const NO_CERTIFICATES = "Labwright logs in with keys, and not with SSH certificates.";
const UNMODELLED = {
  docker_socket: "Labwright uses /var/run/docker.sock.",
  ssh_cert: NO_CERTIFICATES,
  ssh_cert_path: NO_CERTIFICATES,
  ssh_agent_auth: "rke itself heeds it only at the top of the file.",
  ignore_proxy_env_vars: "rke gets no proxy variables from Labwright.",
  nodeName: "It is Rancher's own ID of the node.",
};

export class RkeHosts {
  /** Keys that the file spells out, by the file that each is to be saved in. */
  readonly inlineKeys = new Map<string, string>();

  /** `sharedKey` is undefined for ssh-agent. */
  constructor(
    private readonly reader: RkeReader,
    private readonly conversion: Conversion,
    private readonly sharedKey: string | undefined,
  ) {}

  hostOf(node: Settings, path: Path): FoundHost[] {
    const { notes } = this.conversion;
    const { address, hostname_override: label, internal_address, user, port } = node as Record<string, string>;
    const at: FoundHost["at"] = (key) => this.reader.at(key ? [...path, NODE_KEYS[key] ?? key] : path);
    const roles = (node.role ?? []) as Role[];
    for (const role of roles.filter((role) => !RKE_ROLES.includes(role)))
      notes.refuse(at("roles"), `rke has no role "${role}".`, offerChoices(role, RKE_ROLES));
    if (roles.length === 0) notes.warn("This node has no role, which rke refuses. In the lab it is a spare.", at());
    if (!user) notes.warn("This node has no user, which rke refuses. Set one in the lab file.", at());

    const { labels = {} } = node as { labels?: Record<string, string> };
    const isInfra = roles.includes("worker") && isEqual(pick(labels, Object.keys(INFRA_LABEL)), INFRA_LABEL);
    this.listUnmodelled(node, path);
    if (typeof address !== "string") {
      notes.refuse(at(), "This node has no address.", "Add one, and line the node's keys up under each other.");
      return [];
    }
    const own = roles.map((role) => (isInfra && role === "worker" ? "infra" : role));
    return [
      {
        label: label ?? address,
        address,
        internalAddress: internal_address,
        roles: [...RKE_ROLES, "infra" as const].filter((role) => own.includes(role)),
        labels: omit(labels, isInfra ? Object.keys(INFRA_LABEL) : []),
        taints: ((node.taints ?? []) as Partial<Taint>[]).map(
          ({ key = "", value, effect = "" }) => `${key}${value ? `=${value}` : ""}:${effect}`,
        ),
        user,
        port: toPort(port, at("port"), notes),
        keyFile: this.keyFileOf(node, path),
        at,
      },
    ];
  }

  private listUnmodelled(login: Settings, path: Path): void {
    const usual: Settings = { docker_socket: "/var/run/docker.sock", ssh_agent_auth: !this.sharedKey };
    for (const [key, reason] of Object.entries(UNMODELLED))
      if (key in login && login[key] !== usual[key]) this.reader.leaveOut([...path, key], reason);
  }

  /** Undefined for ssh-agent. A key that is written out gets the name of a file to be saved in. */
  private keyFileOf({ ssh_key: key, ssh_key_path: own }: Settings, path: Path): string | undefined {
    if (!this.sharedKey) return undefined;
    if (typeof key !== "string") return this.conversion.rebase(typeof own === "string" ? own : this.sharedKey);
    const [known] = [...this.inlineKeys].find(([, text]) => text === key) ?? [];
    const file = known ?? `~/.ssh/imported-${this.inlineKeys.size + 1}`;
    this.inlineKeys.set(file, key);
    const at = this.reader.at([...path, "ssh_key"], true);
    this.conversion.notes.warn(`This private key is not copied. Save it as ${file}, for yourself alone.`, at);
    return file;
  }

  bastion(
    bastion: Record<string, string | undefined>,
    nodes: { user?: string; keyFile?: string },
  ): Settings | undefined {
    const [path, { notes }] = [["bastion_host"], this.conversion];
    if (!bastion.address) {
      if (!isEmpty(bastion)) this.reader.leaveOut(path, "It has no address.");
      return undefined;
    }
    checkAddress(bastion.address, this.reader.at([...path, "address"]), notes);
    this.listUnmodelled(bastion, path);
    const port = toPort(bastion.port, this.reader.at([...path, "port"]), notes);
    const keyFile = this.keyFileOf(bastion, path);
    return stated({
      address: bastion.address,
      port: port === 22 ? undefined : port,
      user: bastion.user === nodes.user ? undefined : bastion.user,
      keyFile: keyFile === nodes.keyFile ? undefined : keyFile,
    });
  }
}
