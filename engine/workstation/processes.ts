import { readFileSync } from "node:fs";
import { codeOf } from "../contracts/error.js";

/** A zombie counts as dead: in a container whose first process reaps nothing, it stays for ever. */
export function isAlive(pid: number): boolean {
  // Zero and negative numbers name process groups.
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return false;
  }
  return process.platform !== "linux" || !isZombie(pid);
}

function isZombie(pid: number): boolean {
  try {
    return /^State:\s+[ZX]/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    // It ended a moment ago, or /proc hides it. The signal's answer stands.
    return false;
  }
}
