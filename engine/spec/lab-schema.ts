import { z } from "zod";
import { charts, manifests, rancher, register } from "../addons/schema.js";
import type { Catalogue } from "../contracts/description.js";
import { UPSTREAMS } from "../contracts/plan.js";
import { files, packages, provision } from "../provisioning/schema.js";
import { services } from "../services/schema.js";
import { imageCache, mirrors, proxy, registry } from "./access-schema.js";
import { address, dnsLabel, domainName, flag, hostName, line, range, textOf, wholeNumber } from "./fields.js";
import { labSize, nodes } from "./node-schema.js";
import { duration, opening } from "./units.js";

// Editors should take `docker: 20.10` without quotes, as we do.
const TEXT_OR_NUMBER = { type: ["string", "number"] };

const user = textOf(
  /^(?!root$)[a-z_][a-z0-9_-]{0,31}$/,
  "the name of an account other than root, in lower case, such as lab",
);

const network = z.strictObject({
  subnet: range.optional().describe("The nodes' network, such as 192.0.2.0/24."),
  gateway: address.optional().describe("The subnet's router."),
  firstAddress: address.optional().describe("The first node's address. By default, the subnet's eleventh."),
  dhcp: flag.optional().describe("Nodes get their planned addresses from DHCP reservations. Each needs a mac."),
  dns: z.array(address).optional().describe("Name servers."),
  ntp: z.array(hostName).optional().describe("Time servers. By default, the system's own."),
  domain: domainName.optional().describe("The nodes' DNS domain. By default, lab.test."),
  pods: range.optional().describe("The range for pods. By default, 10.42.0.0/16, or for OKD 10.128.0.0/14."),
  services: range.optional().describe("The range for services. By default, 10.43.0.0/16, or for OKD 172.30.0.0/16."),
});

const gates = z.strictObject({
  image: textOf(/^[a-z0-9][\w./:@-]*$/i, "the name of an image, such as docker.io/library/busybox:1.37")
    .optional()
    .describe("The probe's image: any with BusyBox."),
  timeout: z
    .union([duration, wholeNumber(0, 999_999)])
    .optional()
    .describe(
      "A hard limit on the wait for the gates: seconds, or a time such as 5m. Without it, `up` waits while the cluster advances.",
    ),
  run: z.enum(["always", "changes"]).optional().describe("Run on every `up`, the default, or only after a change."),
  skip: z
    .array(
      textOf(
        /^(?:etcd|api|nodes|network|dns|ingress|workload|storage|metrics)(?:\.[a-z-]+)?$/,
        "a gate's ID, or one of etcd, api, nodes, network, dns, ingress, workload, storage and metrics",
      ),
    )
    .optional()
    .describe("Gates to turn off, by ID or by the ID's first part."),
});

const preflight = z.strictObject({
  skip: z
    .array(textOf(/^[a-z-]+(?:\.[a-z-]+)?$/, "a cause's ID, or its first part"))
    .optional()
    .describe("Causes that only warn in preflight, by ID or by the ID's first part."),
});

const firewall = z.strictObject({
  open: z
    .array(opening.meta(TEXT_OR_NUMBER))
    .optional()
    .describe("More ports to open on every node, from anywhere, such as 8080/tcp or 9000-9100/udp."),
});

