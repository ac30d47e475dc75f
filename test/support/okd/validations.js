// The Assisted Service's checks of a host and of the cluster, by category, under upstream's IDs.

const MINIMUM = { cpus: 4, memoryGiB: 16, diskGB: 100 };

function check(id, passes, success, failure) {
  return { id, status: passes ? "success" : "failure", message: passes ? success : failure };
}

export function failuresIn(validations) {
  return Object.values(validations)
    .flat()
    .filter(({ status }) => status === "failure");
}

/** `facts` holds `hasDiskUuid`, `hasWildcardDns`, `reachesMajority` and `isInMachineNetwork`. */
export function hostValidations({ vm, host, iso }, facts) {
  const { cpus, memoryGiB, diskGB } = MINIMUM;
  const probe = `validateNoWildcardDNS.${iso.domain}`;
  return {
    hardware: [
      check("has-inventory", true, "Valid inventory exists for the host"),
      check(
        "has-min-valid-disks",
        vm.diskGiB * 2 ** 30 >= diskGB * 1e9,
        "Sufficient disk capacity",
        "No eligible disks were found",
      ),
      check(
        "has-cpu-cores-for-role",
        vm.cpus >= cpus,
        "Sufficient CPU cores for role master",
        `Require at least ${cpus} CPU cores for master role, found only ${vm.cpus}`,
      ),
      check(
        "has-memory-for-role",
        vm.memoryMiB >= memoryGiB * 1024,
        "Sufficient RAM for role master",
        `Require at least ${memoryGiB}.00 GiB RAM for role master, found only ${(vm.memoryMiB / 1024).toFixed(2)} GiB`,
      ),
      check(
        "hostname-valid",
        host.name !== "localhost",
        `Hostname ${host.name} is allowed`,
        "The host name localhost is forbidden",
      ),
      check(
        "vsphere-disk-uuid-enabled",
        facts.hasDiskUuid,
        "VSphere disk.EnableUUID is enabled for this virtual machine",
        "VSphere disk.EnableUUID isn't enabled for this virtual machine, it's necessary for disks to be mounted properly",
      ),
    ],
    network: [
      check("connected", true, "Host is connected"),
      check(
        "belongs-to-machine-cidr",
        facts.isInMachineNetwork,
        "Host belongs to all machine network CIDRs",
        "Host does not belong to machine network CIDRs",
      ),
      check(
        "belongs-to-majority-group",
        facts.reachesMajority,
        "Host has connectivity to the majority of hosts in the cluster",
        "No connectivity to the majority of hosts in the cluster",
      ),
      check(
        "has-default-route",
        host.gateway,
        "Host has been configured with at least one default route.",
        "Host has not yet been configured with a default route.",
      ),
      check(
        "dns-wildcard-not-configured",
        !facts.hasWildcardDns,
        "DNS wildcard check was successful",
        `DNS wildcard configuration was detected for domain *.${iso.domain}: ${probe} must not resolve`,
      ),
    ],
    operators: [check("odf-requirements-satisfied", true, "odf is disabled")],
  };
}

export function clusterValidations({ expected, registered, ready }) {
  return {
    configuration: [check("pull-secret-set", true, "The pull secret is set.")],
    "hosts-data": [
      check(
        "all-hosts-are-ready-to-install",
        ready === registered,
        "All hosts in the cluster are ready to install.",
        "The cluster has hosts that are not ready to install.",
      ),
      check(
        "sufficient-masters-count",
        registered === expected,
        "The cluster has the exact amount of dedicated control plane nodes.",
        `The cluster must have exactly ${expected} dedicated control plane nodes.`,
      ),
    ],
    network: [
      check("api-vips-defined", true, "API virtual IPs are defined."),
      check("ingress-vips-defined", true, "Ingress virtual IPs are defined."),
    ],
  };
}
