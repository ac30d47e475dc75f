import { refusal } from "../../../contracts/error.js";
import { runTask as reportTask, warn, type Context } from "../../../contracts/events.js";
import { checkPrivileges } from "../checks/privileges.js";
import { checkStandalone } from "../checks/standalone.js";
import { nearestFolder } from "../checks/verify.js";
import { Fault, persist, vsphereError } from "../client/faults.js";
import { escapeName, unescapeName } from "../client/names.js";
import { optionValues } from "../client/schema.js";
import { Session } from "../client/session.js";
import { runTask } from "../client/tasks.js";
import { XmlNode, type Ref } from "../client/xml.js";
import type { VsphereSettings } from "../description.js";
import { Findings } from "../findings.js";
import { findDatacenter } from "../inventory/datacenter.js";
import { ensurePath, followPath, listFolders } from "../inventory/folders.js";
import { matches } from "../inventory/lookup.js";
import { surveyPlacement, type Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { reconfigure } from "../machines/vm.js";
import { privilegesOf, USES } from "../privileges.js";
import { markUnfinished, withCurrentHardware } from "./import-spec.js";
import { importFolder, templateName } from "./name.js";
import { readOva, type Ova } from "./ova.js";
import { prepareForClones } from "./prepare.js";
import { checkSource, obtainImage, type ImageSource } from "./source.js";
import { IMPORTED, listSources, readTemplate, type Template } from "./template.js";
import { hostForUpload, type UploadHost } from "./upload-host.js";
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
  if (settings.library !== undefined) {
    const fix = "Add the OVA to that library in the vSphere Client. Or remove target.library.";
    throw refusal("template.library", `The lab takes its template from the library ${settings.library}.`, fix);
  }
  const session = new Session(settings);
  const task = <T>(title: string, work: (context: Context) => Promise<T>): Promise<T> =>
    reportTask(context, { phase: "setup", title }, work);
  try {
    const datacenter = await findDatacenter({ session, context }, settings.datacenter);
    const place = { session, context, settings, datacenter };
    const placement = await checkPlace(place);
    const existing = await findNamesake(place);
    const finished = existing && isFinished(place, existing) ? existing : undefined;
    if (finished && source.sha256 && isSameImage(finished, source.sha256)) return false;
    const host = finished ? undefined : await hostForUpload(place, placement.hosts);
    const image = await task("Fetch and verify the image", (context) => obtainImage(source, context));
    if (finished && isSameImage(finished, image.sha256)) return false;
    const ova = await readOva(image.file);
    await task(`Import ${settings.template}`, async (context) => {
      const here = { ...place, context };
      if (existing) await runTask(here, "remove an unfinished import", "Destroy_Task", existing.ref, {});
      const ref = await importVm(here, placement, host!, ova);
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
  const folder = await nearestFolder(
    { ...place, settings: { ...place.settings, folder: importFolder(place.settings) } },
    findings,
  );
  await checkPrivileges(place, privilegesOf(USES.import), { ...placement, folder }, findings);
  if (place.datacenter.standalone) await checkStandalone(place, findings);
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
  if (isFinished(place, template) || (unfinished && !template.marked)) return template;
  throw nameTaken(template, "is not from `template import`");
}

function isFinished({ datacenter }: Place, { marked, options }: Template): boolean {
  return Boolean(options[IMPORTED.sha256]) && (marked || (datacenter.standalone && !options[IMPORTED.unfinished]));
}

function isSameImage(template: Template, sha256: string): true {
  if (template.options[IMPORTED.sha256] === sha256.toLowerCase()) return true;
  throw nameTaken(template, "is from another image");
}

function nameTaken({ name }: Template, reason: string): Error {
  const fix = "Set target.template to a new name. Linked clones need the old template for as long as they live.";
  return vsphereError("name-taken", `"${name}" exists already, and ${reason}.`, fix);
}

async function importVm(
  place: Place,
  { pool, datastore, network }: Placement,
  host: UploadHost,
  ova: Ova,
): Promise<Ref> {
  const { session, context, settings, datacenter } = place;
  const name = unescapeName(settings.template.split("/").pop()!);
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

  const spec = withCurrentHardware(markUnfinished(importSpec, name));
  const path = datacenter.standalone ? undefined : importFolder(settings);
  const folder = await ensurePath(place, followPath(await listFolders(place, datacenter), datacenter.vmFolder, path));
  const lease = await session.call("ImportVApp", pool.ref, { spec, folder, host: host.ref }, context.signal);
  return fulfilLease(place, lease.ref("returnval")!, {
    file: ova.file,
    items: result.all("fileItem"),
    trust: host.trust,
  });
}

/** A template takes neither new hardware nor a snapshot, so it is marked last. */
async function finish(place: Place, ref: Ref, request: ImportRequest & { sha256: string }): Promise<void> {
  const vm = { ref, node: place.settings.template };
  const annotation = `Imported by Labwright from an image with the SHA-256 ${request.sha256}.\nLinked clones depend on it.`;
  await prepareForClones(place, vm, { ...request, annotation });
  // From here on it must not pass for unfinished, even if someone converts it back to a VM.
  await reconfigure(place, vm, { extraConfig: optionValues({ [IMPORTED.unfinished]: "" }) });
  if (!place.datacenter.standalone) await place.session.call("MarkAsTemplate", ref, {}, place.context.signal);
}
