import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { progress, type Context } from "../../../contracts/events.js";
import { findOnPath } from "../../../workstation/programs/on-path.js";
import { desktopError, type Obstacle } from "../errors.js";
import type { Installation } from "../vmware/find.js";
import { call } from "../vmware/vmrun.js";
import { fileOf, locationOf, type Image } from "./image.js";

const CONVERT_SECONDS = 1800;
const SECTORS_PER_GIB = 2 ** 21;
const FORMATS: Record<string, "vmdk" | "qcow2" | undefined> = { KDMV: "vmdk", "QFI\xfb": "qcow2" };

const NO_DISK_MANAGER: Obstacle = {
  code: "no-disk-manager",
  path: "target.vmrunFile",
  message: "vmware-vdiskmanager is not beside vmrun.",
  fix: "Set target.vmrunFile to the vmrun of a whole installation of Fusion or Workstation Pro.",
};

/** What stands between an image and a disk. One that is not here yet is judged by its name. */
export async function conversionObstacles(image: Image, vmware: Installation): Promise<Obstacle[]> {
  const [file, path] = [fileOf(image), "file" in image ? "target.imageFile" : "target.imageUrl"];
  if ("file" in image && !existsSync(file))
    return [{ code: "image", path, message: `There is no file ${file}.`, fix: "Correct or remove it." }];
  const byName = /\.vmdk$/i.test(file) ? "vmdk" : /\.ova$/i.test(file) ? undefined : "qcow2";
  const format = existsSync(file) ? (await headerOf(file)).format : byName;
  const message = `${locationOf(image)} is ${format ?? "neither a VMDK nor qcow2"}`;
  if (!format) {
    const fix = "Name a cloud image in one of those formats. An .ova is a tar file that holds a .vmdk.";
    return [{ code: "image", path, message: `${message}.`, fix }];
  }
  const noQemu = {
    code: "no-qemu-img",
    path,
    message: `${message}, which takes qemu-img to convert, and that is not on PATH.`,
    fix: "Install it: `brew install qemu`, `apt install qemu-utils` or `winget install qemu`.",
  };
  return [
    ...(vmware.diskManager ? [] : [NO_DISK_MANAGER]),
    ...(format === "qcow2" && findOnPath("qemu-img").length === 0 ? [noQemu] : []),
  ];
}

/** A published disk is compressed and takes no writes. It is grown here, since a linked clone's cannot be. */
export async function makeDisk(
  { image, disk, sizeGiB }: { image: string; disk: string; sizeGiB: number },
  { diskManager = "" }: Installation,
  context: Context,
): Promise<void> {
  const run = async (action: string, program: string, args: string[]): Promise<void> => {
    const { ok, lines } = await call(program, args, context, CONVERT_SECONDS);
    const fix = "Check the free disk space, and that the image is whole.";
    if (!ok) throw desktopError("disk", `Cannot ${action}: ${lines.slice(-3).join(" ").trim()}`, fix, image);
  };
  progress(context, "converting the cloud image");
  const action = `convert ${image}`;
  if ((await headerOf(image)).format === "vmdk") await run(action, diskManager, ["-r", image, "-t", "0", disk]);
  else await run(action, findOnPath("qemu-img")[0] ?? "", ["convert", "-f", "qcow2", "-O", "vmdk", image, disk]);
  if ((await headerOf(disk)).sectors < sizeGiB * SECTORS_PER_GIB)
    await run(`grow ${disk}`, diskManager, ["-x", `${sizeGiB * 1024}MB`, disk]);
}

export async function sizeGiBOf(vmdk: string): Promise<number> {
  return (await headerOf(vmdk)).sectors / SECTORS_PER_GIB;
}

/** `sectors` is a VMDK's capacity. */
async function headerOf(file: string): Promise<{ format?: "vmdk" | "qcow2"; sectors: number }> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(20), 0, 20, 0).finally(() => handle.close());
  return { format: FORMATS[buffer.toString("latin1", 0, 4)], sectors: Number(buffer.readBigUInt64LE(12)) };
}
