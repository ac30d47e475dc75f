// The lab that stands for one of Killercoda's or Katacoda's environments.
import type { LabWish } from "./extras-schema.js";

const WORKERS = ["node01"];

/** Undefined for one that is not known. */
export function labFor(imageId: string): LabWish | undefined {
  if (/^(ubuntu|docker)\b/i.test(imageId)) return { nodes: [{ name: "ubuntu" }], cluster: { kind: "none" } };
  if (!/^(kubernetes|minikube)\b/i.test(imageId)) return undefined;
  const workers = /2nodes|cluster|^kubernetes(:|$)/.test(imageId) ? WORKERS : [];
  return { nodes: [{ name: "controlplane" }, ...workers.map((name) => ({ name, roles: ["worker" as const] }))] };
}
