import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { output } from "@pulumi/pulumi";
import { LocalWorkspace, PulumiCommand, type Stack } from "@pulumi/pulumi/automation/index.js";
import { memoize } from "es-toolkit";
import { EVENTS_VARIABLE, receiveEvents } from "../components/event-channel.js";
import { type LabOutputs, labProgram } from "../components/program.js";
import { PROJECT } from "../components/state/file-backend.js";
import { type HeldPlan, holdingPlan } from "../components/state/held-plan.js";
import { prepareHome, projectSettings, type StackLocation } from "../components/state/location.js";
import { pulumiFailure } from "../components/state/pulumi-failure.js";
import { pastDeadLocks, type Patience, removeCutLocks, withSpareState } from "../components/state/pulumi-files.js";
import { LabError, type LabErrorFields, messageOf } from "../engine/contracts/error.js";
import type { Context } from "../engine/contracts/events.js";
import { WHOLE_TREE } from "../engine/workstation/busy-files.js";
import { ensureProgram } from "../engine/workstation/programs.js";
import type { Attach } from "./shared-provider.js";

export interface Extent {
  /** Stops when the machines have booted. */
  onlyMachines?: boolean;
  /** To a provider that many stacks share. */
  attach?: Attach;
}

const MACHINES = ["**::labwright:index:Lab::*", "**labwright:index:Machines**"];

// Each would otherwise run Pulumi to ask its version, once for each seat of a class.
const commandIn = memoize((root: string) => PulumiCommand.get({ root }));

/**
 * Refreshes, then updates: a machine that was deleted or stopped behind our back is repaired. Returns the outputs, unless
 * the program was the user's own.
 */
export async function updateStack(
  location: StackLocation,
  held: HeldPlan,
  context: Context,
  { onlyMachines, attach }: Extent = {},
): Promise<LabOutputs | undefined> {
  let outputs: LabOutputs | undefined;
  const program = location.isInline ? programOf(held, (known) => (outputs = known)) : undefined;
  const options = { refresh: true, program, ...(onlyMachines && { target: MACHINES }) };
  const update = (env?: Record<string, string>): Promise<void> =>
    operate(
      { ...location, env: { ...location.env, ...env } },
      context,
      (stack) => pastDeadLocks(stack, context, () => stack.up(options)),
      // A shared provider cannot be handed a held plan.
      env ? undefined : attach,
    );
  // Our own program is handed the plan, and only of a rewind does the provider have to know.
  await (location.isInline && !held.isRewind ? update() : holdingPlan(held, update));
  return outputs;
}

export function destroyStack(location: StackLocation, context: Context, patience?: Patience): Promise<void> {
  return operate(location, context, async (stack) => {
    await pastDeadLocks(stack, context, () => stack.destroy(), patience);
    if (!location.isInline) return;
    await stack.workspace.removeStack(stack.name);
    await rm(location.folder, WHOLE_TREE);
  });
}

async function operate(
  location: StackLocation,
  context: Context,
  operation: (stack: Stack) => Promise<void>,
  attach?: Attach,
): Promise<void> {
  const failures: LabErrorFields[] = [];
  const events = await receiveEvents((event) => {
    if (event.type === "error") failures.push(event.error);
    context.emit(event);
  });
  // Pulumi is not signalled. It stops when the provider does, and would end without saving at a signal that follows
  // Ctrl-C, or on Windows at any.
  const stopProvider = (): void => events.close();
  context.signal.addEventListener("abort", stopProvider);
  try {
    const env = { ...location.env, [EVENTS_VARIABLE]: events.address };
    const envVars = { ...env, ...(await attach?.({ ...location, env })) };
    removeCutLocks(location);
    const stack = withoutSummaries(await openStack(location, envVars, context));
    context.signal.throwIfAborted();
    await withSpareState(location, context, () => operation(stack));
  } catch (error) {
    context.signal.throwIfAborted();
    const failure = failures.find(({ code }) => code !== "interrupted") ?? failures[0];
    if (failure) throw new LabError(failure);
    throw error instanceof LabError ? error : pulumiFailure(messageOf(error));
  } finally {
    context.signal.removeEventListener("abort", stopProvider);
    events.close();
  }
}

/** After each operation the SDK runs Pulumi three more times, for outputs and history that we do not use. */
function withoutSummaries(stack: Stack): Stack {
  return Object.assign(stack, { outputs: () => Promise.resolve({}), info: () => Promise.resolve(undefined) });
}

function programOf(held: HeldPlan, onKnown: (outputs: LabOutputs) => unknown): () => Promise<object> {
  return () => {
    const outputs = labProgram(held);
    output(outputs).apply(onKnown);
    return Promise.resolve(outputs);
  };
}

async function openStack(location: StackLocation, envVars: Record<string, string>, context: Context): Promise<Stack> {
  const root = dirname(dirname(await ensureProgram("pulumi", context)));
  const options = { pulumiCommand: await commandIn(root), envVars };
  const { stack: stackName, folder: workDir } = location;
  if (!location.isInline) return LocalWorkspace.selectStack({ stackName, workDir }, options);

  prepareHome(location);
  return LocalWorkspace.createOrSelectStack(
    {
      stackName,
      projectName: PROJECT,
      program: () => Promise.reject(new Error("Each update brings its own program.")),
    },
    { ...options, workDir, projectSettings: projectSettings() },
  );
}
