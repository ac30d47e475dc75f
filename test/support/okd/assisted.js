// What the Assisted Service knows, in the form of its REST API.
import { randomUUID } from "node:crypto";
import { clusterValidations, failuresIn } from "./validations.js";

const API = "/api/assisted-install/v2";
const CLUSTER_STATES = {
  insufficient: ["Cluster is not ready for install", 0],
  ready: ["Cluster ready to be installed", 0],
  "preparing-for-installation": ["Preparing cluster for installation", 0],
  installing: ["Installation in progress", 10],
  "installing-pending-user-action": ["Cluster has hosts pending user action", 10],
};
const HOST_STATES = {
  discovering: "Waiting for host to send hardware details",
  known: "Host is ready to be installed",
  "preparing-for-installation": "Host is preparing for installation",
  "preparing-successful": "Host finished successfully to prepare for installation",
  installing: "Installation is in progress",
  "installing-pending-user-action":
    "Expected the host to boot from disk, but it booted the installation image - please reboot and fix boot order to boot from disk Virtual_disk (sda, /dev/sda)",
};
const FIRST_STAGES = ["Starting installation", "Installing", "Writing image to disk"];
const RENDEZVOUS_STAGES = ["Waiting for control plane", "Waiting for bootkube", "Waiting for controller"];
const LAST_STAGES = ["Rebooting", "Configuring", "Joined", "Done"];

const now = () => new Date().toISOString();

export class AssistedRecords {
  #iso;
  #id = randomUUID();
  #infraEnvId = randomUUID();
  #state;
  #hosts = new Map();

  constructor(iso) {
    this.#iso = iso;
  }

  /** The first call registers the cluster. */
  setCluster(status) {
    if (status !== this.#state?.status) this.#state = { status, status_updated_at: now() };
  }

  has(machine) {
    return this.#hosts.has(machine.host.index);
  }

  /** The first call registers the host. */
  setHost({ host }, status, info = HOST_STATES[status]) {
    const id = randomUUID();
    const record = this.#hosts.get(host.index) ?? {
      kind: "Host",
      id,
      href: `${API}/infra-envs/${this.#infraEnvId}/hosts/${id}`,
      cluster_id: this.#id,
      infra_env_id: this.#infraEnvId,
      requested_hostname: host.name,
      role: "master",
      bootstrap: host.isRendezvous,
      progress: {},
      progress_stages: [...FIRST_STAGES, ...(host.isRendezvous ? RENDEZVOUS_STAGES : []), ...LAST_STAGES],
    };
    if (record.status !== status) record.status_updated_at = now();
    this.#hosts.set(host.index, Object.assign(record, { status, status_info: info }));
    return record;
  }

  /** Returns whether the host is ready to be installed. */
  setValidations(machine, validations) {
    const failures = failuresIn(validations).map(({ message }) => message);
    const info = `Host cannot be installed due to following failing validation(s): ${failures.sort().join(" ; ")}`;
    const record = failures.length > 0 ? this.setHost(machine, "insufficient", info) : this.setHost(machine, "known");
    record.validations_info = JSON.stringify(validations);
    return failures.length === 0;
  }

  setStage(machine, stage) {
    const record = this.setHost(machine, stage === "Done" ? "installed" : "installing-in-progress", stage);
    const share = (record.progress_stages.indexOf(stage) + 1) / record.progress_stages.length;
    record.progress = {
      current_stage: stage,
      installation_percentage: Math.floor(share * 100),
      stage_started_at: now(),
      stage_updated_at: now(),
    };
  }

  /** The reply to GET /v2/clusters?with_hosts=true. */
  clusters() {
    if (!this.#state) return [];
    const { installConfig, version, releaseImage, vips } = this.#iso;
    const hosts = [...this.#hosts.values()];
    const counts = {
      expected: installConfig.controlPlane.replicas,
      registered: hosts.length,
      ready: hosts.filter(({ status }) => !["discovering", "insufficient"].includes(status)).length,
    };
    const [info, prepared] = CLUSTER_STATES[this.#state.status];
    const installing = hosts.reduce(
      (sum, host) => sum + (host.progress.installation_percentage ?? 0) / hosts.length,
      0,
    );
    const progress = {
      preparing_for_installation_stage_percentage: 100,
      installing_stage_percentage: Math.floor(installing),
      total_percentage: prepared + Math.floor(installing * 0.7),
    };
    const cluster = {
      kind: "Cluster",
      id: this.#id,
      href: `${API}/clusters/${this.#id}`,
      name: installConfig.metadata.name,
      base_dns_domain: installConfig.baseDomain,
      openshift_version: version,
      ocp_release_image: releaseImage,
      image_info: {},
      api_vips: [{ ip: vips.api }],
      ingress_vips: [{ ip: vips.ingress }],
      ...this.#state,
      status_info: info,
      validations_info: JSON.stringify(clusterValidations(counts)),
      progress: prepared ? progress : {},
      total_host_count: hosts.length,
      enabled_host_count: hosts.length,
      hosts,
    };
    return [cluster];
  }
}
