// From an error to the file, the object or the right that it names. Only what is still wrong now counts.
import { uniqBy } from "es-toolkit";
import { itemsOf, keyOf, wasRead, type Description, type Item, type Part } from "../description/description.js";
import type { Rule } from "../description/objects.js";
import { handFix, kubectlOn } from "./changes.js";
import type { Difference, ErrorLine } from "./inspection.js";

const FORBIDDEN = /User "([^"]+)" cannot (\w+) resource "([^"]+)" in API group "([^"]*)"/;
const NOT_FOUND = /\b(configmap|secret|serviceaccount)s? "([^"]+)" not found/i;
const PLUGIN = /failed to find plugin "([^"]+)" in path \[([^\s\]]+)/;
const PATH = /(?<![\w/:.])\/(?:etc|opt|run|usr|var\/lib)(?:\/[\w@+-]+(?:\.[\w-]+)*)+/g;
const KINDS = { configmap: "ConfigMap", secret: "Secret", serviceaccount: "ServiceAccount" };

type Lead = Pick<Difference, "kind" | "name" | "how" | "summary" | "fix"> & { node?: string };

interface Binding {
  roleRef: { kind: string; name: string };
  subjects?: { kind: string; name: string; namespace?: string }[];
  metadata: { namespace?: string };
}

export function leadsIn(errors: ErrorLine[], now: Description, record?: Description): Difference[] {
  const found = errors.flatMap((error) => {
    const { node, from, line } = error;
    const leads = [
      ...missingRight(error, now.cluster),
      ...missingObject(error, now.cluster),
      ...badFiles(error, now, record),
    ];
    return leads.map(({ node: at, ...lead }): Difference => {
      const details = [`${from}${node ? ` on ${node}` : ""}: ${line}`];
      return { source: "error", nodes: at ? [at] : [], details, ...lead };
    });
  });
  return uniqBy(found, ({ kind, name, nodes }) => `${kind} ${name} ${nodes.join()}`);
}

function missingRight({ line }: ErrorLine, cluster: Part | undefined): Lead[] {
  const [, user, verb = "", resource = "", group = ""] = FORBIDDEN.exec(line) ?? [];
  // Nodes have an authorizer of their own.
  if (!user || /^system:(node:|anonymous)/.test(user) || !cluster || cluster.unseen.some((kind) => /Role/.test(kind)))
    return [];
  const bindings = ["ClusterRoleBinding", "RoleBinding"]
    .flatMap((kind) => itemsOf(cluster, `object ${kind}`).map(([, { object }]) => object as unknown as Binding))
    .filter(({ subjects = [] }) =>
      subjects.some(
        ({ kind, name, namespace }) =>
          user === (kind === "ServiceAccount" ? `system:serviceaccount:${namespace}:${name}` : name),
      ),
    );
  const roles = bindings.map(({ roleRef: { kind, name }, metadata: { namespace } }) => {
    const full = `${kind} ${kind === "Role" ? `${namespace}/` : ""}${name}`;
    return { name: full, item: cluster.items[keyOf("object", full)] };
  });
  const has = (values: string[] | undefined, wanted: string): boolean =>
    Boolean(values?.some((value) => value === wanted || value === "*"));
  const allows = ({ object }: Item): boolean =>
    Boolean(object?.aggregationRule) ||
    ((object?.rules ?? []) as Rule[]).some(
      (rule) => has(rule.verbs, verb) && has(rule.resources, resource) && has(rule.apiGroups, group),
    );
  if (roles.some(({ item }) => item && allows(item))) return [];

  const right = `the right to ${verb} ${resource}${group && `.${group}`}`;
  const role = roles.find(({ item }) => !item) ?? roles[0];
  if (!role) {
    const summary = `no binding gives ${user} ${right}`;
    return [
      {
        kind: "object",
        name: `ClusterRoleBinding for ${user}`,
        how: "gone",
        summary,
        fix: "Bind its role to it again.",
      },
    ];
  }
  const { name, item } = role;
  if (!item)
    return [
      {
        kind: "object",
        name,
        how: "gone",
        summary: `the ${name} is missing, so ${user} lacks ${right}`,
        fix: handFix("object", name, "gone"),
      },
    ];
  return [
    {
      kind: "object",
      name,
      how: "damaged",
      summary: `the ${name} lacks ${right}, which ${user} needs`,
      fix: `Add that right: ${kubectlOn("edit", name)}.`,
    },
  ];
}

function missingObject({ line, namespace, isCurrent }: ErrorLine, cluster: Part | undefined): Lead[] {
  const [, kind, short] = NOT_FOUND.exec(line) ?? [];
  if (!kind || !isCurrent || !cluster?.items[keyOf("object", `Namespace ${namespace}`)]) return [];
  const name = `${KINDS[kind.toLowerCase() as keyof typeof KINDS]} ${namespace}/${short}`;
  if (keyOf("object", name) in cluster.items || !wasRead(cluster, keyOf("object", name))) return [];
  return [
    { kind: "object", name, how: "gone", summary: `the ${name} is missing`, fix: handFix("object", name, "gone") },
  ];
}

function badFiles({ node, line, isCurrent, isInPod }: ErrorLine, now: Description, record?: Description): Lead[] {
  const part = now.nodes[node ?? ""];
  if (!node || !part || isInPod || !wasRead(part, keyOf("file", "/"))) return [];
  const [, plugin, folder] = PLUGIN.exec(line) ?? [];
  return [...(plugin ? [`${folder}/${plugin}`] : []), ...(line.match(PATH) ?? [])].flatMap((name, index): Lead[] => {
    const key = keyOf("file", name);
    const file = part.items[key];
    const lead = (how: Lead["how"], problem: string): Lead[] => [
      { kind: "file", name, node, how, summary: `${name} ${problem}`, fix: handFix("file", name, how) },
    ];
    // Programs look for many files that need not be there.
    const isExpected = [record?.nodes[node], ...Object.values(now.nodes)].some((other) => other && key in other.items);
    if (!file) return isExpected || (isCurrent && plugin && index === 0) ? lead("gone", "is missing") : [];
    if (file.flaw) return lead("damaged", file.flaw);
    if (isCurrent && file.size === 0) return lead("damaged", "is empty");
    const isUnrunnable =
      /permission denied/i.test(line) && /bin\//.test(name) && !(parseInt(file.mode ?? "7", 8) & 0o111);
    return isUnrunnable ? lead("damaged", "is not executable") : [];
  });
}
