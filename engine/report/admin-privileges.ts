import { difference, mapValues } from "es-toolkit";
import { nodesIn, type Plan } from "../contracts/plan.js";
import type { VsphereSettings } from "../targets/vsphere/description.js";
import {
  ATTACH_TAG,
  privilegesOf,
  USES,
  type Call,
  type Place,
  type Privileges,
} from "../targets/vsphere/privileges.js";
import { importFolder } from "../targets/vsphere/templates/name.js";
import { formatTable } from "./format.js";

/** The part of the administrator's page that lists privileges, by title. Each later section adds to the first. */
export function privilegeSections(plan: Plan, settings: VsphereSettings): Record<string, string> {
  const { template, library, tags, antiAffinity } = settings;
  const cloning: Call[] = [...USES.clones, ...(library ? USES.libraryOvf : []), "cloneTemplate"];
  const rule = antiAffinity !== false && plan.cluster.version !== undefined && nodesIn(plan, "etcd").length > 1;
  const granted = privilegesOf([
    ...(plan.media ? USES.iso : cloning),
    ...(tags ? ["tag" as const] : []),
    ...(rule && antiAffinity ? USES.rule : []),
  ]);
  const further = (calls: Call[], folder = settings.folder): string => {
    const has = (place: Place): string[] =>
      place === "folder" && folder !== settings.folder ? [] : (granted[place] ?? []);
    const lacking = mapValues(privilegesOf(calls), (ids, place) => difference(ids ?? [], has(place)));
    return table({ ...settings, folder }, lacking);
  };
  const reading = [
    `The Read-only role on ${settings.datacenter ? `the datacenter "${settings.datacenter}"` : "the datacenter"}, distributed switches included`,
    ...(library ? [`The Read-only role as a global permission, for the library "${library}"`] : []),
    ...(tags ? [`${ATTACH_TAG} on the tag categories ${Object.keys(tags).join(", ")}`] : []),
  ];
  const clones = template !== undefined;
  const optional = {
    "for checkpoints": further(USES.checkpoints),
    "for checkpoints with memory": further(USES.memory),
    "to keep the etcd nodes on different hosts": rule && further(USES.rule),
    "to build the ISO on a short-lived clone": clones && plan.media && further(cloning),
    "if the template has vApp settings": clones && further(["removeVApp"]),
    "to import the template, which then takes its privileges from its folder":
      clones && !library && further([...USES.import, "cloneImport"], importFolder(settings)),
  };
  return {
    [`Privileges for ${settings.user}, each propagated to children`]: [...reading, table(settings, granted)].join("\n"),
    ...Object.fromEntries(
      Object.entries(optional).flatMap(([use, text]) => (text ? [[`Further privileges, only ${use}`, text]] : [])),
    ),
  };
}

function table(settings: VsphereSettings, wanted: Privileges): string {
  const named = (noun: string, name: string | undefined): string =>
    name ? `${noun} "${name}"` : `The only ${noun.toLowerCase()}`;
  const cluster = named("Cluster", settings.cluster);
  const places: Record<Place, string> = {
    template: `Template "${settings.template}"${settings.library ? ", if it is a VM template" : ""}`,
    folder: settings.folder ? `VM folder "${settings.folder}" (make it first)` : "The datacenter's VM folder",
    pool: settings.resourcePool ? `Resource pool "${settings.resourcePool}"` : cluster,
    cluster: `${cluster} alone`,
    datacenter: `${named("Datacenter", settings.datacenter)} alone`,
    datastore: `Datastore "${settings.datastore}"`,
    network: `Network "${settings.network}"`,
  };
  const rows = Object.entries(places).flatMap(([place, label]) =>
    (wanted[place as Place] ?? []).map((id, index) => [index === 0 ? label : "", id]),
  );
  return rows.length > 0 ? formatTable(rows) : "";
}
