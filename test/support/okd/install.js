// Takes the hosts of one ISO through the agent installer's steps, in upstream's order.
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { AssistedRecords } from "./assisted.js";
import { Cluster } from "./cluster.js";
import { writeDisk } from "./disk.js";
import { until } from "./until.js";
import { hostValidations } from "./validations.js";

const STEP_MS = 700;
const PUBLISH = "cd /var/lib/assisted-service && cat >next && mv next clusters.json";

export class Install {
  /** In the order of agent-config.yaml. */
  machines = [];
  #records;
  #isHeld;
  #stopping = new AbortController();

  constructor(iso, isHeld) {
    this.iso = iso;
    this.cluster = new Cluster(this);
    this.#isHeld = isHeld;
    this.#records = new AssistedRecords(iso);
    this.finished = this.#run();
    // The product would only see an install that hangs.
    this.finished.catch((error) => this.#stopping.signal.aborted || console.error("The OKD rig failed:", error));
  }

  add(machine) {
    this.machines = [...this.machines, machine].sort((one, other) => one.host.index - other.host.index);
  }

  drop(machine) {
    this.machines = this.machines.filter((other) => other !== machine);
  }

  async stop() {
    this.#stopping.abort();
    await this.finished.catch(() => {});
  }

  get #rendezvous() {
    return this.machines.find(({ host }) => host.isRendezvous);
  }

  async #run() {
    await this.#until("the rendezvous host", () => this.#rendezvous?.running, Infinity);
    await this.#step();
    this.#records.setCluster("insufficient");
    await this.#until("valid hosts", () => this.#validate(), Infinity);
    const nodes = this.machines.filter((machine) => this.#records.has(machine));
    const [rendezvous, others] = [this.#rendezvous, nodes.filter(({ host }) => !host.isRendezvous)];
    await this.#writeDisks(nodes);
    await this.#stage([rendezvous], "Waiting for control plane");
    await this.#whileHeld("bootstrap");

    await this.#stage(others, "Rebooting");
    await this.#bootWrongDeviceIfHeld(nodes[1]);
    await this.#join(others);
    await this.#stage([rendezvous], "Waiting for bootkube");
    await this.#do("the operators to start", () => this.cluster.startOperators());
    await this.#stage(others, "Done");
    await this.#stage([rendezvous], "Waiting for controller");
    await this.#stage([rendezvous], "Rebooting");

    await this.#join([rendezvous]);
    await this.#do("the cluster to settle", () => this.cluster.settle());
    await this.#whileHeld("operators");
    await this.#do("the final status", () => this.cluster.reportHealthy());
  }

  async #validate() {
    const hosts = this.machines.filter(({ running, host }) => running && host.address);
    const known = hosts.filter((machine) => this.#records.has(machine));
    const complete = known.length === this.iso.installConfig.controlPlane.replicas;
    const verdicts = [];
    for (const machine of hosts) {
      if (!known.includes(machine)) this.#records.setHost(machine, "discovering");
      else verdicts.push(this.#records.setValidations(machine, await this.#validationsOf(machine, complete)));
    }
    await this.#step();
    return complete && verdicts.every(Boolean);
  }

  async #validationsOf(machine, reachesMajority) {
    const { host, vm } = machine;
    const lookUp = await machine.exec(["timeout", "2", "getent", "hosts", `validateNoWildcardDNS.${this.iso.domain}.`]);
    const diskUuid = vm.diskUuid || /^true$/i.test(vm.options["disk.EnableUUID"]);
    const contains = ({ cidr }) => ipaddr.parse(host.address).match(ipaddr.parseCIDR(cidr));
    return hostValidations(machine, {
      reachesMajority,
      hasDiskUuid: diskUuid && !(host.index === 1 && this.#isHeld("validation")),
      hasWildcardDns: lookUp.exitCode === 0,
      isInMachineNetwork: this.iso.installConfig.networking.machineNetwork.some(contains),
    });
  }

  async #writeDisks(nodes) {
    for (const [clusterStatus, hostStatus] of [
      ["ready", "known"],
      ["preparing-for-installation", "preparing-for-installation"],
      ["preparing-for-installation", "preparing-successful"],
      ["installing", "installing"],
    ]) {
      this.#records.setCluster(clusterStatus);
      for (const node of nodes) this.#records.setHost(node, hostStatus);
      await this.#step();
    }
    for (const stage of ["Starting installation", "Installing", "Writing image to disk"])
      await this.#stage(nodes, stage);
    await Promise.all(nodes.map((node) => this.#do("a disk", () => writeDisk(node, nodes))));
  }

  async #bootWrongDeviceIfHeld(node) {
    if (!this.#isHeld("host-error")) return;
    this.#records.setCluster("installing-pending-user-action");
    this.#records.setHost(node, "installing-pending-user-action");
    await this.#whileHeld("host-error");
    this.#records.setCluster("installing");
    await this.#stage([node], "Rebooting");
  }

  async #join(nodes) {
    await Promise.all(nodes.map((node) => this.#do("a reboot", () => node.rebootFromDisk())));
    await this.#stage(nodes, "Configuring");
    await this.#do("the nodes to join", () => this.cluster.admit(nodes));
    await this.#stage(nodes, "Joined");
  }

  async #stage(nodes, stage) {
    for (const node of nodes) this.#records.setStage(node, stage);
    await this.#step();
  }

  /** Shows the records to watchers, for long enough to be seen. */
  async #step() {
    const input = JSON.stringify(this.#records.clusters());
    // The host may be off, or be past serving them.
    if (!this.#rendezvous?.installed) await this.#rendezvous?.run(PUBLISH, [], { input }).catch(() => {});
    await sleep(STEP_MS, undefined, { signal: this.#stopping.signal });
  }

  async #whileHeld(stage) {
    while (this.#isHeld(stage)) await this.#step();
  }

  /** Repeats the work until it does not throw, so that an install outlasts a power cut. */
  #do(what, work) {
    return this.#until(what, () => work().then(() => true));
  }

  #until(what, attempt, seconds = 300) {
    return until(what, attempt, { seconds, signal: this.#stopping.signal });
  }
}
