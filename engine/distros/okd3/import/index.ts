// From an inventory of openshift-ansible to a lab.
import { isEqual, toMerged, uniq } from "es-toolkit";
import type { Settings } from "../../../contracts/description.js";
import type { Inventory, Variable } from "../../../import/ansible/inventory.js";
import { bastionOf, type Member } from "../../../import/ansible/logins.js";
import { carriedBy, CARRIER_VARIABLE } from "../../../import/carrier.js";
import type { Conversion, Converted, Importer } from "../../../import/conversion.js";
import { placeHosts, stated } from "../../../import/hosts.js";
import { sketchPlan } from "../../../lab/load.js";
import { valueAt } from "../../../spec/paths.js";
import { checkSettings, PLANNED, PROVIDERS } from "../check-settings.js";
import { exportedVariables } from "../export.js";
import { HOST_VARIABLES, isOfOpenShift, membersOf } from "./hosts.js";

const LOCAL_PROVIDERS = ["HTPasswdPasswordIdentityProvider", "AllowAllPasswordIdentityProvider"];

export const importer: Importer = {
  fromInventory: (inventory, conversion) => (isOfOpenShift(inventory) ? labOf(inventory, conversion) : undefined),
};

function labOf(inventory: Inventory, conversion: Conversion): Converted {
  const { notes } = conversion;
  const members = membersOf(inventory, conversion);
  const variables = sharedVariables(members, conversion);
  const carrier = variables.get(CARRIER_VARIABLE);
  const written = carriedBy(carrier?.value, ["name", "cluster", "registry"]);
  const carried = (carrier ? conversion.secrets.hide(written, [], () => carrier.at) : {}) as Settings;
  variables.delete(CARRIER_VARIABLE);

  const name = conversion.name ?? (typeof carried.name === "string" ? carried.name : "imported");
  const { nodes, login, domain } = placeHosts(members, name, notes);
  const target = stated({ kind: "existing", ...login, bastion: bastionOf(members, conversion) });
  notes.throwProblems();
  const own = {
    name,
    target,
    os: "centos-7",
    nodes,
    cluster: { kind: "okd3" },
    ...(domain && { network: { domain } }),
  };
  let lab: Converted["lab"] = toMerged(own, { ...carried, name });

  // What Labwright would write anyway needs no word. The lab's own keys decide a part of that.
  const dropUsual = (): void => {
    const usual = exportedVariables(sketchPlan(lab).plan);
    for (const [key, { value }] of variables) if (key in usual && isAlike(value, usual[key])) variables.delete(key);
  };
  dropUsual();
  lab = toMerged(lab, takeLabKeys(variables, conversion));
  dropUsual();
  const settings = passThrough(variables, conversion);
  notes.throwProblems();
  return { lab: Object.keys(settings).length > 0 ? toMerged(lab, { cluster: { settings } }) : lab };
}

/** A lab has one set of variables for all nodes. */
function sharedVariables(members: Member[], { notes }: Conversion): Map<string, Variable> {
  const names = new Set(members.flatMap(({ variables }) => [...variables.keys()]));
  const shared = new Map<string, Variable>();
  for (const name of [...names].filter((name) => !HOST_VARIABLES.includes(name))) {
    const first = members.find(({ variables }) => variables.has(name))?.variables.get(name) as Variable;
    const isShared = members.every(({ variables }) => isEqual(variables.get(name)?.value, first.value));
    if (name.startsWith("ansible_") && !name.startsWith("ansible_service_broker_"))
      notes.leaveOut(name, "Labwright logs in with a key, and runs Ansible on the first master.", first.at);
    else if (isShared) shared.set(name, first);
    else notes.leaveOut(name, "It is not the same on all nodes, as a lab's variables are.", first.at);
  }
  return shared;
}

