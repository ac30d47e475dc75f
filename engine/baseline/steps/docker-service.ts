import { attempt } from "es-toolkit";
import { quote } from "shlex";
import type { Plan, RegistryPlan } from "../../contracts/plan.js";
import type { Step } from "../../contracts/step.js";
import { readRegistryCa } from "../../workstation/certificates.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { ownFile } from "../blocks.js";
import { declaredStep, serviceConditions, unitScript } from "../declared-step.js";
import type { ManagedFile } from "../files.js";
import type { Subject } from "../subject.js";
import { waitForPackageLock } from "../waits.js";
import { dockerPackaging } from "./docker-packages.js";

const ENVIRONMENT = "/etc/labwright/docker-proxy.env";
const MIRROR_LABEL = "labwright.mirror=";

export function dockerHoldStep(subject: Subject): Step | undefined {
  if (subject.plan.docker === undefined) return undefined;
  const { pinned, runtime } = dockerPackaging(subject, subject.plan.docker);
  const held = subject.system.packages.hold([...pinned, runtime ?? []].flat());
  const step = declaredStep({ id: "docker-hold", purpose: "hold Docker at its version", ...held });
  return {
    ...step,
    async apply(host, context) {
      await waitForPackageLock(host, subject.system.packages.lockHolders, context);
      await step.apply(host, context);
    },
  };
}

export function dockerServiceStep({ plan }: Subject): Step | undefined {
  if (plan.docker === undefined) return undefined;
  // Asking a stopped daemon would start it, through its socket unit.
  const running = `docker --host unix:///var/run/docker.sock version --format '{{.Server.Version}}' | sed 's/[^0-9.].*//'`;
  return declaredStep({
    id: "docker-service",
    purpose: "start Docker",
    files: [...dockerProxyFiles(plan), ...registryFiles(plan.registry), ...mirrorFiles(plan)],
    reload: `systemctl unmask docker; systemctl daemon-reload\n${unitScript("restart", "docker")}`,
    conditions: [
      ...serviceConditions("docker"),
      {
        test: `! systemctl is-active --quiet docker || [ "$(${running})" = ${quote(plan.docker)} ]`,
        drift: `the running Docker engine is not ${plan.docker}`,
        repair: unitScript("restart", "docker"),
      },
    ],
  });
}

/** Any user can read a unit's `Environment=` with `systemctl show`, but not its `EnvironmentFile=`. */
export function dockerProxyFiles({ proxy }: Pick<Plan, "proxy">): ManagedFile[] {
  const variables = proxy && {
    HTTP_PROXY: proxyUrl(proxy),
    HTTPS_PROXY: proxyUrl(proxy),
    NO_PROXY: proxy.noProxy.join(","),
  };
  const assignments = Object.entries(variables ?? {}).map(([name, value]) => `${name}="${value}"`);
  return [
    { path: ENVIRONMENT, content: ownFile(assignments), mode: "600" },
    {
      path: "/etc/systemd/system/docker.service.d/zz-labwright-proxy.conf",
      content: ownFile(proxy ? ["[Service]", `EnvironmentFile=${ENVIRONMENT}`] : []),
    },
  ];
}

export function registryFiles(registry: RegistryPlan | undefined): ManagedFile[] {
  if (registry?.caFile === undefined) return [];
  const server = registry.url.replace(/\/.*/, "");
  return [{ path: `/etc/docker/certs.d/${server}/labwright.crt`, content: readRegistryCa(registry.caFile) }];
}

/** Docker turns to Docker Hub itself when a mirror fails. The rest of the file is the template's, and stays. */
export function mirrorFiles({ hubMirror, terms }: Pick<Plan, "hubMirror" | "terms">): ManagedFile[] {
  function content(present: string): string {
    const [, settings] = attempt(() => JSON.parse(present.trim() || "{}") as Record<string, string[] | undefined>);
    // A label of the engine says which mirror is ours, so that it can be taken out when the cache goes.
    const ours = settings?.labels?.find((label) => label.startsWith(MIRROR_LABEL))?.slice(MIRROR_LABEL.length);
    if (!settings || ours === hubMirror) return present;
    const replaced = (key: string, prefix: string): string[] => [
      ...(hubMirror ? [prefix + hubMirror] : []),
      ...(settings[key] ?? []).filter((item) => item !== prefix + ours),
    ];
    const edited = { "registry-mirrors": replaced("registry-mirrors", ""), labels: replaced("labels", MIRROR_LABEL) };
    return `${JSON.stringify({ ...settings, ...edited }, null, 2)}\n`;
  }
  return terms?.class ? [{ path: "/etc/docker/daemon.json", content }] : [];
}
