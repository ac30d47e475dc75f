// From RKE's cluster file, or Rancher's YAML around one, to a lab.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { attempt, cloneDeep, isEqual, isPlainObject, toMerged } from "es-toolkit";
import { set, unset } from "es-toolkit/compat";
import type { Path, Settings } from "../../../contracts/description.js";
import { carriedBy, CARRIER } from "../../../import/carrier.js";
import type { Conversion, Converted, Importer } from "../../../import/conversion.js";
import { type FoundHost, placeHosts, stated, toLabel } from "../../../import/hosts.js";
import { manifestsMayHoldSecret } from "../../../import/secret-signs.js";
import type { YamlSource } from "../../../import/yaml-source.js";
import { DEFAULTS } from "../../../plan/network.js";
import { stateFileOf } from "../../../spec/foreign.js";
import { isRange } from "../../../spec/ipv4.js";
import { valueAt } from "../../../spec/paths.js";
import { readText } from "../../../workstation/user-text.js";
import { ADDON_JOB_SECONDS, clusterDnsOf, INFRA_LABEL } from "../cluster-file.js";
import { rangeFlagsIn } from "../flags.js";
import { builtIn } from "../members.js";
import { parseRkeState } from "../state.js";
import { RELEASES } from "../versions.js";
import { NO_CERTIFICATES, RkeHosts } from "./hosts.js";
import { isEmpty, RkeReader } from "./reader.js";

const UNSUPPORTED = {
  prefix_path: "It moves the files that the gates read and `destroy` removes.",
  rotate_certificates: "Use `labwright certificates rotate`.",
  rotate_encryption_key: "With it, rke would rotate the key at every run.",
  restore: "Use `labwright etcd restore`.",
  ssh_cert_path: NO_CERTIFICATES,
  "services.kube-api.pod_security_policy": "rke no longer has it, nor has Kubernetes since 1.25.",
};

/** `root` is where rke's settings lie in the file. */
export const importer: Importer = { fromYaml: labOfRkeFile };

function labOfRkeFile(source: YamlSource, root: Path, conversion: Conversion): Converted {
  return new RkeConverter(source, root, conversion).convert();
}

class RkeConverter {
  private readonly reader: RkeReader;
  /** What has been given a place in the lab is taken out. The rest passes through. */
  private readonly rest: Settings;
  /** What rke's state beside the file says that it has built. */
  private readonly running: ReturnType<typeof builtIn>;

  constructor(
    private readonly source: YamlSource,
    private readonly root: Path,
    private readonly conversion: Conversion,
  ) {
    this.reader = new RkeReader(source, root, conversion.notes);
    this.rest = cloneDeep(this.reader.read());
    conversion.notes.throwProblems();
    const state = stateFileOf(conversion.notes.file);
    if (root.length > 0 || !existsSync(state)) return;
    this.running = attempt(() => builtIn(parseRkeState(readText(state, Infinity))))[1] ?? undefined;
    if (!this.running) conversion.notes.warn(`${state} is of no finished install, so there is no cluster to adopt.`);
  }

  convert(): Converted {
    const { notes, secrets } = this.conversion;
    const named = this.take("cluster_name") ?? (this.root.length > 0 ? this.readRanchers() : undefined);
    const name = this.conversion.name ?? (toLabel(typeof named === "string" ? named : "") || "imported");
    const sharedKey = this.take("ssh_agent_auth") ? undefined : this.text("ssh_key_path", "~/.ssh/id_rsa");
    this.take("ssh_key_path");

    const logins = new RkeHosts(this.reader, this.conversion, sharedKey);
    const hosts = ((this.take("nodes") ?? []) as (Settings | undefined)[]).flatMap((node, index) =>
      node ? logins.hostOf(node, ["nodes", index]) : [],
    );
    const { nodes, login, domain } = placeHosts(hosts, name, notes);
    const bastion = logins.bastion((this.take("bastion_host") ?? {}) as Record<string, string>, login);
    const { version, release, images } = this.version();
    const adopt = this.adoption(version === release);
    for (const [index, node] of adopt ? nodes.entries() : []) {
      const known = hosts[index]?.label.toLowerCase();
      if (known !== node.name) node.kubernetesName = known;
    }
    const [network, registry] = [this.ranges(), this.registry()];
    this.trim(hosts);
    notes.throwProblems();

    const settings = secrets.hide(withoutEmpty(this.rest), [], (path) => this.reader.at(path)) as Settings;
    const lab = {
      name,
      target: stated({ kind: "existing", ...login, bastion }),
      nodes,
      cluster: stated({ kind: "rke", version, adopt, settings: isEmpty(settings) ? undefined : settings }),
      ...stated({ network: isEmpty([network, domain]) ? undefined : stated({ domain, ...network }), registry }),
    };
    const keys = nodes.flatMap(({ name }, index): [string, string][] => {
      const key = logins.inlineKeys.get(hosts[index]?.keyFile ?? "");
      return key ? [[name, key]] : [];
    });
    const bastionKey = logins.inlineKeys.get((bastion?.keyFile as string | undefined) ?? login.keyFile ?? "");
    return {
      lab: toMerged(
        lab,
        secrets.hide(carriedBy(valueAt(this.source.value, [CARRIER])), [], () =>
          this.source.at([CARRIER], true),
        ) as Settings,
      ),
      asWritten: { release, images, keys: Object.fromEntries(keys), bastionKey },
    };
  }

