import { groupBy, partition, uniqBy } from "es-toolkit";
import { expiryOf, type LabelledLab, type OpenInventory } from "../../contracts/inventory.js";
import type { Context } from "../../contracts/events.js";
import { persist } from "./client/faults.js";
import { list, type ManagedObject } from "./client/properties.js";
import { SERVICE_INSTANCE, Session } from "./client/session.js";
import type { Ref } from "./client/xml.js";
import type { VsphereSettings } from "./description.js";
import { type Datacenter, findDatacenter } from "./inventory/datacenter.js";
import { optionsOf } from "./inventory/devices.js";
import { followPath } from "./inventory/folders.js";
import { toEntities } from "./inventory/lookup.js";
import type { Lab } from "./lab.js";
import { breakAbandoned, leasesAmong, listLeases, takeLeases } from "./leases.js";
import { KEYS, labFolderName } from "./machines/labels.js";
import { labIdOf, UUID } from "./machines/vm.js";
import { addNote, noteFolders, removeNote } from "./notes.js";

export const open: OpenInventory<VsphereSettings> = (settings) => {
  const session = new Session(settings);
  let datacenter: Datacenter | undefined;
  const place = async (context: Context): Promise<Omit<Lab, "mark">> => {
    datacenter ??= await findDatacenter({ session, context }, settings.datacenter);
    return { session, context, settings, datacenter };
  };
  return {
    place: JSON.stringify([settings.server, settings.datacenter, settings.user, settings.password]),
    async now(context) {
      const reply = await persist(context, () => session.call("CurrentTime", SERVICE_INSTANCE, {}, context.signal));
      return new Date(reply.text("returnval"));
    },
    survey: async (context) => survey(await place(context)),
    leases: {
      held: async (context) => new Set((await listLeases(await place(context))).map(({ address }) => address)),
      take: async (addresses, mark, context) => takeLeases({ ...(await place(context)), mark }, addresses),
      breakAbandoned: async (context) => breakAbandoned(await place(context)),
    },
    notes: {
      list: async (context) => (await noteFolders(await place(context))).map(({ name }) => name),
      add: async (text, context) => addNote(await place(context), text),
      remove: async (text, context) => removeNote(await place(context), text),
    },
    close: () => session.close(),
  };
};

async function survey(place: Omit<Lab, "mark">): Promise<LabelledLab[]> {
  const wanted = {
    VirtualMachine: [UUID, "parent", "config.template", "config.extraConfig", "runtime.powerState"],
    Folder: ["name", "parent"],
  };
  const listed = await list(place, place.datacenter.vmFolder, wanted);
  const [folders, vms] = partition(listed, ({ self }) => self.type === "Folder");
  const entities = toEntities(folders);
  const { deepest, missing } = followPath(entities, place.datacenter.vmFolder, place.settings.folder);
  const byId = new Map(entities.map((folder) => [folder.ref.id, folder]));
  const isInFolder = (parent?: Ref): boolean => missing.length === 0 && parent?.id === deepest.id;
  // A lab's VMs are in a folder of its own, and a lease is on the shelf.
  const isBelowFolder = (parent?: Ref): boolean => isInFolder(byId.get(parent?.id ?? "")?.parent);
  const labs = Object.values(groupBy(vms.filter(labIdOf), (vm) => `=${labIdOf(vm)}`)).map((own) => {
    const lab = toLab(own);
    const isOwnFolder = (parent?: Ref): boolean => byId.get(parent?.id ?? "")?.name === labFolderName(lab.mark);
    const parents = own.map((vm) => vm.ref("parent"));
    return {
      ...lab,
      isElsewhere: !parents.some((parent) => (isOwnFolder(parent) ? isBelowFolder : isInFolder)(parent)),
    };
  });
  const holders = leasesAmong(entities).flatMap(({ holder, folder }) =>
    holder ? { mark: holder, machines: [], isElsewhere: !isBelowFolder(folder.parent) } : [],
  );
  // A lab's VMs come first, since only their expiry is ever moved.
  return uniqBy([...labs, ...holders], ({ mark }) => mark.labId);
}

function toLab(vms: ManagedObject[]): LabelledLab {
  const marks = vms.map(optionsOf);
  const first = (key: string): string => marks[0]?.[key] ?? "";
  return {
    mark: {
      labId: first(KEYS.labId),
      lab: first(KEYS.lab),
      owner: first(KEYS.owner),
      expires: expiryOf(marks.map((mark) => mark[KEYS.expires])),
      class: first(KEYS.class) || undefined,
    },
    machines: vms.map((vm, index) => ({
      name: marks[index]?.[KEYS.node] ?? "",
      instanceId: vm.text(UUID),
      running: vm.text("runtime.powerState") === "poweredOn",
    })),
  };
}
