import { execa } from "execa";
import type { Bookkeeping, State } from "../resource-shapes.js";
import { TYPES, type ResourceKind } from "../resource-types.js";
import { followMovedProject, requireOwner } from "./owner.js";
import { unwrapSecrets } from "../secret-values.js";
import { COMPONENTS, RKE } from "../upstream/tokens.js";
import type { AddonAccess } from "../../engine/contracts/addons.js";
import { LabError } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Machine } from "../../engine/contracts/host.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { Endpoints, Site } from "../../engine/contracts/target.js";
import { type Urls, urlsOf } from "../../engine/contracts/urls.js";
import { kubeconfigOf } from "../../engine/distros/rke/kubeconfig.js";
import { parseRkeState } from "../../engine/distros/rke/state.js";
import type { LabFile } from "../../engine/lab/load.js";
import { ensureProgram } from "../../engine/workstation/programs.js";
import { folderToReadFrom, isPrivateProject, locateStack, type StackLocation } from "./location.js";
import { pulumiFailure } from "./pulumi-failure.js";
import { repairState } from "./pulumi-files.js";

interface StoredResource {
  urn: string;
  type: string;
  custom: boolean;
  outputs?: { plan?: Plan; mark?: { lab: string }; rkeState?: string };
}

/** A lab as its stack's state has it. Parts are absent where `up` has not got that far. */
export interface Deployment {
  plan: Plan;
  scope?: State<"scope">;
  /** Logging in as the lab user once the baseline is there. */
  machines: Machine[];
  site?: Site;
  setup?: State<"nodeSetup">;
  /** The cluster's CA and keys. */
  identity?: string;
  installation?: Omit<State<"installation">, keyof Bookkeeping>;
  gates?: State<"gates">;
  addons?: State<"addons">;
  registration?: State<"registration">;
  /** The URNs of the stack's resources that are no part of this lab. */
  foreign: string[];
}

export async function readDeployment(
  lab: string,
  context: Context,
  location = locateStack(lab),
): Promise<Deployment | undefined> {
  return deploymentOf(lab, await exportState(location, context));
}

/** Whether an interrupted command has left a project of ours, whose stack holds nothing. */
export async function isAbandoned(location: StackLocation, context: Context): Promise<boolean> {
  return isPrivateProject(location) && resourcesOf(await exportState(location, context)).length === 0;
}

/** Reads the state with the Pulumi program alone, since loading the SDK would double the time of a quick verb. */
async function exportState(location: StackLocation, context: Context): Promise<unknown> {
  const folder = folderToReadFrom(location);
  if (!folder) return undefined;
  repairState(location, context);
  const { stack, env } = location;
  const exporting = ["stack", "export", "--show-secrets", "--non-interactive", "--stack", stack, "--cwd", folder];
  const options = { env, reject: false, stdin: "ignore", cancelSignal: context.signal } as const;
  const { failed, stdout, stderr } = await execa(await ensureProgram("pulumi", context), exporting, options);
  context.signal.throwIfAborted();
  if (failed && /no stack named/.test(stderr)) return undefined;
  if (failed) throw pulumiFailure(stderr);
  return JSON.parse(stdout);
}

function resourcesOf(exported: unknown): StoredResource[] {
  const { deployment } = unwrapSecrets(exported ?? {}) as { deployment?: { resources?: StoredResource[] } };
  return (deployment?.resources ?? []).filter(({ custom, type }) => custom && !type.startsWith("pulumi:"));
}

/** The lab that a file names. Throws if that lab is another folder's, or if the plan is of a seat that it is not. */
export async function deploymentFor({ file, plan }: LabFile, context: Context): Promise<Deployment | undefined> {
  followMovedProject(plan.name, file);
  const deployment = await readDeployment(plan.name, context);
  if (deployment) requireOwner(plan.name, file);
  if (!deployment || !plan.terms?.class || deployment.plan.terms?.class === plan.terms.class) return deployment;
  throw new LabError({
    category: "input",
    code: "lab.other-class",
    subject: plan.name,
    message: `There is a lab ${plan.name} already, and it is no seat of this class.`,
    fix: `Give this class another name, or use the other's NAME.class.json. Or run \`labwright destroy --name ${plan.name}\`.`,
  });
}

