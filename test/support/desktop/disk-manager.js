// vmware-vdiskmanager, with qemu-img behind it, so that the disks are real VMDKs.
import { existsSync, renameSync } from "node:fs";
import { execa } from "execa";

const failure = (stdout) => ({ code: 1, stdout: `${stdout}\n` });

/** The disk and its parents, or undefined unless all of them open. */
export async function chainOf(disk) {
  const { failed, stdout } = await execa({
    reject: false,
  })`qemu-img info -f vmdk --backing-chain --output json ${disk}`;
  if (failed) return undefined;
  return JSON.parse(stdout).map((link) => ({
    file: link.filename,
    bytes: link["virtual-size"],
    type: link["format-specific"].data["create-type"],
  }));
}

export async function diskManager([verb, ...args]) {
  if (verb === "-r" && args[1] === "-t" && args[2] === "0") return convert(args[0], args[3]);
  if (verb === "-x" && /^\d+[MG]B$/.test(args[0])) return expand(args[0].slice(0, -1), args[1]);
  if (/^-c -s \d+[MG]B -a (ide|buslogic|lsilogic) -t 0$/.test([verb, ...args.slice(0, -1)].join(" ")))
    return create(args[1].slice(0, -1), args.at(-1));
  return failure("Usage: vmware-vdiskmanager OPTIONS <disk-name> | <mount-point>");
}

async function create(size, disk) {
  if (existsSync(disk)) return failure("Failed to create disk: The file already exists (0x270000000a).");
  await execa`qemu-img create -f vmdk ${disk} ${size}`;
  return { stdout: `Creating disk '${disk}'\nVirtual disk creation successful.\n` };
}

async function convert(source, disk) {
  if (existsSync(disk)) return failure("Failed to convert disk: The file already exists (0x270000000a).");
  if (!(await chainOf(source)))
    return failure("Failed to convert disk: The file specified is not a virtual disk (0xf).");
  await execa`qemu-img convert -f vmdk -O vmdk ${source} ${disk}`;
  return { stdout: `Creating disk '${disk}'\n\r  Convert: 100% done.\nVirtual disk conversion successful.\n` };
}

async function expand(size, disk) {
  const chain = await chainOf(disk);
  const larger = `${disk}.dfgshkgrw-tmp`;
  const bytes = parseInt(size) * (size.endsWith("G") ? 2 ** 30 : 2 ** 20);
  if (chain?.length !== 1 || chain[0].type !== "monolithicSparse" || bytes <= chain[0].bytes)
    return failure(`Failed to expand the disk '${disk}': One of the parameters supplied is invalid (0x1).`);
  await execa`qemu-img create -f vmdk ${larger} ${size}`;
  await execa`qemu-img convert -n --target-is-zero -f vmdk -O vmdk ${disk} ${larger}`;
  renameSync(larger, disk);
  return { stdout: "\r  Grow: 100% done.\nDisk expansion completed successfully.\n" };
}
