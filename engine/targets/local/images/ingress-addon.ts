import { readFileSync } from "node:fs";
import type { IngressPorts } from "../../../contracts/plan.js";
import { packagePath } from "../../../workstation/paths.js";

/** Traefik on the ingress nodes, and a page that answers at the lab's URL until another Ingress does. */
export function ingressManifests(
  lab: { name: string; ingressRole: "worker" | "infra"; ingressPorts: IngressPorts },
  images: { controller: string; tools: string },
): string {
  const values: Record<string, string> = {
    LAB: lab.name,
    INGRESS_NODES: `node-role.kubernetes.io/${lab.ingressRole}`,
    HTTP_PORT: `${lab.ingressPorts.http}`,
    HTTPS_PORT: `${lab.ingressPorts.https}`,
    CONTROLLER_IMAGE: images.controller,
    TOOLS_IMAGE: images.tools,
  };
  const template = readFileSync(packagePath("images", "ingress.yaml"), "utf8");
  return template.replace(/__([A-Z_]+?)__/g, (whole, key: string) => values[key] ?? whole);
}
