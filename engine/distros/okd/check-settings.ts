import { isPlainObject } from "es-toolkit/predicate";
import type { Finding, Settings } from "../../contracts/description.js";
import { valueAt } from "../../spec/paths.js";
import { offerChoices } from "../../spec/suggest.js";

/** For each of the installer's two files, the fields that follow from the lab file, and the key to use instead. */
const PLANNED: Record<string, Record<string, string>> = {
  installConfig: {
    baseDomain: "network.domain",
    metadata: "name",
    pullSecret: "cluster.pullSecret",
    controlPlane: "nodes",
    compute: "nodes",
    proxy: "proxy",
    "networking.machineNetwork": "network.subnet",
    "networking.clusterNetwork": "network.pods",
    "networking.serviceNetwork": "network.services",
  },
  agentConfig: { metadata: "name", rendezvousIP: "nodes", hosts: "nodes", additionalNTPSources: "network.ntp" },
};
const PLATFORMS = ["baremetal", "vsphere"];

export function checkSettings(settings: Settings): Finding[] {
  return Object.entries(settings).flatMap(([file, fields]): Finding[] => {
    const planned = Object.hasOwn(PLANNED, file) && PLANNED[file];
    if (!planned)
      return [
        { path: [file], message: "The installer has no such file.", fix: offerChoices(file, Object.keys(PLANNED)) },
      ];
    if (!isPlainObject(fields))
      return [{ path: [file], message: "This is not a map.", fix: "Write the file's fields below it." }];
    const taken = Object.entries(planned).flatMap(([field, key]): Finding[] => {
      const path = [file, ...field.split(".")];
      const finding = { path, message: "The lab file decides this field.", fix: `Remove it, and set ${key}.` };
      return valueAt(settings, path) === undefined ? [] : [finding];
    });
    const platforms = Object.keys((fields.platform as object | undefined) ?? {}).filter(
      (name) => !PLATFORMS.includes(name),
    );
    const message = "This platform needs a load balancer, which a lab does not have.";
    return [
      ...taken,
      ...platforms.map((name) => ({ path: [file, "platform", name], message, fix: "Use baremetal or vsphere." })),
    ];
  });
}
