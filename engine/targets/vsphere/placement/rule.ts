// A DRS rule that keeps a lab's etcd nodes on different hosts, so that one host's failure costs one member.
import { warn } from "../../../contracts/events.js";
import { count } from "../../../contracts/phrases.js";
import { nodesIn, type Plan } from "../../../contracts/plan.js";
import { checkPrivileges } from "../checks/privileges.js";
import { isFault, persist } from "../client/faults.js";
import { list, read } from "../client/properties.js";
import { typed, type Data } from "../client/schema.js";
import { runTask } from "../client/tasks.js";
import { XmlNode, type Ref } from "../client/xml.js";
import { Findings } from "../findings.js";
import type { Placement } from "../inventory/placement.js";
import type { Lab } from "../lab.js";
import { labFolderName } from "../machines/labels.js";
import type { Vm } from "../machines/vm.js";
import { privilegesOf, USES } from "../privileges.js";
import type { Change } from "./change.js";

const CLUSTER = "ClusterComputeResource";

type Hosts = Pick<Placement, "cluster" | "hosts">;

/** Where the lab asks for a rule, an obstacle is a finding. By default it only means that there is none. */
export async function wantsRule(lab: Lab, plan: Plan, { cluster, hosts }: Hosts, findings: Findings): Promise<boolean> {
  const { antiAffinity } = lab.settings;
  const members = membersOf(plan).length;
  if (antiAffinity === false || members < 2) return false;
  const config = cluster.ref.type === CLUSTER ? await read(lab, cluster.ref, ["configurationEx"]) : undefined;
  const obstacle = !config?.flag("configurationEx", "drsConfig", "enabled")
    ? "has no DRS"
    : hosts.length < members && `has ${count(hosts.length, "usable host")}`;
  if (obstacle) {
    const message = `"${cluster.name}" ${obstacle}, so it cannot keep ${members} etcd nodes apart.`;
    if (antiAffinity)
      findings.fail("anti-affinity", "target.antiAffinity", message, "Remove it, or name another cluster.");
    return false;
  }
  const lacking = new Findings();
  await checkPrivileges(lab, privilegesOf(USES.rule), { cluster }, lacking);
  const [failure] = lacking.failures;
  if (failure && antiAffinity) findings.failures.push(failure);
  else if (failure)
    findings.warn(
      `${failure.message} So the etcd nodes may come to share a host. \`antiAffinity: false\` accepts that.`,
    );
  return !failure;
}

/** Undefined if the cluster has the rule that it should have, or none where it should have none. */
export async function ruleChange(lab: Lab, plan: Plan, hosts: Hosts, vms: Vm[]): Promise<Change | undefined> {
  const { cluster } = hosts;
  if (cluster.ref.type !== CLUSTER) return undefined;
  const findings = new Findings();
  const isWanted = await wantsRule(lab, plan, hosts, findings);
  findings.throwIfFailed();
  const rule = ruleIn(lab, await read(lab, cluster.ref, ["configurationEx"]));
  const vm = vms.filter(({ node }) => membersOf(plan).includes(node)).map(({ ref }) => ref);
  if (!isWanted || vm.length < 2)
    return rule && { phrase: "has a DRS rule that it does not need", make: () => removeRule(lab, cluster.ref, rule) };
  const ids = (refs: (Ref | undefined)[]): string =>
    refs
      .map((ref) => ref?.id)
      .sort()
      .join();
  if (rule?.flag("enabled") && ids(rule.all("vm").map((node) => node.ref())) === ids(vm)) return undefined;
  const info = typed("ClusterAntiAffinityRuleSpec", {
    key: rule?.number("key"),
    enabled: true,
    name: nameOf(lab),
    userCreated: true,
    vm,
  });
  return {
    phrase: "has no DRS rule that keeps its etcd nodes apart",
    make: () => changeRules(lab, cluster.ref, { operation: rule ? "edit" : "add", info }),
  };
}

/** From every cluster, since the lab file may name another by now. */
export function removeRules(lab: Lab): Promise<void> {
  return persist(lab.context, async () => {
    for (const cluster of await list(lab, lab.datacenter.hostFolder, { [CLUSTER]: ["configurationEx"] })) {
      const rule = ruleIn(lab, cluster);
      if (rule) await removeRule(lab, cluster.self, rule);
    }
  });
}

async function removeRule(lab: Lab, cluster: Ref, rule: XmlNode): Promise<void> {
  const removeKey = new XmlNode("removeKey", { kind: "xsd:int", value: rule.text("key") });
  await changeRules(lab, cluster, { operation: "remove", removeKey }).catch((error: unknown) => {
    if (!isFault(error, "NoPermission")) throw error;
    warn(lab.context, `The DRS rule ${nameOf(lab)} stays. ${error.message}`);
  });
}

async function changeRules(lab: Lab, cluster: Ref, change: Data<"ClusterRuleSpec">): Promise<void> {
  const args = { spec: typed("ClusterConfigSpecEx", { rulesSpec: [change] }), modify: true };
  await runTask(lab, `${change.operation} the DRS rule`, "ReconfigureComputeResource_Task", cluster, args);
}

function ruleIn(lab: Lab, cluster: XmlNode | undefined): XmlNode | undefined {
  return cluster
    ?.get("configurationEx")
    ?.all("rule")
    .find((rule) => rule.text("name") === nameOf(lab));
}

function nameOf({ mark }: Lab): string {
  return `${labFolderName(mark)}-etcd`;
}

function membersOf(plan: Plan): string[] {
  return plan.cluster.version === undefined ? [] : nodesIn(plan, "etcd").map(({ name }) => name);
}
