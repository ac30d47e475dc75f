import type { NodePlan } from "../../../contracts/plan.js";
import type { VsphereSettings } from "../description.js";
import type { Findings } from "../findings.js";
import type { EsxiHost } from "../inventory/compute.js";
import { IMPORTED, isLinked, type Template } from "../templates/template.js";

// vSphere's guest IDs, by the family of system that they stand for. The many "other" ones say nothing.
const FAMILIES = [
  { os: /^ubuntu/, guestId: /^ubuntu/ },
  { os: /^debian/, guestId: /^debian/ },
  { os: /^(centos|rocky|alma)/, guestId: /^(centos|rhel|rockylinux|almalinux|oracleLinux)/ },
];

export interface Use {
  os: string;
  nodes: NodePlan[];
  clone: VsphereSettings["clone"];
  hosts?: EsxiHost[];
}

/** All that can be told without booting it. */
export function checkTemplate(template: Template, use: Use, findings: Findings): void {
  const name = `The template "${template.name}"`;
  const unfit = (message: string, fix: string): undefined =>
    findings.fail("template", "target.template", `${name} ${message}.`, fix);

  if (template.diskGiB === undefined) return unfit("has no disk", "Make one with `labwright template import`.");
  if (template.running) unfit("is a VM that is not powered off", "Shut it down, and convert it to a template.");
  const family = FAMILIES.find(({ guestId }) => guestId.test(template.guestId));
  if (/^(win|darwin|freebsd|solaris|vmkernel)/.test(template.guestId) || (family && !family.os.test(use.os))) {
    unfit(`holds ${template.guestId}, but the lab's os is ${use.os}`, "Correct `os`, or name another template.");
  }
  if (!template.toolsSeen && !template.options[IMPORTED.sha256]) {
    findings.warn(
      `${name} has never reported VMware Tools. \`labwright template check --boot\` shows whether it works.`,
    );
  }

  const linked = use.nodes.filter((node) => isLinked(use.clone, template, node.size));
  const larger = use.nodes.filter((node) => node.size.diskGiB > template.diskGiB!);
  const shortfall = `has a ${+template.diskGiB.toFixed(1)} GiB disk, less than ${larger.map((node) => node.name).join(", ")} should have`;
  if (larger.length > 0 && use.clone === "linked") {
    unfit(`${shortfall}, and a linked clone's disk cannot grow`, "Remove `clone: linked`, or ask for smaller disks.");
  } else if (larger.length > 0 && use.clone === undefined && !template.onlyCopied) {
    findings.warn(`${name} ${shortfall}. Those will be full clones, which take longer.`);
  }
  if (linked.length === 0) return;
  if (!template.snapshot) {
    const fix = "Convert it to a VM, take a snapshot, and convert it back. Or set `clone: full`.";
    unfit("has no snapshot, which linked clones need", fix);
  }
  if (use.hosts && hostsSharing(template, use.hosts).length === 0) {
    unfit("is on a datastore that the cluster's hosts lack", "Move it to one that they have, or set `clone: full`.");
  }
}

/** A linked clone goes on reading the template's disk. */
export function hostsSharing(template: Template, hosts: EsxiHost[]): EsxiHost[] {
  return hosts.filter((host) => template.datastores.every(({ id }) => host.reaches.includes(id)));
}
