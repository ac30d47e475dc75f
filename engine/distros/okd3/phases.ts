import type { Settings } from "../../contracts/description.js";

export interface Phase {
  /** Upstream's name for it. */
  title: string;
  /** Under `playbooks/`. It also names the phase in the stored progress. */
  playbook: string;
  /** It counts as done only once these pass. */
  gates?: string[];
  /** The variable that turns it off. */
  switch?: string;
}

/** prerequisites.yml, and then deploy_cluster.yml by the playbooks that upstream names for restarting its parts. */
const PHASES: Phase[] = [
  { title: "Prerequisites", playbook: "prerequisites.yml" },
  { title: "Health Check", playbook: "openshift-checks/pre-install.yml" },
  { title: "Node Bootstrap Preparation", playbook: "openshift-node/bootstrap.yml" },
  // etcd is a static pod, and the first kubelet starts only in the next phase.
  { title: "etcd Install", playbook: "openshift-etcd/config.yml" },
  { title: "Master Install", playbook: "openshift-master/config.yml", gates: ["etcd.members", "api.ready"] },
  { title: "Master Additional Install", playbook: "openshift-master/additional_config.yml" },
  { title: "Node Join", playbook: "openshift-node/join.yml", gates: ["nodes.ready"] },
  { title: "Hosted Install", playbook: "openshift-hosted/config.yml", gates: ["ingress.response"] },
  {
    title: "Cluster Monitoring Operator",
    playbook: "openshift-monitoring/config.yml",
    switch: "openshift_cluster_monitoring_operator_install",
  },
  {
    title: "Web Console Install",
    playbook: "openshift-web-console/config.yml",
    switch: "openshift_web_console_install",
  },
  { title: "Console Install", playbook: "openshift-console/config.yml", switch: "openshift_console_install" },
  { title: "Metrics Install", playbook: "openshift-metrics/config.yml", switch: "openshift_metrics_install_metrics" },
  { title: "Logging Install", playbook: "openshift-logging/config.yml", switch: "openshift_logging_install_logging" },
  {
    title: "Service Catalog Install",
    playbook: "openshift-service-catalog/config.yml",
    switch: "openshift_enable_service_catalog",
  },
];
const OFF_UNLESS_SET = ["openshift_metrics_install_metrics", "openshift_logging_install_logging"];

export const SCALE_UP: Phase = {
  title: "Node Scale-up",
  playbook: "openshift-node/scaleup.yml",
  gates: ["nodes.ready"],
};
export const UNINSTALL: Phase = { title: "Uninstall", playbook: "adhoc/uninstall.yml" };

export function phasesFor(variables: Settings): Phase[] {
  return PHASES.filter((phase) => !phase.switch || isOn(variables, phase.switch));
}

/** As Ansible's `bool` reads it. */
export function isOn(variables: Settings, name: string): boolean {
  return /^(true|yes|on|1)$/i.test(
    JSON.stringify(variables[name] ?? !OFF_UNLESS_SET.includes(name)).replaceAll('"', ""),
  );
}
