/** What an instructor puts on the nodes, in this order. */
export interface ProvisioningPlan {
  packages: string[];
  files: { source: string; target: string; mode?: string; nodes: string[] }[];
  scripts: { path: string; nodes: string[]; timeoutSeconds: number }[];
}
