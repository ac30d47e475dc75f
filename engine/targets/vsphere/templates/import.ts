import { runTask as reportTask, warn, type Context } from "../../../contracts/events.js";
import { checkPrivileges } from "../checks/privileges.js";
import { nearestFolder } from "../checks/verify.js";
import { Fault, persist, vsphereError } from "../client/faults.js";
import { escapeName, unescapeName } from "../client/names.js";
import { read } from "../client/properties.js";
import { optionValues } from "../client/schema.js";
import { Session } from "../client/session.js";
import { runTask } from "../client/tasks.js";
import { XmlNode, type Ref } from "../client/xml.js";
import type { VsphereSettings } from "../description.js";
import { Findings } from "../findings.js";
import { findDatacenter } from "../inventory/datacenter.js";
import { DEVICES, diskGiB, growDisk, rootDisk } from "../inventory/devices.js";
import { ensurePath, followPath, listFolders } from "../inventory/folders.js";
import { matches } from "../inventory/lookup.js";
import { surveyPlacement, type Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { reconfigure } from "../machines/vm.js";
import { IMPORT_PRIVILEGES } from "../privileges.js";
import { markUnfinished } from "./import-spec.js";
import { templateName } from "./name.js";
import { readOva, type Ova } from "./ova.js";
import { checkSource, obtainImage, type ImageSource } from "./source.js";
import { IMPORTED, listSources, readTemplate, type Template } from "./template.js";
import { fulfilLease } from "./upload.js";

type Place = Omit<Lab, "mark"> & { settings: { template: string } };

export interface ImportRequest {
  settings: VsphereSettings;
  source: ImageSource;
  /** The disk is grown to this, because a linked clone's cannot be. */
  diskGiB: number;
}

/** Makes the template that the settings name. Returns false if it was there already, from the same image. */
export async function importTemplate(request: ImportRequest, context: Context): Promise<boolean> {
  const { source } = request;
  const settings = { ...request.settings, template: templateName(request.settings, "as the name for the import") };
  checkSource(source);
  const session = new Session(settings);
  const task = <T>(title: string, work: (context: Context) => Promise<T>): Promise<T> =>
    reportTask(context, { phase: "setup", title }, work);
  try {
    const datacenter = await findDatacenter({ session, context }, settings.datacenter);
    const place = { session, context, settings, datacenter };
    const placement = await checkPlace(place);
    const existing = await findNamesake(place);
    if (existing?.marked && source.sha256 && isSameImage(existing, source.sha256)) return false;
    const image = await task("Fetch and verify the image", (context) => obtainImage(source, context));
    if (existing?.marked && isSameImage(existing, image.sha256)) return false;
    const ova = await readOva(image.file);
    await task(`Import ${settings.template}`, async (context) => {
      const here = { ...place, context };
      if (existing) await runTask(here, "remove an unfinished import", "Destroy_Task", existing.ref, {});
      const ref = await importVm(here, placement, ova);
      await finish(here, ref, { ...request, sha256: image.sha256 });
    });
    return true;
  } finally {
    await session.close();
  }
}

async function checkPlace(place: Place): Promise<Placement> {
  const findings = new Findings();
  const placement = await surveyPlacement(place, place.datacenter, place.settings, findings);
  const folder = await nearestFolder(place, findings);
  await checkPrivileges(place, IMPORT_PRIVILEGES, { ...placement, folder }, findings);
  for (const text of findings.warnings) warn(place.context, text);
  findings.throwIfFailed();
  return placement as Placement;
}

/** An earlier import under this name, finished or not. Anything else with the name is an error. */
async function findNamesake(place: Place): Promise<Template | undefined> {
  const [entity] = matches(await listSources(place, place.datacenter), place.settings.template);
  const template = entity && (await readTemplate(place, entity));
  if (!template) return undefined;
  const unfinished = !template.running && template.options[IMPORTED.unfinished] === template.name;
  if (template.marked ? template.options[IMPORTED.sha256] : unfinished) return template;
  throw nameTaken(template, "is not from `template import`");
}

function isSameImage(template: Template, sha256: string): true {
  if (template.options[IMPORTED.sha256] === sha256.toLowerCase()) return true;
  throw nameTaken(template, "is from another image");
}

function nameTaken({ name }: Template, reason: string): Error {
  const fix = "Set target.template to a new name. Linked clones need the old template for as long as they live.";
  return vsphereError("name-taken", `"${name}" exists already, and ${reason}.`, fix);
}

async function importVm(place: Place, { pool, datastore, network, hosts }: Placement, ova: Ova): Promise<Ref> {
  const { session, context, settings, datacenter } = place;
  // A template that is named by a path goes there. Any other goes into the labs' folder.
  const parts = settings.template.split("/");
  const name = unescapeName(parts.pop()!);
  const path = parts.length > 0 ? parts.join("/") : settings.folder;

  const networkMapping = ova.networks.map((name) => ({ name, network: network.ref }));
  const cisp = {
    locale: "",
    deploymentOption: "",
    entityName: escapeName(name),
    networkMapping,
    diskProvisioning: "thin",
  };
  const args = { ovfDescriptor: ova.descriptor, resourcePool: pool.ref, datastore: datastore.ref, cisp };
  const manager = await session.service("ovfManager");
  const reply = await persist(context, () => session.call("CreateImportSpec", manager, args, context.signal));
  const result = reply.get("returnval") ?? new XmlNode("returnval");
  for (const warning of result.all("warning")) warn(context, warning.text("localizedMessage"));
  const importSpec = result.get("importSpec");
  if (result.get("error") || !importSpec) throw Fault.localized("read the OVA", result.get("error"));

  const spec = markUnfinished(importSpec, name);
  const folder = await ensurePath(place, followPath(await listFolders(place, datacenter), datacenter.vmFolder, path));
  const lease = await session.call("ImportVApp", pool.ref, { spec, folder, host: hosts[0]!.ref }, context.signal);
  return fulfilLease(place, lease.ref("returnval")!, ova.file, result.all("fileItem"));
}

/** A template takes neither new hardware nor a snapshot, so it is marked last. */
async function finish(place: Place, ref: Ref, request: ImportRequest & { sha256: string }): Promise<void> {
  const vm = { ref, node: place.settings.template };
  const imported = await read(place, ref, [DEVICES, "config.vAppConfig"]);
  const disk = imported && rootDisk(imported);
  await reconfigure(place, vm, {
    annotation: `Imported by Labwright from an image with the SHA-256 ${request.sha256}.\nLinked clones depend on it.`,
    deviceChange: disk && diskGiB(disk) < request.diskGiB ? [growDisk(disk, request.diskGiB)] : [],
    extraConfig: optionValues({ [IMPORTED.sha256]: request.sha256 }),
    vAppConfigRemoved: imported?.get("config.vAppConfig") && true,
  });
  const snapshot = { name: "base", description: "Linked clones start here.", memory: false, quiesce: false };
  await runTask(place, "take the snapshot", "CreateSnapshot_Task", ref, snapshot);
  // From here on it must not pass for unfinished, even if someone converts it back to a VM.
  await reconfigure(place, vm, { extraConfig: optionValues({ [IMPORTED.unfinished]: "" }) });
  await place.session.call("MarkAsTemplate", ref, {}, place.context.signal);
}
