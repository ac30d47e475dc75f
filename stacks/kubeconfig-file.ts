import { home } from "../engine/lab/home.js";
import { writePrivate } from "../engine/workstation/private-file.js";

/** For its owner alone, and removed with the lab. Returns its path. */
export function writeKubeconfig(lab: string, kubeconfig: string): string {
  return writePrivate(home.kubeconfig(lab), kubeconfig);
}
