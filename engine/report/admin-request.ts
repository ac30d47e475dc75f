import { sumBy } from "es-toolkit";
import { refusal } from "../contracts/error.js";
import { namesOf, rancherNodes, totalDiskGiB, type Plan, type Size } from "../contracts/plan.js";
import { isAddress } from "../spec/ipv4.js";
import { ISO_GIB } from "../targets/vsphere/checks/capacity.js";
import { cpuNeedOf } from "../targets/vsphere/cpu-level.js";
import type { VsphereSettings } from "../targets/vsphere/description.js";
import { privilegeSections } from "./admin-privileges.js";
import { formatTable } from "./format.js";

/** One page that tells a vCenter administrator all that a lab needs. */
export function formatAdminRequest(plan: Plan): string {
  if (plan.target.kind !== "vsphere") {
    throw refusal(
      "request.not-vsphere",
      `A request is for a vCenter administrator, and this lab's target is ${plan.target.kind}.`,
      "Leave out --request, or use a lab file whose target is vsphere.",
    );
  }
  const settings = plan.target as unknown as VsphereSettings;
  const sections = {
    Machines: machines(plan),
    Placement: placement(plan, settings),
    Network: network(plan, settings),
    ...privilegeSections(plan, settings),
  };
  const body = Object.entries(sections).map(([title, text]) => `${title}\n${text.replace(/^(?=.)/gm, "  ")}`);
  return [`Request for the lab "${plan.name}" on ${settings.server}`, ...body].join("\n\n");
}

function machines({ nodes, network }: Plan): string {
  const cells = (size: Size): string[] => [`${size.cpus}`, `${gibibytes(size.memoryMiB)} GiB`, `${size.diskGiB} GiB`];
  const total = (field: keyof Size): number => sumBy(nodes, (node) => node.size[field]);
  return formatTable([
    ["VM", "vCPUS", "MEMORY", "DISK", "ADDRESS", "DNS NAME", network.dhcp ? "MAC" : ""],
    ...nodes.map((node) => {
      const { name, size, address, mac } = node;
      return [
        name,
        ...cells({ ...size, diskGiB: totalDiskGiB(node) }),
        address,
        `${name}.${network.domain}`,
        (network.dhcp && mac) || "",
      ];
    }),
    ["Total", ...cells({ cpus: total("cpus"), memoryMiB: total("memoryMiB"), diskGiB: sumBy(nodes, totalDiskGiB) })],
  ]);
}

function placement(plan: Plan, settings: VsphereSettings): string {
  const swap = gibibytes(sumBy(plan.nodes, (node) => node.size.memoryMiB));
  const iso = plan.media ? `, and ${ISO_GIB} GiB for an ISO during the install` : "";
  const cpu = cpuNeedOf(plan);
  const system = plan.media?.helperOs ?? plan.os;
  const snapshot = settings.clone === "full" || settings.library ? "" : ", and a snapshot";
  return formatTable([
    ["Datacenter", settings.datacenter ?? "the only one"],
    ["Cluster", settings.cluster ?? "the only one"],
    ...(cpu ? [["EVC mode", `off, or at least ${cpu.lowestModes} (x86-64-v${cpu.level})`]] : []),
    ["Datastore", `${settings.datastore}: the disks above at most, and ${swap} GiB of swap files${iso}`],
    ...(settings.template === undefined
      ? []
      : [
          [
            "Template",
            `${settings.template}${settings.library ? `, in the library ${settings.library}` : ""}: ${system} with open-vm-tools, cloud-init 21.3 or later${snapshot}`,
          ],
        ]),
  ]);
}

function network(plan: Plan, settings: VsphereSettings): string {
  const { subnet, gateway, dns, dhcp } = plan.network;
  const open = plan.ports
    .filter((rule) => rule.from.includes("anywhere") && rule.port !== undefined)
    .map((rule) => `${rule.port}${rule.lastPort ? `-${rule.lastPort}` : ""}/${rule.protocol}`);
  const rows = [
    ["Port group", settings.network],
    ["Subnet", subnet],
    ["Gateway", gateway],
    ["Addresses", dhcp ? "a DHCP reservation for each MAC above" : "static; keep them out of any DHCP range"],
    ["DNS servers", dns.join(", ")],
    ...clusterAddresses(plan),
    ...rancherRecord(plan),
    ["DNS records", "optional, for the names above; the VMs find each other without them"],
    ["Between the VMs", "all traffic"],
    [`From ${settings.bastion?.address ?? "workstations"}`, [...new Set(open)].join(", ")],
    ["To vCenter", "443/tcp from workstations"],
    [
      "To the ESXi hosts",
      settings.template && !settings.library && "443/tcp by their names, only from where the template is imported",
    ],
    ["Outbound", plan.proxy ? `the proxy ${plan.proxy.url}` : "package repositories and image registries"],
  ];
  return formatTable(rows.filter((row): row is string[] => Boolean(row[1])));
}

function clusterAddresses(plan: Plan): string[][] {
  const names = namesOf(plan);
  if (!names?.vips) return [];
  const { api, ingress } = names.vips;
  return [
    ["Floating addresses", `${api} (API) and ${ingress} (ingress) move between the VMs; keep them free`],
    ["Required DNS records", `${names.apiName} A ${api}`],
    ["", `*.${names.appsDomain} A ${ingress}`],
  ];
}

function rancherRecord(plan: Plan): string[][] {
  const rancher = plan.addons?.rancher;
  if (!rancher || isAddress(rancher.hostname)) return [];
  return [["Must resolve", `${rancher.hostname} A ${rancherNodes(plan, rancher)[0]?.address}`]];
}

function gibibytes(mebibytes: number): number {
  return Math.ceil((mebibytes / 1024) * 10) / 10;
}
