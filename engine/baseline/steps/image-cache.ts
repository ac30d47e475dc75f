// CNCF's `distribution` registry, as a pull-through cache of Docker Hub for a class.
import { IMAGE_CACHE_PORT } from "../../contracts/plan.js";
import type { Step } from "../../contracts/step.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { reveal } from "../../workstation/secrets.js";
import { toGoYaml } from "../../workstation/yaml.js";
import { ownFile } from "../blocks.js";
import { declaredStep, serviceConditions, unitScript } from "../declared-step.js";
import { installMissing, missingPackages } from "../packages/operations.js";
import type { Subject } from "../subject.js";

const UNIT = "docker-registry";
const CONFIG = "/etc/docker/registry/config.yml";
const ENVIRONMENT = "/etc/labwright/image-cache.env";
export const CACHE_FOLDER = "/var/lib/docker-registry";
// The Red Hat family has no package of it.
const IN_DOCKER = [
  ...[
    "[Unit]",
    "Requires=docker.service",
    "After=docker.service",
    "[Service]",
    `ExecStartPre=-/usr/bin/docker rm --force ${UNIT}`,
  ],
  `ExecStart=/usr/bin/docker run --rm --name ${UNIT} --network host --env-file ${ENVIRONMENT} --volume ${CONFIG}:${CONFIG}:ro,z --volume ${CACHE_FOLDER}:${CACHE_FOLDER}:z docker.io/library/registry:2.8.3`,
  ...["[Install]", "WantedBy=multi-user.target"],
];

export function cachePackageStep(subject: Subject): Step | undefined {
  const { plan, system } = subject;
  if (!plan.servesImagesTo || plan.docker) return undefined;
  return {
    id: "image-cache-package",
    inspect: async (host, context) =>
      (await missingPackages(host, system.packages, [UNIT], context)).map((name) => `${name} is not installed`),
    apply: (host, context) => installMissing(host, subject, [UNIT, "ca-certificates"], context),
  };
}

export function imageCacheStep({ plan }: Subject): Step | undefined {
  if (!plan.servesImagesTo) return undefined;
  const { upstream = "https://registry-1.docker.io", user, token } = plan.imageCache || {};
  const config = {
    version: 0.1,
    log: { level: "warn" },
    // Its expiry of old layers needs the right to delete. A cache takes no push and no deletion from a client.
    storage: { filesystem: { rootdirectory: CACHE_FOLDER }, delete: { enabled: true } },
    http: { addr: `:${IMAGE_CACHE_PORT}` },
    proxy: { remoteurl: upstream },
  };
  const variables = {
    ...(token && { REGISTRY_PROXY_USERNAME: user, REGISTRY_PROXY_PASSWORD: reveal(token) }),
    ...(plan.proxy && {
      HTTP_PROXY: proxyUrl(plan.proxy),
      HTTPS_PROXY: proxyUrl(plan.proxy),
      NO_PROXY: plan.proxy.noProxy.join(),
    }),
  };
  // It ends at its start if Docker Hub does not answer.
  const service = ["[Service]", `EnvironmentFile=${ENVIRONMENT}`, "Restart=always", "RestartSec=5"];
  const step = declaredStep({
    id: "image-cache",
    purpose: "start the image cache",
    files: [
      { path: CONFIG, content: toGoYaml(config) },
      {
        path: ENVIRONMENT,
        content: ownFile([
          "GOMEMLIMIT=512MiB",
          ...Object.entries(variables).map(([name, value]) => `${name}=${value}`),
        ]),
        mode: "600",
      },
      ...(plan.docker ? [{ path: `/etc/systemd/system/${UNIT}.service`, content: ownFile(IN_DOCKER) }] : []),
      { path: `/etc/systemd/system/${UNIT}.service.d/labwright.conf`, content: ownFile(service) },
    ],
    reload: `systemctl daemon-reload\n${unitScript("restart", UNIT)}`,
    conditions: serviceConditions(UNIT),
  });
  const lastResort = `The cache starts only if it can reach ${upstream}. Give it a way there, or set \`imageCache: false\`. Its log is in \`journalctl -u ${UNIT}\`.`;
  return { ...step, lastResort };
}