  private take(key: string): unknown {
    const value = valueAt(this.rest, key.split("."));
    unset(this.rest, key.split("."));
    return value;
  }

  private text(key: string, fallback?: string): string | undefined {
    const value = this.take(key);
    return typeof value === "string" ? value : fallback;
  }

  /** Lists Rancher's own settings, and returns its name for the cluster. */
  private readRanchers(): unknown {
    const parent = this.root.slice(0, -1);
    const {
      name,
      displayName,
      [String(this.root.at(-1))]: rke,
      ...own
    } = valueAt(this.source.value, parent) as Settings;
    const keys = Object.keys(own).filter((key) => own[key] !== false && !isEmpty(own[key]));
    const at = this.source.at([...parent, ...keys.slice(0, 1)], true);
    if (keys.length > 0) this.conversion.notes.warn(`Rancher's own settings are left out: ${keys.join(", ")}.`, at);
    if (valueAt(this.rest, ["authentication", "strategy"]) === "x509|webhook" && !this.hasWebhook()) {
      this.take("authentication.strategy");
      this.reader.leaveOut(["authentication", "strategy"], "Its webhook is a part of Rancher.");
    }
    return displayName ?? name;
  }

  private hasWebhook(): boolean {
    return valueAt(this.rest, ["authentication", "webhook"]) !== undefined;
  }

  /** `rke config` names no version, and pins the images of one. */
  private version(): { version?: string; release?: string; images?: unknown } {
    const { notes } = this.conversion;
    const [named, images] = [this.text("kubernetes_version"), this.rest.system_images];
    const image = valueAt(images, ["kubernetes"]);
    const tag = typeof image === "string" ? /:(v\d+\.\d+\.\d+-rancher\d+)$/.exec(image)?.[1] : undefined;
    const release =
      this.running?.kubernetesVersion ??
      named ??
      (tag && (RELEASES.findLast(({ name }) => name.startsWith(`${tag}-`))?.name ?? `${tag}-1`));
    if (!release) {
      notes.warn("The file names no version of Kubernetes, so the lab has Labwright's default. See cluster.version.");
      return { images };
    }
    const at = this.reader.at(named ? ["kubernetes_version"] : ["system_images", "kubernetes"]);
    if (notes.refusePlaceholder(at, "The version", release)) return {};
    const usable = RELEASES.filter(({ unavailable }) => !unavailable);
    if (usable.some(({ name }) => name === release)) {
      if (image) notes.warn("system_images wins over the version. Remove it before an upgrade.", at);
      return { version: release, release, images };
    }
    const minor = /\d+\.\d+/.exec(release)?.[0];
    const version = usable.some(({ version }) => version.startsWith(`${minor}.`)) ? minor : undefined;
    const reason = RELEASES.find(({ name }) => name === release)?.unavailable ?? "cannot be installed";
    const instead = version ? `the newest ${version} that can be had` : "Labwright's default";
    notes.warn(`Kubernetes ${release} ${reason}, so the lab has ${instead}.`, at);
    for (const key of ["system_images", "services.kubelet.infra_container_image"])
      if (this.take(key)) this.reader.leaveOut(key.split("."), `It belongs to Kubernetes ${release}.`);
    return { version, release, images };
  }

  /** The path of the state. */
  private adoption(keepsVersion: boolean): string | undefined {
    const { notes } = this.conversion;
    if (!this.running) return undefined;
    if (!keepsVersion) {
      notes.warn("The running cluster cannot be adopted at its version. `up` refuses its nodes while it is there.");
      return undefined;
    }
    notes.warn("`up` adopts the running cluster, and `destroy` then removes it. Set `docker` to what the nodes run.");
    return this.conversion.rebase(basename(stateFileOf(notes.file)));
  }

