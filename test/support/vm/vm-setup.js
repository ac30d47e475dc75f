import { ensurePackages } from "../debian.js";
import { ensureSimulator } from "../vcenter/build.js";
import { dockerData, recipes, template } from "./images.js";
import { bootedWorkstation } from "./workstation.js";

const PACKAGES = {
  bsdtar: "libarchive-tools",
  "dpkg-scanpackages": "dpkg-dev",
  mke2fs: "e2fsprogs",
  mmdebstrap: "mmdebstrap",
  "qemu-img": "qemu-utils",
  sfdisk: "fdisk",
};

export default async function setUp(context) {
  await ensurePackages(PACKAGES);
  const folders = [template, bootedWorkstation, dockerData, ...Object.values(recipes)];
  await Promise.all([ensureSimulator(context), ...folders.map((folder) => folder.ensure(context))]);
}
