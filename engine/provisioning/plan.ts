import { basename } from "node:path";
import type { Path } from "../contracts/description.js";
import type { Plan } from "../contracts/plan.js";
import type { Draft } from "../spec/draft.js";
import type { Findings } from "../spec/findings.js";
import { offerChoices } from "../spec/suggest.js";
import { toSeconds } from "../spec/units.js";

const SCRIPT_SECONDS = 1800;

export function planProvisioning(draft: Draft, plan: Plan, findings: Findings): Pick<Plan, "provisioning"> {
  const { packages = [], files = [], provision = [] } = draft;
  if (packages.length + files.length + provision.length === 0) return {};
  if (packages.length > 0 && draft.distro.kubernetes?.bootsMedia) {
    const message = `The system of ${draft.distro.kind} takes no packages.`;
    findings.refuse({ path: ["packages"], atKey: true, message, fix: "Remove it." }, "cluster.kind");
  }
  const all = plan.nodes.map(({ name }) => name);
  const nodesAt = (path: Path, names = all): string[] =>
    names.map((name, index) => {
      const found = all.find((node) => node === name || node === `${plan.name}-${name}`) ?? all[Number(name) - 1];
      if (!found)
        findings.refuse(
          { path: [...path, "nodes", index], message: `The lab has no node ${name}.`, fix: offerChoices(name, all) },
          "nodes",
          "name",
        );
      return found ?? name;
    });
  return {
    provisioning: {
      packages,
      files: files.map(({ source, target, mode, nodes }, index) => ({
        source,
        target: target.endsWith("/") ? target + basename(source) : target,
        ...(mode && { mode }),
        nodes: nodesAt(["files", index], nodes),
      })),
      scripts: provision.map(({ run, nodes, timeout = SCRIPT_SECONDS }, index) => ({
        path: run,
        nodes: nodesAt(["provision", index], nodes),
        timeoutSeconds: toSeconds(timeout),
      })),
    },
  };
}
