// The VM that all others are linked clones of. It is never booted, so it has no machine ID and no host keys.
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { home } from "../../../lab/home.js";
import { WHOLE_TREE } from "../../../workstation/busy-files.js";
import { withLock } from "../../../workstation/lock.js";
import { desktopError, type Obstacle, refuseObstacles } from "../errors.js";
import type { Lab } from "../lab.js";
import { withSettings } from "../vmware/vmx.js";
import { conversionObstacles, makeDisk } from "./disk.js";
import { baseHardware, DISK_FILE } from "./hardware.js";
import { type Image, imageFor, obtainImage, tagOf } from "./image.js";

const SNAPSHOT = "base";
const READY = "ready";

export interface Base {
  name: string;
  image: Image;
  sizeGiB: number;
  /** Not in the cache: a clone breaks when its base goes. */
  folder: string;
  isReady(): boolean;
}

export function baseFor({ settings, laptop }: Lab, os: string, sizeGiB: number): Base | undefined {
  const image = imageFor(settings, os, laptop.architecture);
  if (!image) return undefined;
  const name = `${os}-${sizeGiB}g-${tagOf(image)}`;
  const folder = join(home.vms(), "bases", name);
  return { name, image, sizeGiB, folder, isReady: () => existsSync(join(folder, READY)) };
}

export function noImage(os: string): Obstacle {
  const fix = "Use ubuntu-24.04 or ubuntu-22.04, or name a cloud image of it with target.imageUrl or target.imageFile.";
  return { code: "no-image", path: "os", message: `The desktop target knows no cloud image of ${os}.`, fix };
}

/** Makes it, unless it is there. */
export async function ensureBase(lab: Lab, os: string, sizeGiB: number): Promise<Base> {
  const base = baseFor(lab, os, sizeGiB);
  if (!base) throw desktopError("no-image", noImage(os).message, noImage(os).fix);
  await withLock(base.folder, lab.context, async () => {
    if (!base.isReady()) await build(lab, base);
  });
  return base;
}

/** One at a time, since VMware locks the source. */
export async function cloneBase({ context, vmrun }: Lab, base: Base, vmx: string, name: string): Promise<void> {
  const args = ["clone", vmxOf(base), vmx, "linked", `-snapshot=${SNAPSHOT}`, `-cloneName=${name}`];
  await withLock(base.folder, context, () => vmrun.run(`clone ${name} from ${vmxOf(base)}`, args));
}

async function build({ context, vmware, vmrun, laptop }: Lab, base: Base): Promise<void> {
  const { name, folder, sizeGiB } = base;
  const image = await obtainImage(base.image, context);
  refuseObstacles(await conversionObstacles(base.image, vmware));
  // What an interrupted build left has no clones yet.
  await rm(folder, WHOLE_TREE);
  await mkdir(folder, { recursive: true });
  await makeDisk({ image, disk: join(folder, DISK_FILE), sizeGiB }, vmware, context);
  await writeFile(vmxOf(base), withSettings("", baseHardware(name, laptop.architecture)));
  await vmrun.run("take the base VM's snapshot", ["snapshot", vmxOf(base), SNAPSHOT]);
  await writeFile(join(folder, READY), "");
}

function vmxOf({ folder }: Base): string {
  return join(folder, "base.vmx");
}
