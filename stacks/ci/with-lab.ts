// `labwright/testing`: a fresh lab for a test runner.
import type { CheckResult } from "../../engine/contracts/check.js";
import type { Context, LabEvent } from "../../engine/contracts/events.js";
import type { NodePlan } from "../../engine/contracts/plan.js";
import type { Urls } from "../../engine/contracts/urls.js";
import type { RunResult } from "../../engine/contracts/host.js";
import { withHosts } from "../../engine/host/hosts.js";
import { machineNamed, runningLab } from "../running-lab.js";
import { JobLab } from "./job-lab.js";
import { environmentOf } from "./temporary-lab.js";

export interface LabOptions {
  /** By default, lab.yaml. */
  file?: string;
  /** From then on, `labwright reap` may remove it. By default, 2 hours. */
  lifetimeSeconds?: number;
  slots?: number;
  /** Gives up on bringing the lab up. What there is of it is removed. */
  signal?: AbortSignal;
  onEvent?(this: void, event: LabEvent): void;
}

export interface TestLab {
  name: string;
  /** The path of the file. Undefined for a lab with no cluster. */
  kubeconfig?: string;
  urls: Urls;
  nodes: NodePlan[];
  checks: CheckResult[];
  /** What `labwright run` gives its command. */
  env: Record<string, string>;
  /** As root, on a node given by its name, or 2 for LAB-2. */
  exec(this: void, node: string | number, command: string[]): Promise<RunResult>;
  destroy(this: void): Promise<void>;
}

/** Resolves once the gates have passed. For `beforeAll` or a global set-up: the caller destroys the lab. */
export async function startLab(options: LabOptions = {}): Promise<TestLab> {
  const { file = "lab.yaml", lifetimeSeconds = 7200, slots, signal, onEvent = () => undefined } = options;
  const context: Context = { signal: new AbortController().signal, emit: onEvent };
  const job = new JobLab(file, slots);
  const destroy = (): Promise<void> => job.remove(context);
  const running = await job.up(lifetimeSeconds, { ...context, ...(signal && { signal }) }).catch(after(destroy));
  const { plan, kubeconfig, urls, checks } = running;
  return {
    ...{ name: plan.name, nodes: plan.nodes, kubeconfig, urls, checks, destroy },
    env: environmentOf(running, job.lab.file),
    async exec(node, command) {
      const machine = machineNamed(await runningLab(job.lab.file, context), `${node}`);
      return withHosts([machine], (hosts) => hosts.get(machine.name).run(command));
    },
  };
}

/** The lab is destroyed whether `work` succeeds or not. */
export async function withLab<T>(options: string | LabOptions, work: (lab: TestLab) => T | Promise<T>): Promise<T> {
  const lab = await startLab(typeof options === "string" ? { file: options } : options);
  const result = await Promise.resolve(lab).then(work).catch(after(lab.destroy));
  await lab.destroy();
  return result;
}

/** Cleans up and throws again. If that fails too, neither failure hides the other. */
function after(destroy: () => Promise<void>): (error: unknown) => Promise<never> {
  return async (error) => {
    await destroy().catch((second: unknown) => {
      throw new AggregateError([error, second], "The work failed, and the lab could not be removed either.");
    });
    throw error;
  };
}
