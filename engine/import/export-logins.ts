// How an installer that is run by hand logs in.
import type { NodePlan, Plan } from "../contracts/plan.js";
import { existing, type ExistingSettings } from "../targets/existing/description.js";

interface Account {
  user: string;
  port: number;
  keyFile?: string;
}

/** The keys of machines that Labwright makes are in the lab's state, so those have only an account. */
export function loginsOf({ target, user }: Plan): Account & { bastion?: Account & { address: string } } {
  if (target.kind !== existing.kind) return { user, port: 22 };
  const { bastion, ...nodes } = target as unknown as ExistingSettings;
  const jump = bastion && {
    address: bastion.address,
    port: bastion.port,
    user: bastion.user ?? nodes.user,
    keyFile: bastion.keyFile ?? nodes.keyFile,
  };
  return { user: nodes.user, port: nodes.port, keyFile: nodes.keyFile, bastion: jump };
}

export function loginOf(plan: Plan, node: NodePlan | undefined): Account {
  const { user, port, keyFile } = { ...loginsOf(plan), ...node?.ssh };
  return { user, port, keyFile };
}
