// A lab file as the pattern of many labs, which differ in their names and addresses.
import { isPlainObject } from "es-toolkit";
import { describeTarget } from "../catalogue.js";
import type { Settings } from "../contracts/description.js";
import { LabError, refusal } from "../contracts/error.js";
import { namesOf, type CopyLabels, type Plan } from "../contracts/plan.js";
import { poolIn, type AddressPool } from "../plan/addresses.js";
import { valueAt } from "../spec/paths.js";
import { readLabFile, type LabFile } from "./load.js";
import { isPlanFile } from "./plan-file.js";

export interface Pattern extends LabFile {
  pool: AddressPool;
  /** Throws if two copies that are up at once would get in each other's way. */
  refuseShared(): void;
  /** `addresses` are in the order of the nodes. A copy that is no seat gets only the services that the file asks for. */
  copy(name: string, addresses: string[], terms: CopyLabels): Plan;
  /** The plan of the lab file after that edit. */
  derive(edit: (settings: Settings) => Settings): Plan;
}

const SHARED = [
  ["target", "ports"],
  ["target", "endpoints"],
  ["services", "loadBalancer", "addresses"],
  ["rancher", "hostname"],
  ["rancher", "password"],
];

export function readPattern(file: string): Pattern {
  const unfit = (problem: string, fix: string): LabError =>
    refusal("lab.no-pattern", `${file} cannot serve for many labs: ${problem}.`, fix, file);
  if (isPlanFile(file)) throw unfit("it is of a seat or of a run already", "Name the lab file with -f FILE.");
  let written: Settings = {};
  const planWith = readLabFile(file);
  const { plan, lock } = planWith((settings) => (written = settings));
  if (describeTarget(plan)?.network.kind === "given" || !plan.network.subnet)
    throw unfit(`the ${plan.target.kind} target makes no machines`, "Use the vsphere or the local target.");
  if (describeTarget(plan)?.network.kind === "found")
    throw unfit(`the ${plan.target.kind} target is for one person's labs`, "Use the vsphere or the local target.");
  if (plan.upstream) throw unfit("seats and runs need Labwright's own providers", "Remove upstream.");
  const pinned = plan.nodes.find(({ name, mac }) => mac ?? !(name in (lock.addresses?.nodes ?? {})));
  if (pinned)
    throw unfit(
      `${pinned.name} has ${pinned.mac ? "a mac" : "an address"} of its own`,
      "Remove it. Each lab is dealt static addresses, from network.firstAddress on.",
    );

  return {
    file,
    plan,
    lock,
    pool: poolIn(plan.network.subnet, plan.network, lock.addresses?.asked.firstAddress || undefined),
    refuseShared() {
      if (namesOf(plan)?.vips)
        throw unfit(
          "all would have the same floating addresses",
          `Write a lab file for each cluster of ${plan.cluster.kind}.`,
        );
      const shared = SHARED.find((path) => valueAt(written, path) !== undefined)?.join(".");
      if (shared) throw unfit(`all would have the same ${shared}`, `Remove ${shared}, and each gets its own.`);
    },
    derive: (edit) => planWith(edit).plan,
    copy: (name, addresses, terms) => ({
      ...planWith((settings) => renamed(settings, plan.name, name, addresses), terms.class === undefined).plan,
      terms,
    }),
  };
}

/** A node whose name starts with the lab's follows it. */
function renamed(settings: Settings, from: string, name: string, addresses: string[]): Settings {
  const follow = (node: unknown): unknown =>
    typeof node === "string" && node.startsWith(`${from}-`) ? name + node.slice(from.length) : node;
  const nodes = addresses.map((address, index) => {
    const node = ((Array.isArray(settings.nodes) && settings.nodes[index]) || {}) as Settings;
    return { ...node, ...("name" in node && { name: follow(node.name) }), address };
  });
  const { rancher } = settings;
  const runsOn = isPlainObject(rancher) &&
    "runsOn" in rancher && { rancher: { ...rancher, runsOn: follow(rancher.runsOn) } };
  const steps = ["files", "provision"].flatMap((key) => {
    const list = settings[key] as { nodes?: unknown[] }[] | undefined;
    return list ? [[key, list.map((step) => ({ ...step, nodes: step.nodes?.map(follow) }))] as const] : [];
  });
  return { ...settings, name, nodes, ...runsOn, ...Object.fromEntries(steps) };
}
