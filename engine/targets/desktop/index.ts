import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Context } from "../../contracts/events.js";
import type { OpenTarget } from "../../contracts/target.js";
import { sideBySide } from "../../host/side-by-side.js";
import { WHOLE_TREE } from "../../workstation/busy-files.js";
import { makePrivateFolder } from "../../workstation/private-file.js";
import { verify } from "./checks/verify.js";
import type { DesktopSettings } from "./description.js";
import { folderOf, type Lab, openLab } from "./lab.js";
import { destroyVm, ensureVm, inspectVm } from "./machines/lifecycle.js";
import { powerOn, shutDown, suspend } from "./machines/power.js";
import { checkRoom, listSnapshots, removeSnapshots, revertToSnapshots, takeSnapshots } from "./machines/snapshots.js";
import { isVmxOf, isWhole, requireVm, type Vm, vmOf, vmsOf } from "./machines/vm.js";
import { findVmware } from "./vmware/find.js";

export const open: OpenTarget<DesktopSettings> = (settings, mark) => {
  const lab = (context: Context): Promise<Lab> => openLab(settings, mark, context);

  async function destroy(chosen: (vm: Vm) => boolean, context: Context): Promise<void> {
    // Where VMware has been uninstalled nothing runs, and the files can still go.
    const isInstalled = await findVmware(settings.vmrunFile);
    await sideBySide(vmsOf(mark).filter(chosen), async (vm) =>
      isInstalled || settings.vmrunFile ? destroyVm(await lab(context), vm) : rm(vm.folder, WHOLE_TREE),
    );
  }

  return {
    power: {
      start: async (node, context) => powerOn(await lab(context), requireVm(mark, node)),
      async stop(node, context, machine) {
        const vm = vmOf(mark, node);
        if (isWhole(vm)) await shutDown(await lab(context), vm, machine);
      },
    },
    checkpoints: {
      live: false,
      suspend: async (node, context) => suspend(await lab(context), requireVm(mark, node)),
      verify: async (nodes, context, withMemory) => checkRoom(await lab(context), nodes, withMemory),
      save: async (id, nodes, context) => takeSnapshots(await lab(context), id, nodes),
      list: async (context) => listSnapshots(await lab(context)),
      revert: async (id, nodes, context) => revertToSnapshots(await lab(context), id, nodes),
      remove: async (id, context) => removeSnapshots(await lab(context), id),
    },

    verify: async (plan, context) => verify(await lab(context), plan),

    async ensureSite({ plan }, context) {
      // VMware misbehaves on files that only their owner can read, so the folder keeps others out.
      makePrivateFolder(folderOf(mark));
      // A killed run may have begun a node that the lab file has dropped since. No state knows of it.
      await destroy((vm) => !vm.record?.booted && !plan.nodes.some(({ name }) => name === vm.node), context);
      return { endpoints: {} };
    },

    inspectSite: () => Promise.resolve(existsSync(folderOf(mark)) ? [] : ["the lab's folder is gone"]),

    ensureMachine: async (request, context) => ensureVm(await lab(context), request),

    async inspectMachine(request, context) {
      const vm = vmOf(mark, request.node.name);
      if (!isWhole(vm)) return undefined;
      // A refresh uses the last run's settings, and must not keep a corrected vmrunFile from its turn.
      if (!(await findVmware(settings.vmrunFile))) return ["cannot be inspected: vmrun is gone"];
      return inspectVm(await lab(context), vm, request);
    },

    destroyMachine: (name, context) => destroy((vm) => vm.node === name, context),

    async list(context) {
      const running = await (await lab(context)).vmrun.running();
      return vmsOf(mark)
        .filter(isWhole)
        .map((vm) => ({
          name: vm.node,
          instanceId: vm.record.instanceId,
          running: running.some((path) => isVmxOf(vm, path)),
        }));
    },

    async sweep(context) {
      await destroy(() => true, context);
      await rm(folderOf(mark), WHOLE_TREE);
    },

    close: () => Promise.resolve(),
  };
};
