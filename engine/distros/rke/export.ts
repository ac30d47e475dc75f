import { cloneDeepWith } from "es-toolkit";
import { carriedBy, CARRIER } from "../../import/carrier.js";
import type { Exporter } from "../../import/conversion.js";
import { loginOf, loginsOf } from "../../import/export-logins.js";
import { isSecret, revealAll } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { plannedSettings } from "./cluster-file.js";

/** rke reads no reference, so a file with secrets works only once they are revealed. */
export const exporter: Exporter = (plan, written, reveals) => {
  const carried = carriedBy(written);
  const { nodes, ...planned } = plannedSettings(plan);
  const { keyFile, bastion } = loginsOf(plan);
  const byName = new Map(plan.nodes.map((node) => [node.kubernetesName ?? node.name, node]));
  const logins = nodes.map(({ hostname_override: name }) => loginOf(plan, byName.get(name)));
  const settings = {
    nodes: nodes.map((node, index) => {
      const { user, port, keyFile: own } = logins[index] ?? {};
      return { ...node, user, port, ssh_key_path: own === keyFile ? undefined : own };
    }),
    ...(logins.every((login) => login.keyFile) ? { ssh_key_path: keyFile } : { ssh_agent_auth: true }),
    bastion_host: bastion && { ...bastion, keyFile: undefined, ssh_key_path: bastion.keyFile },
    ...planned,
  };
  let hides = false;
  cloneDeepWith(settings, (value) => void (hides ||= !reveals && isSecret(value)));
  const extra = Object.keys(carried).length > 0 ? { [CARRIER]: carried } : {};
  const text = toGoYaml({ ...(reveals ? revealAll(settings) : settings), ...extra });
  const warnings = hides ? ["Secrets stay references, which rke cannot read. Use --with-secrets and -o FILE."] : [];
  return { format: "rke", text, warnings };
};
