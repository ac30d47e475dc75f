// A plan of someone's cluster as their own file describes it, for looking at and not for installing.
import { lookup } from "node:dns/promises";
import { dirname, resolve } from "node:path";
import { cloneDeepWith, omit, toMerged } from "es-toolkit";
import { LabError, messageOf } from "../contracts/error.js";
import { type Context, warn } from "../contracts/events.js";
import type { Machine } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import { sketchPlan } from "../lab/load.js";
import { invalid } from "../spec/findings.js";
import { isAddress } from "../spec/ipv4.js";
import { formatPath } from "../spec/paths.js";
import { isSecretReference } from "../spec/secrets.js";
import { importLab, loadImporters } from "./index.js";

export interface ForeignLab {
  plan: Plan;
  /** Puts in the keys that the file holds itself. */
  withKeys(machines: Machine[]): Machine[];
}

export async function planForeignFile(file: string, context: Context): Promise<ForeignLab> {
  const { lab, asWritten, secrets, warnings, doubts } = importLab({ file, lenient: true }, await loadImporters());
  for (const warning of [...doubts, ...warnings.filter((text) => text.includes("sample address"))])
    warn(context, warning);
  const nodes = await Promise.all(
    lab.nodes.map(async ({ address, internalAddress, ...node }) => ({
      ...node,
      address: await addressOf(address, file),
      ...(internalAddress && { internalAddress: await addressOf(internalAddress, file) }),
    })),
  );
  const withValues = cloneDeepWith({ ...lab, nodes }, (value) =>
    isSecretReference(value) && "env" in value && secrets.has(value.env)
      ? { value: secrets.get(value.env) }
      : undefined,
  );
  const { plan: planned, mistakes } = sketchPlan(withValues, resolve(dirname(file)));
  // These settings go to no installer, and may be right for the version that runs. The rest says where to log in.
  const fatal = mistakes.filter(
    ({ path }) => !/^(cluster\.settings|nodes\[\d+\]\.(labels|taints))/.test(formatPath(path)),
  );
  const problems = fatal.map(({ path, message, fix }) => ({ path: formatPath(path), message, fix }));
  if (problems.length > 0) throw invalid(file, problems);
  const { release, images, keys = {}, bastionKey } = asWritten ?? {};
  const version = release && /\d+\.\d+\.\d+/.exec(release)?.[0];
  const cluster = { ...(version && { version, release }), ...(images ? { settings: { system_images: images } } : {}) };
  return {
    // Nobody has chosen a version of Docker.
    plan: toMerged(omit(planned, ["docker"]), { cluster }),
    withKeys: (machines) =>
      machines.map((machine) => {
        const [own, { login, bastion }] = [keys[machine.name], machine];
        return {
          ...machine,
          ...(own && { login: { ...login, privateKey: { value: own } } }),
          ...(bastion && bastionKey && { bastion: { ...bastion, privateKey: { value: bastionKey } } }),
        };
      }),
  };
}

async function addressOf(host: string, file: string): Promise<string> {
  if (isAddress(host)) return host;
  try {
    return (await lookup(host, 4)).address;
  } catch (cause) {
    const message = `The node ${host} of ${file} has no IPv4 address that this machine can find: ${messageOf(cause)}`;
    const fix = "Correct the name, or write the address in its place.";
    throw new LabError(
      { category: "infrastructure", code: "import.unresolved", subject: host, message, fix },
      { cause },
    );
  }
}
