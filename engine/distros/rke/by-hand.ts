import type { ByHand } from "../distro.js";
import type { Login } from "../../contracts/host.js";
import { kubeNameOf } from "../../contracts/plan.js";
import { overlayInterface } from "../../lab/overlay-interface.js";
import { reveal } from "../../workstation/secrets.js";
import { type Account, clusterSettings, renderClusterFile } from "./cluster-file.js";
import { kubeconfigOf } from "./kubeconfig.js";
import { builtIn } from "./members.js";
import { CLUSTER_FILE } from "./run.js";
import { parseRkeState } from "./state.js";

export const byHand: ByHand = {
  file: CLUSTER_FILE,
  command: "rke up",

  async render(fleet, saveKey, context) {
    const accountOf = ({ user, port, privateKey, passphrase }: Login, keyName: string): Account => {
      // rke takes a key with a passphrase only from ssh-agent.
      if (!privateKey || passphrase) return { user, port, ssh_agent_auth: true };
      const ssh_key_path = "file" in privateKey ? privateKey.file : saveKey(keyName, reveal(privateKey));
      return { user, port, ssh_key_path };
    };
    const nodes = Object.fromEntries(
      fleet.machines.map(({ name, login }) => [kubeNameOf(fleet.plan, name), accountOf(login, "id_ed25519")]),
    );
    const bastion = fleet.machines[0]?.bastion;
    const bastion_host = bastion && { address: bastion.host, ...accountOf(bastion, "id_bastion") };
    const settings = clusterSettings(fleet.plan, await overlayInterface(fleet, context));
    return renderClusterFile(settings, { nodes, bastion_host });
  },

  kubeconfigIn(text, lab) {
    const state = parseRkeState(text);
    return builtIn(state) ? kubeconfigOf(state, lab) : undefined;
  },
};
