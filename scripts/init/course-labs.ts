// The 37 labs of the Certified Rancher Operator course, each with the state that a student needs before it.

export interface CourseLab {
  topic: string;
  /** A file of stacks/labs/course. */
  state: string;
  /** Of every node. */
  memory?: string;
  /** An older one, which the lab upgrades. */
  rancher?: string;
  /** A `.manifest.yaml` of that folder. */
  manifest?: string;
  /** Where it runs on one person's machine. */
  on: "local" | "desktop";
}

export const RANCHER_MEMORY = "8GiB";
const MONITORING = { memory: "12GiB" };
const OLDER = { rancher: "2.10" };

const local = (topic: string, state: string, more = {}): CourseLab => ({ topic, state, on: "local", ...more });
// Rancher's container would change the kernel of a local lab's workstation.
const onVms = (topic: string, state: string, more = {}): CourseLab => ({
  topic,
  state,
  on: "desktop",
  memory: RANCHER_MEMORY,
  ...more,
});
const downstream = (topic: string, more = {}): CourseLab => onVms(topic, "downstream", more);

export const COURSE_LABS: CourseLab[] = [
  local("Get the rke program", "prepared-1"),
  local("Write a cluster file", "prepared-1"),
  local("Build a first cluster", "prepared-1"),
  local("Upgrade the cluster", "rke-1-old"),
  local("Add nodes", "rke-1-plus-2"),
  onVms("Run Rancher in Docker", "prepared-1"),
  onVms("Back up and restore that Rancher", "rancher-docker", OLDER),
  onVms("Upgrade that Rancher", "rancher-docker", OLDER),
  local("Install Rancher on RKE with Helm", "rke-3", { memory: RANCHER_MEMORY }),
  local("Back up and restore the cluster", "rancher-ha", { memory: RANCHER_MEMORY }),
  local("Upgrade Rancher with Helm", "rancher-ha", { memory: RANCHER_MEMORY, ...OLDER }),
  onVms("Make an RKE template", "rancher-plus-spare"),
  onVms("Make a node template, with your own infrastructure credentials", "rancher-plus-spare"),
  onVms("Make a downstream cluster", "rancher-plus-spare"),
  downstream("Read Rancher's logs"),
  downstream("Find faults of workers"),
  local("Find faults of etcd", "rke-3"),
  local("Find faults of the control plane", "rke-3"),
  local("Find faults of the overlay", "rke-3"),
  downstream("Upgrade the downstream cluster"),
  downstream("Use kubectl and Rancher's command line"),
  downstream("Monitor the cluster", MONITORING),
  downstream("Set up alerts and notifiers", MONITORING),
  downstream("Make projects and namespaces"),
  downstream("Add a restricted user"),
  downstream("Set quotas and limits"),
  downstream("Move a namespace"),
  downstream("Monitor a project", MONITORING),
  downstream("Deploy, upgrade and roll back"),
  downstream("Use a storage class", { manifest: "storage" }),
  downstream("Use ConfigMaps and Secrets"),
  downstream("Add certificates"),
  downstream("Use a private registry", { manifest: "registry" }),
  downstream("Alias a service across namespaces"),
  downstream("Add an Ingress"),
  downstream("Add a catalog"),
  downstream("Install an app from a catalog"),
];
