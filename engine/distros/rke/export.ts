import { cloneDeepWith } from "es-toolkit";
import type { Settings } from "../../contracts/description.js";
import type { Plan } from "../../contracts/plan.js";
import { plannedSettings } from "./cluster-file.js";
import { isSecret, revealAll } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { CARRIER } from "../../import/carrier.js";
import { loginOf, loginsOf } from "../../import/export-logins.js";

/** rke reads no reference, so a file with secrets works only once they are revealed. */
export function renderPlainClusterFile(
  plan: Plan,
  carried: Settings,
  reveals: boolean,
): { text: string; hides: boolean } {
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
  return { text: toGoYaml({ ...(reveals ? revealAll(settings) : settings), ...extra }), hides };
}
