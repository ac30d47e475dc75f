import { difference, sumBy } from "es-toolkit";
import { refusal } from "../contracts/error.js";
import { namesOf, type Plan, rancherNodes, type Size } from "../contracts/plan.js";
import { isAddress } from "../spec/ipv4.js";
import { ISO_GIB } from "../targets/vsphere/checks/capacity.js";
import { cpuNeedOf } from "../targets/vsphere/cpu-level.js";
import type { VsphereSettings } from "../targets/vsphere/description.js";
import {
  CHECKPOINT_PRIVILEGES,
  IMPORT_PRIVILEGES,
  LAB_PRIVILEGES,
  MEDIA_PRIVILEGES,
  type Place,
  type Privileges,
} from "../targets/vsphere/privileges.js";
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
  const granted = plan.media ? MEDIA_PRIVILEGES : LAB_PRIVILEGES;
  const sections = {
    Machines: machines(plan),
    Placement: placement(plan, settings),
    Network: network(plan, settings),
    [`Privileges for ${settings.user}, each propagated to children`]: labPrivileges(settings, granted),
    "Further privileges, only for checkpoints": privileges(settings, CHECKPOINT_PRIVILEGES),
    ...(settings.template !== undefined && templateSections(plan, settings, granted)),
  };
  const body = Object.entries(sections).map(([title, text]) => `${title}\n${text.replace(/^(?=.)/gm, "  ")}`);
  return [`Request for the lab "${plan.name}" on ${settings.server}`, ...body].join("\n\n");
}

function machines({ nodes, network }: Plan): string {
  const cells = (size: Size): string[] => [`${size.cpus}`, `${gibibytes(size.memoryMiB)} GiB`, `${size.diskGiB} GiB`];
  const total = (field: keyof Size): number => sumBy(nodes, (node) => node.size[field]);
  return formatTable([
    ["VM", "vCPUS", "MEMORY", "DISK", "ADDRESS", "DNS NAME", network.dhcp ? "MAC" : ""],
    ...nodes.map(({ name, size, address, mac }) => {
      return [name, ...cells(size), address, `${name}.${network.domain}`, (network.dhcp && mac) || ""];
    }),
    ["Total", ...cells({ cpus: total("cpus"), memoryMiB: total("memoryMiB"), diskGiB: total("diskGiB") })],
  ]);
}

function placement(plan: Plan, settings: VsphereSettings): string {
  const swap = gibibytes(sumBy(plan.nodes, (node) => node.size.memoryMiB));
  const iso = plan.media ? `, and ${ISO_GIB} GiB for an ISO during the install` : "";
  const cpu = cpuNeedOf(plan);
  const system = plan.media?.helperOs ?? plan.os;
  const snapshot = settings.clone === "full" ? "" : ", and a snapshot";
  return formatTable([
    ["Datacenter", settings.datacenter],
    ["Cluster", settings.cluster],
    ...(cpu ? [["EVC mode", `off, or at least ${cpu.lowestModes} (x86-64-v${cpu.level})`]] : []),
    ["Datastore", `${settings.datastore}: the disks above at most, and ${swap} GiB of swap files${iso}`],
    ...(settings.template === undefined
      ? []
      : [["Template", `${settings.template}: ${system} with open-vm-tools, cloud-init 21.3 or later${snapshot}`]]),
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

function labPrivileges(settings: VsphereSettings, granted: Privileges): string {
  const reading = `The Read-only role on the datacenter "${settings.datacenter}", distributed switches included`;
  return `${reading}\n${privileges(settings, granted)}`;
}

function templateSections(plan: Plan, settings: VsphereSettings, granted: Privileges): Record<string, string> {
  const further = (wanted: Privileges): string => privileges(settings, beyond(granted, wanted));
  return {
    ...(plan.media && { "Further privileges, only to build the ISO on a short-lived clone": further(LAB_PRIVILEGES) }),
    "Further privileges, only to import the template": further(IMPORT_PRIVILEGES),
  };
}

function beyond(granted: Privileges, wanted: Privileges): Privileges {
  const entries = Object.entries(wanted);
  return Object.fromEntries(entries.map(([place, ids]) => [place, difference(ids, granted[place as Place] ?? [])]));
}

function privileges(settings: VsphereSettings, wanted: Privileges): string {
  const places: Record<Place, string> = {
    template: `Template "${settings.template}"`,
    folder: settings.folder ? `VM folder "${settings.folder}"` : "The datacenter's VM folder",
    pool: settings.resourcePool ? `Resource pool "${settings.resourcePool}"` : `Cluster "${settings.cluster}"`,
    datastore: `Datastore "${settings.datastore}"`,
    network: `Network "${settings.network}"`,
  };
  const rows = Object.entries(wanted).flatMap(([place, ids]) =>
    ids.map((id, index) => [index === 0 ? places[place as Place] : "", id]),
  );
  return formatTable(rows);
}

function gibibytes(mebibytes: number): number {
  return Math.ceil((mebibytes / 1024) * 10) / 10;
}
