// The flags that cluster.settings hands to Kubernetes' own programs. They win over rke's settings of the same meaning.
import { isPlainObject } from "es-toolkit/predicate";
import type { Path, Settings } from "../../contracts/description.js";
import type { Component, Flag } from "../../plan/kubernetes-flags.js";
import { valueAt } from "../../spec/paths.js";

const SERVICES: Record<string, Component> = {
  "kube-api": "kube-apiserver",
  "kube-controller": "kube-controller-manager",
  scheduler: "kube-scheduler",
  kubelet: "kubelet",
  kubeproxy: "kube-proxy",
};

export function flagsIn(settings: Settings): Flag[] {
  return Object.entries(SERVICES).flatMap(([service, component]) =>
    ["extra_args", "extra_args_array"].flatMap((list) => {
      const parent: Path = ["services", service, list];
      const flags = valueAt(settings, parent);
      return Object.entries(isPlainObject(flags) ? flags : {}).map(([name, value]) => ({
        component,
        name,
        value: [value].flat().join(),
        path: [...parent, name],
      }));
    }),
  );
}

/** The flags that set a range, the one that decides first. */
export function rangeFlagsIn(settings: Settings): Record<"pods" | "services", Flag[]> {
  const flags = flagsIn(settings).filter(({ value }) => value !== "");
  return {
    pods: flags.filter(({ name }) => name === "cluster-cidr"),
    services: flags.filter(({ name }) => name === "service-cluster-ip-range"),
  };
}
