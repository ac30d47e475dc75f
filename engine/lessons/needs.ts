// What a lesson needs and a lab lacks. The lesson says some of it, and its commands show the rest.
import { uniq } from "es-toolkit/array";
import type { Context } from "../contracts/events.js";
import { count, listOf } from "../contracts/phrases.js";
import type { Plan } from "../contracts/plan.js";
import { SERVICES } from "../contracts/services.js";
import { runScript } from "../host/commands.js";
import type { Fleet } from "../lab/lab.js";
import { pagesOf, type Lesson } from "./lesson.js";
import { hostsOf } from "./page/placeholders.js";

const PROGRAMS = ["kubeadm", "k3s", "helm", "etcdctl", "jq", "git", "docker", "podman", "python3"];
const STATIC_PODS = "/etc/kubernetes/manifests";
const DOWNLOADS =
  /\b(curl|wget|kubectl .*-[fk]|git clone) .*https:\/\/(?!127\.|localhost|\$)|\b(apt|apt-get|pip3?|snap|npm|yum|dnf) +(-\S+ +)*(install|update)\b|\bhelm (repo|pull)\b/;
const IMAGES = /(?:--image[= ]|^[ \t-]*image: +|\bdocker pull +)["']?([a-z0-9][\w./:@-]*)/gm;
const USES_OF_SERVICES = {
  storage: /\bkind: PersistentVolumeClaim|volumeClaimTemplates/,
  metrics: /\b(kubectl|k) top\b|\bautoscale\b/,
  networkPolicy: /\bkind: NetworkPolicy/,
  loadBalancer: /\btype[:=] ?LoadBalancer/,
};

// Prints "missing NAME" for each that the node lacks, and the images that it has.
const LOOK = `PATH=/usr/local/bin:$PATH
for name; do case $name in
  internet) curl -s -o /dev/null -m 6 https://registry-1.docker.io/v2/ ;;
  /*) ls "$name"/kube-apiserver* ;;
  *) command -v "$name" ;;
esac >/dev/null 2>&1 || echo "missing $name"; done
{ docker images --format '{{.Repository}}:{{.Tag}}'; crictl images | awk '{print $1 ":" $2}'; } 2>/dev/null; true`;

export interface Lacks {
  /** Each follows "needs". The lesson states them. */
  certain: string[];
  /** Sentences on what its commands seem to need. */
  likely: string[];
}

/** Its scripts, solutions, and all code on its pages. */
export function codeOf(lesson: Lesson): string {
  const ofPages = pagesOf(lesson).flatMap(({ markdown, background, foreground }) => [
    ...(markdown.match(/(?<=```.*\n)[^]*?(?=```\{\{(exec|copy))|(?<=`)[^`\n]+(?=`\{\{exec)/g) ?? []).map((code) =>
      code.split(/^\s*```.*$/m).at(-1),
    ),
    background?.text,
    foreground?.text,
  ]);
  const ofSteps = lesson.steps.flatMap(({ checks, solution = [] }) => [...checks, ...solution].map(({ run }) => run));
  return [...ofPages, ...ofSteps].join("\n").replace(/^\s*#.*/gm, "");
}

export async function lacksOf(lesson: Lesson, { plan, hosts }: Fleet, { signal }: Context): Promise<Lacks> {
  const [code, node] = [codeOf(lesson), hostsOf(plan)[0]?.name ?? ""];
  const images = uniq([...code.matchAll(IMAGES)].map(([, image = ""]) => image));
  const used = [
    ...PROGRAMS.filter((name) => new RegExp(`(^|[|;&(]|sudo)\\s*${name}\\s`, "m").test(code)),
    ...(code.includes(STATIC_PODS) ? [STATIC_PODS] : []),
    ...(DOWNLOADS.test(code) || images.length > 0 ? ["internet"] : []),
  ].filter((name) => !lesson.needs.includes(name));
  const asked = [...lesson.needs, ...used].filter((name) => name !== "rancher" && !(name === "internet" && plan.proxy));
  const lines = (await runScript(hosts.get(node), LOOK, asked, { signal })).split("\n");
  const lacks = (name: string): boolean =>
    name === "rancher" ? !plan.addons?.rancher : lines.includes(`missing ${name}`);
  const absent = images.filter(
    (image) => !lines.some((line) => `/${line}`.endsWith(`/${/:[^/]*$/.test(image) ? image : `${image}:latest`}`)),
  );

  const forLatest = absent.some((image) => !/:(?!latest$)[^/]*$/.test(image))
    ? " A pod with the tag latest, or with none, then needs `imagePullPolicy: IfNotPresent`."
    : "";
  const sentences = (name: string): string[] => {
    if (name === STATIC_PODS) return [`It uses ${name}, and this cluster's control plane is not there.`];
    if (name !== "internet") return [`It uses ${name}, which ${node} does not have.`];
    return [
      ...(DOWNLOADS.test(code) ? [`It downloads files, and ${node} has no internet access.`] : []),
      ...(absent.length > 0
        ? [
            `It uses the images ${listOf(absent)}, and ${node} has no internet access. \`labwright load\` can bring them.${forLatest}`,
          ]
        : []),
    ];
  };
  const names = (Array.isArray(lesson.lab.nodes) ? lesson.lab.nodes : []).flatMap(({ name }) =>
    name && name !== "ubuntu" && new RegExp(`\\b${name}\\b`).test(code) && !plan.nodes.some((one) => one.name === name)
      ? name
      : [],
  );
  const off = SERVICES.filter(
    (name) => plan.cluster.version && !plan.services?.[name] && USES_OF_SERVICES[name].test(code),
  );
  const nouns: Record<string, string> = { internet: "internet access", rancher: "Rancher" };
  return {
    certain: [
      ...unmetWishes(lesson, plan),
      ...lesson.needs.filter(lacks).map((name) => nouns[name] ?? `${name} on ${node}`),
    ],
    likely: [
      ...used.filter(lacks).flatMap(sentences),
      ...(names.length > 0
        ? [
            `It expects nodes called ${names.join(" and ")}. In a folder with no lab file, \`lesson start\` offers such a lab.`,
          ]
        : []),
      ...(off.length > 0 ? [`It may need these, which \`services\` does not turn on: ${off.join(", ")}.`] : []),
    ],
  };
}

function unmetWishes({ lab: { nodes, cluster = {}, services } }: Lesson, plan: Plan): string[] {
  const wanted = typeof nodes === "number" ? nodes : (nodes?.length ?? 1);
  const spares = Array.isArray(nodes)
    ? nodes.flatMap(({ roles }, at) => (roles?.length === 0 && plan.nodes[at]?.roles.length ? at + 1 : []))
    : [];
  const { kind, version, byHand } = cluster;
  return [
    plan.nodes.length < wanted && count(wanted, "node"),
    spares.length > 0 && `no roles on node ${spares.join(" and ")}`,
    kind !== "none" && nodes !== undefined && !plan.cluster.version && "a cluster",
    kind && kind !== "none" && plan.cluster.version && kind !== plan.cluster.kind && `a cluster of ${kind}`,
    version && !`${plan.cluster.version}.`.startsWith(`${version}.`) && `Kubernetes ${version}`,
    byHand !== undefined && byHand !== Boolean(plan.cluster.byHand) && `\`byHand: ${byHand}\``,
    services && SERVICES.some((name) => !plan.services?.[name]) && "`services: true`",
  ].filter((lack) => typeof lack === "string");
}