  private ranges(): Settings {
    // A flag wins over rke's own setting. One with two address families has no other place, and stays.
    const flags = rangeFlagsIn(this.rest);
    const [podFlag, serviceFlag] = [flags.pods, flags.services].map(([first]) => first?.value.split(",")[0]);
    const [api, controller] = ["kube-api", "kube-controller"].map((name) =>
      this.text(`services.${name}.service_cluster_ip_range`),
    );
    const services = serviceFlag ?? api ?? controller ?? DEFAULTS.services;
    const cidr = this.text("services.kube-controller.cluster_cidr", DEFAULTS.pods);
    const pods = podFlag ?? cidr;
    if (controller && !serviceFlag && controller !== services)
      this.reader.leaveOut(
        ["services", "kube-controller", "service_cluster_ip_range"],
        "The API server's differs, and wins.",
      );
    for (const { path, value } of [...flags.pods, ...flags.services].filter(({ value }) => !value.includes(","))) {
      this.take(path.join("."));
      if (![pods, services].includes(value)) this.reader.leaveOut(path, "Another program's differs, and wins.");
    }
    const dns = this.text("services.kubelet.cluster_dns_server");
    if (dns && isRange(services) && dns !== clusterDnsOf(services))
      this.reader.leaveOut(["services", "kubelet", "cluster_dns_server"], `The lab's is ${clusterDnsOf(services)}.`);
    const dnsFlag = "services.kubelet.extra_args.cluster-dns";
    if (isRange(services) && valueAt(this.rest, dnsFlag.split(".")) === clusterDnsOf(services)) this.take(dnsFlag);
    const domain = this.take("services.kubelet.extra_args.cluster-domain");
    if (domain) set(this.rest, ["services", "kubelet", "cluster_domain"], domain);
    return {
      pods: pods === DEFAULTS.pods ? undefined : pods,
      services: services === DEFAULTS.services ? undefined : services,
    };
  }

  /** The first default registry is the lab's, unless it needs what only rke can do. */
  private registry(): Settings | undefined {
    const all = (this.rest.private_registries ?? []) as Settings[];
    const index = all.findIndex(({ is_default }) => is_default);
    const { url, user, password, ecr_credential_plugin: plugin } = all[index] ?? {};
    if (!url || plugin) return undefined;
    this.rest.private_registries = all.toSpliced(index, 1);
    const at = this.reader.at(["private_registries", index, "password"]);
    return this.conversion.secrets.hide(stated({ url, user, password }), ["registry"], () => at) as Settings;
  }

  /** Takes out what cannot pass through, and what Labwright would write anyway. */
  private trim(hosts: FoundHost[]): void {
    const usual = {
      prefix_path: "/",
      addon_job_timeout: ADDON_JOB_SECONDS,
      "network.plugin": "canal",
      ...(hosts.some(({ roles }) => roles.includes("infra")) && { "ingress.node_selector": INFRA_LABEL }),
    };
    for (const [key, value] of Object.entries(usual))
      if (isEqual(valueAt(this.rest, key.split(".")), value)) this.take(key);
    for (const [key, reason] of Object.entries(UNSUPPORTED))
      if (this.take(key)) this.reader.leaveOut(key.split("."), reason);

    const files = ((this.take("addons_include") ?? []) as string[]).map((file) =>
      typeof file !== "string" || /^https?:/.test(file) ? file : this.conversion.rebase(file),
    );
    if (typeof this.rest.addons === "string" && manifestsMayHoldSecret(this.rest.addons)) {
      // Under another key, rke would first delete all that these manifests have made.
      this.rest.addons = { file: "secret-addons.yaml" };
      const text =
        "addons is not copied, since it may hold a secret. Save it as secret-addons.yaml beside the lab file.";
      this.conversion.notes.warn(text, this.reader.at(["addons"], true));
    }
    this.rest.addons_include = files;
  }
}

/** Without the sections and lists that have been emptied. */
function withoutEmpty(settings: Settings, depth = 0): Settings {
  const entries = Object.entries(settings).map(([key, value]): [string, unknown] => [
    key,
    isPlainObject(value) && (depth === 0 ? key === "services" : depth === 1) ? withoutEmpty(value, depth + 1) : value,
  ]);
  return Object.fromEntries(
    entries.filter(
      ([key, value]) => key === "backup_config" || typeof value !== "object" || Object.keys(value ?? {}).length,
    ),
  );
}
