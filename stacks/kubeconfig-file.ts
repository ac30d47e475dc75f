import { mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { labFolder } from "../engine/workstation/paths.js";

/** For its owner alone, and removed with the lab. Returns its path. */
export async function writeKubeconfig(lab: string, kubeconfig: string): Promise<string> {
  const path = join(labFolder(lab), "kubeconfig");
  await mkdir(labFolder(lab), { recursive: true, mode: 0o700 });
  await writeFile(`${path}.${process.pid}`, kubeconfig, { mode: 0o600 });
  await rename(`${path}.${process.pid}`, path);
  return path;
}
