import { outage } from "../../contracts/error.js";

/** In Node's words. It is the engine's, which Node's own may not be: Node runs in translation on many an Arm machine. */
export type Cpu = "x64" | "arm64";

// Docker and Node's `os.machine()` use the kernel's names, and Podman and images use Go's.
const CPUS: Record<string, Cpu | undefined> = { x86_64: "x64", amd64: "x64", aarch64: "arm64", arm64: "arm64" };

export function cpuOf(name: string): Cpu {
  const cpu = CPUS[name];
  if (cpu) return cpu;
  throw outage(
    "local.cpu",
    `The Docker engine runs on ${name}, and the lab's images exist only for x86-64 and arm64.`,
    "Use a 64-bit system on one of those, or another `target` in the lab file.",
    name,
  );
}

export function imageArchitecture(cpu: Cpu): string {
  return cpu === "x64" ? "amd64" : cpu;
}
