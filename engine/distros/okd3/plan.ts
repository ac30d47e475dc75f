import type { Objections } from "../../contracts/description.js";
import { clusterNodes, hostnameOf, type NodePlan, nodesIn, type Plan } from "../../contracts/plan.js";
import { networkChange } from "../../plan/network.js";
import { checkOpenShiftRanges } from "../openshift/ranges.js";
import { withDirectHosts } from "../../plan/proxy.js";
import { optionsOf, usersOf } from "./options.js";
import { API_PORT } from "./ports.js";

const LONGEST_HOSTNAME = 63;

export function finishPlan(plan: Plan, objections: Objections): Plan {
  checkTopology(plan, objections);
  checkNames(plan, objections);
  checkUsers(plan, objections);
  checkOpenShiftRanges(plan, { "172.17.0.0/16": "Docker's bridge" }, objections);
  if (plan.cluster.settings.openshift_disable_check) {
    objections.warn("openshift_disable_check hides what most often stalls an install. Prefer cluster.minimum.");
  }

  const [[master], [router]] = [nodesIn(plan, "controlplane"), nodesIn(plan, "ingress")];
  if (!master || !router) return plan;
  // Dashes, because a dotted address in a search domain would make every name resolve.
  const { apiName, appsDomain = `apps-${router.address.replaceAll(".", "-")}.nip.io` } = optionsOf(plan);
  const openshift = {
    apiName: apiName ?? hostnameOf(plan, master),
    apiPort: API_PORT,
    appsDomain,
    console: `https://${apiName ?? master.address}:${API_PORT}/console/`,
  };
  return {
    ...plan,
    cluster: { ...plan.cluster, openshift },
    ...withDirectHosts(plan, [openshift.apiName, `.${appsDomain}`]),
  };
}

/** Upstream's own checks pass an inventory with no infra node, whose router then stays Pending. */
function checkTopology(plan: Plan, objections: Objections): void {
  const has = (role: NodePlan["roles"][number]): NodePlan[] => plan.nodes.filter(({ roles }) => roles.includes(role));
  const refuse = (path: (string | number)[], message: string, fix: string): void =>
    objections.refuse({ path, message, fix }, "nodes.roles", "cluster.kind");
  if (has("infra").length === 0) {
    refuse(
      ["nodes"],
      "No node has the role infra, so okd3's router and registry would never run.",
      "Add infra to the roles of at least one node.",
    );
  }
  plan.nodes.forEach(({ name, roles }, index) => {
    if (roles.includes("etcd") && !roles.includes("controlplane")) {
      refuse(
        ["nodes", index, "roles"],
        `okd3 runs etcd only on masters, and ${name} is none.`,
        "Add controlplane, or take etcd away.",
      );
    }
  });
  if (has("worker").length === 0) objections.warn("No node has the role worker, so users' pods will stay Pending.");
  if (has("controlplane").length > 1 && !optionsOf(plan).apiName) {
    objections.warn("Without a load balancer in cluster.apiName, all nodes depend on the first master.");
  }
}

function checkNames(plan: Plan, objections: Objections): void {
  const refuse = (message: string, fix: string): void =>
    objections.refuse({ path: ["network", "domain"], message, fix }, "cluster.kind", "name", "nodes.name");
  const { domain } = plan.network;
  const long = plan.nodes.map((node) => hostnameOf(plan, node)).find((name) => name.length > LONGEST_HOSTNAME);
  if (long)
    refuse(`The hostname ${long} is longer than ${LONGEST_HOSTNAME} characters.`, "Shorten the domain, or the name.");
  if (/(^|\.)localdomain$/.test(domain))
    refuse("openshift-ansible passes over names that end in localdomain.", "Use a domain such as lab.test.");
  if (/\d.*\.(nip|sslip)\.io$/.test(domain)) {
    refuse(
      `Every name under ${domain} resolves, so pods that search it reach no outside name.`,
      "Use a domain such as lab.test. cluster.appsDomain may be a nip.io name.",
    );
  }
}

function checkUsers(plan: Plan, objections: Objections): void {
  const users = usersOf(plan);
  users.forEach(({ name }, index) => {
    if (users.findIndex((user) => user.name === name) === index) return;
    objections.refuse({
      path: ["cluster", "users", index, "name"],
      message: `${name} is a duplicate.`,
      fix: "Give each user their own name.",
    });
  });
  if (users.some(({ admin }) => admin)) return;
  const finding = {
    path: ["cluster", "users"],
    message: "No user administers the cluster.",
    fix: "Give one of them `admin: true`.",
  };
  objections.refuse(finding, "cluster.users");
}

export function obstacleBetween(old: Plan, next: Plan): string | undefined {
  const masters = (plan: Plan): string =>
    nodesIn(plan, "controlplane")
      .map(({ name, internalAddress }) => `${name} ${internalAddress}`)
      .join();
  if (masters(old) !== masters(next)) return "change its masters";
  const changed = clusterNodes(next).find(({ name, roles }) =>
    clusterNodes(old).some((node) => node.name === name && node.roles.join() !== roles.join()),
  );
  if (changed) return `change the roles of ${changed.name}`;
  const key = (["apiName", "appsDomain"] as const).find(
    (key) => old.cluster.openshift?.[key] !== next.cluster.openshift?.[key],
  );
  return key ? `change cluster.${key} from ${old.cluster.openshift?.[key]}` : networkChange(old, next);
}
