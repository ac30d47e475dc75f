import { execa } from "execa";
import { refusal } from "../../engine/contracts/error.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Machine } from "../../engine/contracts/host.js";
import type { Plan } from "../../engine/contracts/plan.js";
import type { Endpoints, Site } from "../../engine/contracts/target.js";
import { kubeconfigOf } from "../../engine/distros/rke/kubeconfig.js";
import { parseRkeState } from "../../engine/distros/rke/state.js";
import { keepingPins } from "../../engine/lab/host-key-pins.js";
import { notUp, type InstalledLab, type Lab } from "../../engine/lab/lab.js";
import type { LabFile } from "../../engine/lab/load.js";
import { ensureProgram } from "../../engine/workstation/programs.js";
import type { State } from "../resource-shapes.js";
import { TYPES, type ResourceKind } from "../resource-types.js";
import { unwrapSecrets } from "../secret-values.js";
import { COMPONENTS, RKE } from "../upstream/tokens.js";
import { isPrivateProject } from "./file-backend.js";
import { folderToReadFrom, locateStack, repairProject, type StackLocation } from "./location.js";
import { followMovedProject, refuseTeammates, requireOwner } from "./owner.js";
import { pulumiFailure } from "./pulumi-failure.js";
import { repairState } from "./pulumi-files.js";

interface StoredResource {
  urn: string;
  type: string;
  custom: boolean;
  outputs?: { plan?: Plan; mark?: { lab: string }; rkeState?: string };
}

export async function readDeployment(
  lab: string,
  context: Context,
  location = locateStack(lab),
): Promise<Lab | undefined> {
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
  repairProject(location);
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
export async function deploymentFor({ file, plan }: LabFile, context: Context): Promise<Lab | undefined> {
  followMovedProject(plan.name, file);
  const deployment = await readDeployment(plan.name, context);
  if (deployment) requireOwner(plan.name, file);
  if (deployment && !plan.terms) refuseTeammates(plan.name, deployment.scope?.mark.owner);
  if (!deployment || !plan.terms?.class || deployment.plan.terms?.class === plan.terms.class) return deployment;
  throw refusal(
    "lab.other-class",
    `There is a lab ${plan.name} already, and it is no seat of this class.`,
    `Give this class another name, or use the other's NAME.class.json. Or run \`labwright destroy --name ${plan.name}\`.`,
    plan.name,
  );
}

export async function requireDeployment(lab: LabFile, context: Context): Promise<Lab> {
  const deployment = await deploymentFor(lab, context);
  if (deployment) return deployment;
  throw notUp(lab.plan.name, `The lab ${lab.plan.name} is not up.`);
}

export function deploymentOf(lab: string, exported: unknown): Lab | undefined {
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
  const [[gates], [addons], [registration]] = [all("gates"), all("addons"), all("registration")];
  return {
    plan,
    machines: scope ? booted.map(prepared) : (setup?.prepared ?? []),
    endpoints: installation?.endpoints ?? site?.endpoints ?? {},
    scope,
    site,
    awaitsBaseline: !setup && !plan.media,
    baseline: setup && { ...setup, machines: keepingPins(setup.machines, setup.prepared) },
    identity: (all("identity")[0] ?? all("media")[0] ?? installation)?.identity,
    kubeconfig: installation?.kubeconfig,
    installation: installation && { ...installation, machines: installation.pinned ?? installation.machines },
    addons: { seed: setup?.seed, registration: registration?.registration },
    withAddons: addons,
    checks: [gates, addons, registration].flatMap((proven) => proven?.results ?? []),
    foreign: resources.filter((found) => !isOurs(found)).map(({ urn }) => urn),
  };
}

/** What @pulumi/rke has left, as one of our installs would have. */
function installedUpstream(
  { plan, prepared: machines }: State<"nodeSetup">,
  site: Site | undefined,
  state: string,
): InstalledLab & { pinned?: undefined } {
  const endpoints = site?.endpoints ?? (plan.target.endpoints as Endpoints | undefined) ?? {};
  const kubeconfig = kubeconfigOf(parseRkeState(state), { plan, endpoints });
  return { plan, machines, endpoints, identity: state, state, kubeconfig };
}
