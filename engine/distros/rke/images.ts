import { execa } from "execa";
import type { Context } from "../../contracts/events.js";
import type { Plan } from "../../contracts/plan.js";
import { ensureProgram } from "../../workstation/programs.js";
import { pluginOf } from "./ports.js";

// Snapshot containers use this tag whatever the version, and rke's list leaves it out for older ones.
const SNAPSHOT_IMAGE = "rancher/rke-tools:v0.1.114";

/** rke's list for the version, which covers every network and DNS plugin, and the images that the settings name. */
export async function images(plan: Plan, context: Context): Promise<string[]> {
  const list = ["--quiet", "config", "--system-images", "--version", String(plan.cluster.release)];
  const { stdout } = await execa(await ensureProgram("rke", context), list, { lines: true });
  const named = Object.values((plan.cluster.settings.system_images as Record<string, string> | undefined) ?? {});
  // rke puts the default registry before its own images, and leaves the user's as written.
  const registry = plan.registry ? `${plan.registry.url}/` : "";
  const own = [...stdout.filter((line) => /^\S+:\S+$/.test(line)), SNAPSHOT_IMAGE].map((image) => registry + image);
  return [...own, ...named];
}

/** Those that a cluster with the plan's plugins pulls. */
export async function usedImages(plan: Plan, context: Context): Promise<string[]> {
  const plugin = pluginOf(plan.cluster.settings);
  const ofPlugins = {
    "^noiro/": ["aci"],
    "^weaveworks/": ["weave"],
    calico: ["canal", "calico"],
    "flannel-flannel": ["canal", "flannel"],
    "flannel-cni": ["flannel"],
  };
  const unused = Object.entries(ofPlugins).flatMap(([pattern, users]) => (users.includes(plugin) ? [] : pattern));
  const pattern = new RegExp([...unused, "k8s-dns-", "calico-ctl", "flexvol", "defaultbackend"].join("|"));
  return (await images(plan, context)).filter((image) => !pattern.test(image));
}
