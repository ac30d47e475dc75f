import { sumBy } from "es-toolkit";
import { namesOf, type Plan } from "../../../contracts/plan.js";
import type { Findings } from "../findings.js";
import { followPath, listFolders } from "../inventory/folders.js";
import { editsBetween } from "../inventory/lookup.js";
import { surveyPlacement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { diskObstacle } from "../machines/hardware.js";
import { identityOf, isTrial } from "../machines/labels.js";
import { listVms } from "../machines/vm.js";
import { wantsRule } from "../placement/rule.js";
import { findTags } from "../placement/tags.js";
import { privilegesOf, USES, type Call } from "../privileges.js";
import { findSource, type Source } from "../templates/library.js";
import { checkAddresses } from "./addresses.js";
import { checkMemory, checkProcessors, checkStorage } from "./capacity.js";
import { checkPrivileges, type Places } from "./privileges.js";
import { checkStandalone } from "./standalone.js";
import { checkTemplate } from "./template.js";

/** Reads only. A check is left out where a name that it needs did not resolve, which is a finding already. */
export async function checkLab(lab: Lab, plan: Plan, findings: Findings): Promise<void> {
  const { settings, datacenter } = lab;
  const placement = await surveyPlacement(lab, datacenter, settings, findings);
  const { hosts, datastore, network } = placement;
  const vms = await listVms(lab);
  const nodes = plan.nodes.map((node) => ({ node, vm: vms.find((vm) => vm.node === node.name) }));
  const newNodes = nodes
    .filter(({ node, vm }) => vm?.identity !== identityOf({ ...plan, node }))
    .map(({ node }) => node);

  // A lab that has all its machines no longer depends on the template.
  const bootsIso = plan.media !== undefined;
  const source =
    !bootsIso && newNodes.length > 0 ? await findSource(lab, "to clone the machines", findings) : undefined;
  const template = source?.template;
  if (template) checkTemplate(template, { os: plan.os, nodes: newNodes, clone: settings.clone, hosts }, findings);
  const folder = await nearestFolder(lab, findings);
  const places = { ...placement, datacenter, template, folder };
  await checkPrivileges(lab, privilegesOf(callsFor(lab, bootsIso, source)), places, findings);
  if (datacenter.standalone) await checkStandalone(lab, findings);
  else if (settings.tags) await findTags(lab, settings.tags, findings);
  if (placement.cluster && hosts) await wantsRule(lab, plan, { cluster: placement.cluster, hosts }, findings);
  if (hosts) checkProcessors(plan, hosts, findings);
  const neededMiB = sumBy(nodes, ({ node, vm }) => node.size.memoryMiB - (vm?.running ? vm.memoryMiB : 0));
  checkMemory(neededMiB, placement, settings.overcommit, findings);
  if (datastore) checkStorage(newNodes, { datastore, template, clone: settings.clone, bootsIso }, findings);
  if (network && newNodes.length > 0) {
    const ownIds = vms.map(({ ref }) => ref.id);
    const lender = isTrial(lab.mark) ? lab.mark.lab : undefined;
    await checkAddresses(lab, [...newNodes, ...vipsOf(plan)], { datacenter, network, ownIds, lender }, findings);
  }
  for (const { node, vm } of nodes) if (vm && !newNodes.includes(node)) diskObstacle(vm, node, findings);
}

/** A folder that does not exist yet will inherit the privileges on this one. */
export async function nearestFolder(lab: Omit<Lab, "mark">, findings: Findings): Promise<Places["folder"]> {
  if (lab.datacenter.standalone) return { ref: lab.datacenter.vmFolder, name: lab.datacenter.name };
  const folders = await listFolders(lab, lab.datacenter);
  const { deepest, missing } = followPath(folders, lab.datacenter.vmFolder, lab.settings.folder);
  const [first] = missing;
  const similar = folders.find(
    ({ parent, name }) => first && parent?.id === deepest.id && editsBetween(name, first) <= 2,
  );
  if (similar) findings.warn(`The folder "${first}" does not exist and will be made. Did you mean "${similar.name}"?`);
  return { ref: deepest, name: folders.find(({ ref }) => ref.id === deepest.id)?.name ?? lab.datacenter.name };
}

function vipsOf({ cluster }: Plan): { name: string; address: string }[] {
  const vips = namesOf({ cluster })?.vips;
  if (!vips) return [];
  return [
    { name: "the API", address: vips.api },
    { name: "ingress", address: vips.ingress },
  ];
}

function callsFor({ datacenter, settings }: Lab, bootsIso: boolean, { template, item }: Source = {}): Call[] {
  const tags: Call[] = settings.tags && !datacenter.standalone ? ["tag"] : [];
  if (bootsIso) return [...USES.iso, ...tags];
  if (datacenter.standalone) return USES.copies;
  return [
    ...USES.clones,
    ...tags,
    ...(item ? USES.libraryOvf : ([template?.marked ? "cloneTemplate" : "cloneVm"] satisfies Call[])),
    ...(template?.hasVApp ? (["removeVApp"] as const) : []),
  ];
}