/** Takes out the variables that have a key in the lab file. */
function takeLabKeys(variables: Map<string, Variable>, conversion: Conversion): Settings {
  const { notes } = conversion;
  const take = (name: string): Variable | undefined => {
    const variable = variables.get(name);
    variables.delete(name);
    return variable;
  };
  const text = (name: string, unit = ""): string | undefined => {
    const { value, at } = take(name) ?? {};
    if (!at || !["string", "number"].includes(typeof value) || value === "") return undefined;
    return notes.refusePlaceholder(at, name, String(value)) ? undefined : `${String(value)}${unit}`;
  };

  for (const { value, at } of ["openshift_deployment_type", "deployment_type"].flatMap((name) => take(name) ?? []))
    if (value !== "origin") notes.warn("The lab is of OKD, the deployment type origin.", at);
  const release = take("openshift_release");
  if (release && !/^v?3\.11/.test(String(release.value))) {
    notes.warn("The lab is of OKD 3.11, the only version that Labwright installs from an inventory.", release.at);
    for (const name of ["openshift_image_tag", "openshift_pkg_version"])
      if (variables.has(name)) notes.leaveOut(name, "It belongs to the other version.", take(name)?.at);
  }

  const minimum = stated({
    memory: text("openshift_check_min_host_memory_gb", "GiB"),
    disk: text("openshift_check_min_host_disk_gb", "GiB"),
  });
  const cluster = stated({
    appsDomain: text("openshift_master_default_subdomain"),
    apiName: text("openshift_master_cluster_hostname"),
    users: usersOf(take("openshift_master_htpasswd_users"), conversion),
    minimum: Object.keys(minimum).length > 0 ? minimum : undefined,
  });
  const network = stated({ pods: text("osm_cluster_network_cidr"), services: text("openshift_portal_net") });
  const [secure, plain] = [take("openshift_https_proxy"), take("openshift_http_proxy")];
  if (secure && plain && secure.value !== plain.value)
    notes.leaveOut("openshift_http_proxy", "A lab has one.", plain.at);
  const proxy = proxyOf(secure ?? plain, text("openshift_no_proxy"), conversion);
  return stated({ cluster, network: Object.keys(network).length > 0 ? network : undefined, proxy });
}

function usersOf(variable: Variable | undefined, { notes }: Conversion): Settings[] | undefined {
  if (!variable) return undefined;
  const hashes = parsed(variable.value);
  const names = typeof hashes === "object" && hashes !== null ? Object.keys(hashes) : [];
  const text = "Hashes cannot be turned into passwords, so the users get new ones, and admin administers the cluster.";
  notes.warn(`${text} See cluster.users, and \`labwright logins\`.`, variable.at);
  return uniq(["admin", ...names]).map((name) => (name === "admin" ? { name, admin: true } : { name }));
}

function proxyOf(variable: Variable | undefined, direct: string | undefined, { secrets }: Conversion): unknown {
  if (typeof variable?.value !== "string" || variable.value === "") return undefined;
  const [, scheme = "http://", user, password, server] =
    /^(https?:\/\/)?(?:([^:]*)(?::(.*))?@)?(.*)$/s.exec(variable.value) ?? [];
  return stated({
    url: `${scheme}${server}`,
    user: user && unescaped(user),
    password: password && secrets.refer(unescaped(password), ["proxy", "password"], variable.at),
    noProxy: direct?.split(/[\s,]+/).filter(Boolean),
  });
}

function passThrough(variables: Map<string, Variable>, { notes, secrets }: Conversion): Settings {
  const entries = [...variables].flatMap(([name, { value: written, at }]): [string, unknown][] => {
    if (written === null || written === "") return [];
    if (typeof written === "string" && /^<[^<>]*>$/.test(written)) notes.refusePlaceholder(at, name, written);
    let value = name === PROVIDERS ? parsed(written) : written;
    if (name === PROVIDERS && Array.isArray(value)) {
      const isLocal = (provider: unknown): boolean => LOCAL_PROVIDERS.includes(String(valueAt(provider, ["kind"])));
      const others = value.filter((provider) => !isLocal(provider));
      if (others.length < value.length) notes.warn("cluster.users takes the place of the local logins.", at);
      if (others.length === 0) return [];
      value = others;
    }
    const [objection] = checkSettings({ [name]: value });
    if (!objection) return [[name, secrets.hide(value, [name], () => at)]];
    const instead = PLANNED[name];
    notes.leaveOut(name, instead ? `In a lab, ${instead} decides it.` : objection.message, at);
    return [];
  });
  return Object.fromEntries(entries);
}

/** In INI, `false` and `3.11` are text and a number. */
function isAlike(one: unknown, other: unknown): boolean {
  const isScalar = (value: unknown): boolean => typeof value !== "object";
  return isScalar(one) && isScalar(other) ? String(one) === String(other) : isEqual(one, other);
}

/** The playbooks take JSON for some variables. */
function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function unescaped(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? text;
}