export async function requireDeployment(lab: LabFile, context: Context): Promise<Deployment> {
  const deployment = await deploymentFor(lab, context);
  if (deployment) return deployment;
  throw notUp(lab.plan.name, `The lab ${lab.plan.name} is not up.`);
}

export function requireCluster({ plan, installation }: Deployment): NonNullable<Deployment["installation"]> {
  if (installation) return installation;
  if (plan.cluster.byHand) throw notBuiltByHand(plan.name);
  if (plan.cluster.version !== undefined) throw notUp(plan.name, `The cluster of ${plan.name} is not installed yet.`);
  const message = `The lab ${plan.name} has prepared nodes and no cluster.`;
  const fix = "Set `cluster: rke` in the lab file, and run `labwright up`.";
  throw new LabError({ category: "input", code: "lab.no-cluster", subject: plan.name, message, fix });
}

export function urlsOfDeployment({ plan, installation, addons }: Deployment): Urls {
  const running = installation ?? addons;
  return running ? urlsOf(plan, running.endpoints) : {};
}

export function addonAccessOf({ plan, setup, registration }: Deployment): AddonAccess | undefined {
  return plan.addons && { seed: setup?.seed, registration: registration?.registration };
}

export function deploymentOf(lab: string, exported: unknown): Deployment | undefined {
  const resources = resourcesOf(exported);
  const isOurs = ({ urn, type, outputs }: StoredResource): boolean =>
    type.startsWith("labwright:")
      ? (outputs?.plan?.name ?? outputs?.mark?.lab) === lab
      : Object.values(COMPONENTS).some((parent) => urn.includes(`${parent}$${type}::`)) &&
        urn.split("::").at(-1)?.split("/")[0] === lab;
  const all = <Kind extends ResourceKind>(kind: Kind): State<Kind>[] =>
    resources.flatMap((found) => (found.type === TYPES[kind] && isOurs(found) ? [found.outputs as State<Kind>] : []));

  const [scope] = all("scope");
  const [setup] = all("nodeSetup");
  const plan = (scope ?? all("keys")[0] ?? setup)?.plan;
  if (!plan) return undefined;
  const site = all("site")[0]?.site;
  const rkeState = resources.find((found) => found.type === RKE.cluster && isOurs(found))?.outputs?.rkeState;
  const installation =
    all("installation")[0] ?? (setup && rkeState ? installedUpstream(setup, site, rkeState) : undefined);
  const booted = all("machine").map(({ machine }) => machine);
  const prepared = (machine: Machine): Machine =>
    (setup?.prepared ?? installation?.pinned)?.find(
      ({ name, instanceId }) => name === machine.name && instanceId === machine.instanceId,
    ) ?? machine;
  return {
    plan,
    scope,
    machines: scope ? booted.map(prepared) : (setup?.prepared ?? []),
    site,
    setup,
    identity: (all("identity")[0] ?? all("media")[0] ?? installation)?.identity,
    installation: installation && { ...installation, machines: installation.pinned ?? installation.machines },
    gates: all("gates")[0],
    addons: all("addons")[0],
    registration: all("registration")[0],
    foreign: resources.filter((found) => !isOurs(found)).map(({ urn }) => urn),
  };
}

/** What @pulumi/rke has left, as one of our installs would have. */
function installedUpstream(
  { plan, prepared: machines }: State<"nodeSetup">,
  site: Site | undefined,
  state: string,
): Deployment["installation"] {
  const endpoints = site?.endpoints ?? (plan.target.endpoints as Endpoints | undefined) ?? {};
  const kubeconfig = kubeconfigOf(parseRkeState(state), { plan, endpoints });
  return { plan, machines, endpoints, identity: state, state, kubeconfig };
}

export function notUp(lab: string, message: string): LabError {
  return new LabError({
    category: "infrastructure",
    code: "lab.not-up",
    subject: lab,
    message,
    fix: "Run `labwright up`.",
  });
}

function notBuiltByHand(lab: string): LabError {
  return new LabError({
    ...notUp(
      lab,
      `The cluster of ${lab} is installed by hand, and no state of a finished install is beside the lab file.`,
    ).fields,
    fix: "Run `rke up` in that folder, or copy cluster.rkestate there. `labwright doctor` needs neither.",
  });
}
