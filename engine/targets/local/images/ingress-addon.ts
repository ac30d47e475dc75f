import { readFileSync } from "node:fs";
import { packagePath } from "../../../workstation/paths.js";

/** Traefik on the ingress nodes, and a page that answers at the lab's URL until another Ingress does. */
export function ingressManifests(
  lab: { name: string; ingressRole: "worker" | "infra" },
  images: { controller: string; tools: string },
): string {
  const values: Record<string, string> = {
    LAB: lab.name,
    INGRESS_NODES: `node-role.kubernetes.io/${lab.ingressRole}`,
    CONTROLLER_IMAGE: images.controller,
    TOOLS_IMAGE: images.tools,
  };
  const template = readFileSync(packagePath("images", "ingress.yaml"), "utf8");
  return template.replace(/__([A-Z_]+?)__/g, (whole, key: string) => values[key] ?? whole);
}
