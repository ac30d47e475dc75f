import { z } from "zod";

const stateSchema = z.object({
  running: z.object({}).optional(),
  waiting: z.object({ reason: z.string().optional(), message: z.string().optional() }).optional(),
  terminated: z.object({ exitCode: z.number(), message: z.string().optional() }).optional(),
});

export const podSchema = z.object({
  metadata: z.object({ name: z.string(), creationTimestamp: z.string() }),
  status: z.object({
    phase: z.string(),
    reason: z.string().optional(),
    message: z.string().optional(),
    podIP: z.string().optional(),
    conditions: z
      .array(
        z.object({
          type: z.string(),
          status: z.string(),
          reason: z.string().optional(),
          message: z.string().optional(),
        }),
      )
      .optional(),
    containerStatuses: z.array(z.object({ state: stateSchema, lastState: stateSchema.optional() })).default([]),
  }),
});

export interface RunningPod {
  node: string;
  address: string;
}

export interface WaitingPod {
  node: string;
  /** Kubernetes's word for it, such as ImagePullBackOff. */
  reason: string;
  message?: string;
  /** Of the container's last run. */
  exitCode?: number;
}

export type ProbePod = RunningPod | WaitingPod;

export function summarisePod(node: string, { status }: z.infer<typeof podSchema>): ProbePod {
  const [container] = status.containerStatuses;
  if (status.phase === "Failed") return { node, reason: status.reason ?? status.phase, message: status.message };
  if (container?.state.running && status.podIP) return { node, address: status.podIP };
  if (!container) return { node, reason: status.phase, message: "the kubelet has not taken it up" };
  const { waiting, terminated = container.lastState?.terminated } = container.state;
  const reason = waiting?.reason ?? (terminated ? "Exited" : status.phase);
  return { node, reason, message: terminated?.message ?? waiting?.message, exitCode: terminated?.exitCode };
}
