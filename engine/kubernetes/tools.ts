// Helm and kubectl, run on the workstation with none of the user's own settings.
import { join } from "node:path";
import { execa } from "execa";
import type { Context } from "../contracts/events.js";
import type { RunResult } from "../contracts/host.js";
import { namesOf } from "../contracts/plan.js";
import type { Fleet } from "../lab/lab.js";
import { withWorkspace } from "../lab/workspace.js";
import { ensureKubectl, ensureProgram } from "../workstation/programs.js";
import { bareEnvironment } from "../workstation/this-machine.js";
import { throughTunnel } from "./api-tunnel.js";
import { readKubeconfig, renderKubeconfig } from "./kubeconfig.js";

/** A secret goes in `input`, and never in `args`. */
export type Tool = (args: string[], context: Context, input?: string) => Promise<RunResult>;

export interface Tools {
  helm: Tool;
  kubectl: Tool;
}

// Helm marks an interrupted release as failed, which takes a moment.
const GRACE_MS = 5000;

export function toolIn(folder: string, program: (context: Context) => Promise<string>): Tool {
  const homes = { HELM_CACHE_HOME: folder, HELM_CONFIG_HOME: folder, HELM_DATA_HOME: folder, KUBECACHEDIR: folder };
  const env = { ...bareEnvironment(), ...homes, KUBECONFIG: join(folder, "kubeconfig") };
  return async (args, context, input = "") => {
    const options = {
      env,
      extendEnv: false,
      cwd: folder,
      input,
      reject: false,
      cancelSignal: context.signal,
      forceKillAfterDelay: GRACE_MS,
    };
    const { exitCode = 1, stdout, stderr } = await execa(await program(context), args, options);
    context.signal.throwIfAborted();
    return { exitCode, stdout, stderr };
  };
}

export const helmProgram = (context: Context): Promise<string> => ensureProgram("helm", context);

/** Through SSH, so that neither a bastion nor a proxy is in their way. */
export function withTools<T>(fleet: Fleet, kubeconfig: string, work: (tools: Tools) => Promise<T>): Promise<T> {
  const { plan } = fleet;
  return withWorkspace(plan.name, "addons", (workspace) =>
    throughTunnel(fleet, async (server) => {
      const access = { ...readKubeconfig(kubeconfig), server, servername: namesOf(plan)?.apiName };
      await workspace.write("kubeconfig", renderKubeconfig(plan.name, access));
      return work({
        helm: toolIn(workspace.folder, helmProgram),
        kubectl: toolIn(workspace.folder, (context) => ensureKubectl(plan, context)),
      });
    }),
  );
}