/** Where a key has a short and a long form, the short one comes first in its union. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the lab's types are inferred from it
export function labSchema(catalogue: Catalogue) {
  const targetKind = z.enum(catalogue.targets.map(({ kind }) => kind));
  const distroKind = z.enum(catalogue.distros.map(({ kind }) => kind));
  // Planning refuses those of another distro.
  const options = Object.assign({}, ...catalogue.distros.map(({ kubernetes }) => kubernetes?.options)) as object;
  const cluster = z.strictObject({
    kind: distroKind.optional().describe("The installer, or none for prepared hosts."),
    version: line('a version, such as "1.30"')
      .meta(TEXT_OR_NUMBER)
      .optional()
      .describe("The version of Kubernetes, or of OKD: a minor for its newest patch, or an exact one."),
    settings: z.record(z.string(), z.unknown()).optional().describe("Passed to the installer, in its own words."),
    byHand: flag.optional().describe("Prepare the nodes, and hand the student a cluster.yml to install from."),
    ...options,
  });
  return z.strictObject({
    version: z
      .literal(1, "Write 1, the only version of this format. Kubernetes' version is cluster.version.")
      .optional()
      .describe("The version of this format."),
    name: dnsLabel.describe("The lab's name: its Pulumi stack, and the prefix of its machines' names."),
    target: z
      .union([targetKind, z.looseObject({ kind: targetKind })])
      .optional()
      .describe("Where the machines come from: a kind, or a map with `kind` and that target's settings."),
    os: z
      .enum(catalogue.systems.map(({ name }) => name))
      .optional()
      .describe("The nodes' operating system. The default depends on the distro and the target."),
    user: user.optional().describe("The account that is made on every node. By default, lab."),
    nodes: nodes.optional().describe("A number of nodes with every role, or a list of nodes. By default, 3."),
    size: labSize.optional().describe("The size of every node, and of each role."),
    cluster: z.union([distroKind, cluster]).optional().describe("What is installed: a kind, or a map."),
    docker: line('a version, such as "26.1", or none')
      .meta(TEXT_OR_NUMBER)
      .optional()
      .describe("The Docker version: a series for its newest patch, an exact one, or none."),
    network: network.optional().describe("Addresses, names and time."),
    firewall: firewall.optional().describe("Additions to the port table."),
    services: services
      .optional()
      .describe(
        "Storage, metrics, NetworkPolicy and LoadBalancer: true, false or a map. By default, on for a new lab on local or desktop.",
      ),
    tools: flag
      .optional()
      .describe("Sets up kubectl, helm, etcdctl and crictl on the control-plane nodes. By default, as for services."),
    packages: packages.optional().describe("Packages to install on every node."),
    files: files.optional().describe("Files and folders to copy to the nodes."),
    provision: provision
      .optional()
      .describe("Scripts to run as root on the nodes, in their order, once for each content."),
    preflight: preflight.optional().describe("The checks before the installer runs."),
    gates: gates.optional().describe("The checks that prove the cluster healthy."),
    proxy: proxy.optional().describe("An HTTP proxy for packages, Docker and the installer: a URL, or a map."),
    registry: registry.optional().describe("A registry that mirrors the cluster's images: its host, or a map."),
    imageCache: imageCache
      .optional()
      .describe(
        "A class's cache of Docker Hub: true, false or a map. By default, a new class that would pull from there has one.",
      ),
    mirrors: mirrors.optional().describe("Base URLs of package mirrors."),
    rancher: rancher.optional().describe("Installs Rancher: true, or a map."),
    register: register.optional().describe("Registers the cluster with another lab's Rancher."),
    charts: charts.optional().describe("Helm charts to install once the gates have passed, in their order."),
    manifests: manifests.optional().describe("Files and folders of manifests to apply after the charts."),
    upstream: z
      .union([z.enum(UPSTREAMS), z.array(z.enum(UPSTREAMS))])
      .optional()
      .describe("Uses @pulumi/vsphere for the machines, @pulumi/rke for the install, or a list of both."),
  });
}

export type LabSchema = ReturnType<typeof labSchema>;

export function labJsonSchema(catalogue: Catalogue): object {
  const lab = labSchema(catalogue);
  const bare = catalogue.targets.filter(({ settings }) => settings.safeParse({}).success).map(({ kind }) => kind);
  const maps = catalogue.targets.map(({ kind, settings }) =>
    z.strictObject({ kind: z.literal(kind).describe("The kind of target."), ...settings.shape }),
  );
  const target = z.union([z.enum(bare), ...maps]).meta({ ...lab.shape.target.meta() });
  return {
    ...z.toJSONSchema(lab.extend({ target: target.optional() }), {
      io: "input",
      unrepresentable: "any",
      target: "draft-7",
    }),
    title: "Labwright lab file",
    patternProperties: { "^(x-|\\$schema$)": { description: "Ignored. An x- key is a place for YAML anchors." } },
  };
}
