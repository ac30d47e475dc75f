// Rancher as one Docker container, with its data in a volume that outlives an upgrade.
import { createHash } from "node:crypto";
import { RANCHER_CONTAINER as NAME, type RancherPlan } from "../../contracts/addons.js";
import { LabError, messageOf } from "../../contracts/error.js";
import { type Context, progress, runTask, warn } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { endOf, runScript, scriptCommand } from "../../host/commands.js";
import { pullImage } from "../../host/pull-image.js";
import { isGone } from "../../lab/removal.js";
import { withFleet } from "../../lab/fleet.js";
import type { Lab } from "../../lab/lab.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { rancherImage } from "../plan/rancher-charts.js";
import { rancherNoProxy } from "./values.js";

const VOLUME = "labwright-rancher";
const DIGEST = "labwright.io/digest";
const SECONDS = 180;

const INSPECT = `docker version >/dev/null || exit; docker container inspect --format 'is {{index .Config.Labels "${DIGEST}"}}' ${NAME} 2>/dev/null || true`;
// The container's anonymous volumes go with it. A named one stays.
const DISCARD = `! docker container inspect ${NAME} >/dev/null 2>&1 || { docker stop ${NAME} && docker rm --volumes ${NAME}; } >/dev/null`;
const RUN = `set -e; umask 077; variables=$(mktemp); trap 'rm "$variables"' EXIT; cat >"$variables"
${DISCARD}
# Rancher insists on this device. Where the node is a container it is a link, which --privileged leaves out.
kmsg=; [ ! -L /dev/kmsg ] || kmsg=--volume=/dev/kmsg:/dev/kmsg
docker run $kmsg --detach --name ${NAME} --restart unless-stopped --privileged --publish 80:80 --publish 443:443 \\
  --volume ${VOLUME}:/var/lib/rancher --label "${DIGEST}=$2" --env-file "$variables" "$1" >/dev/null`;

export async function ensureContainer(
  host: Host,
  plan: Plan,
  rancher: RancherPlan,
  password: string,
  context: Context,
): Promise<void> {
  const options = { signal: context.signal, timeoutSeconds: SECONDS };
  const [image, variables] = [rancherImage(plan, rancher), variablesOf(plan, rancher)];
  // The password counts only at the first start, so a new one is no reason to start again.
  const digest = createHash("sha256").update(`${image}\n${variables}`).digest("hex");
  const present = await digestOn(host, context);
  if (present === "")
    throw failure(host, `It has a container called ${NAME} that Labwright did not start.`, "Remove or rename it.");
  if (present === digest) {
    const { exitCode } = await host.run(["docker", "start", NAME], options);
    if (exitCode === 0) return;
  }
  progress(context, `pulling ${image}`);
  const refusal = await pullImage(host, plan, image, context);
  if (refusal)
    throw failure(
      host,
      `It cannot pull ${image}: ${refusal}`,
      "Check the node's internet access, or set `proxy` or `registry`.",
    );
  const input = `${variables}CATTLE_BOOTSTRAP_PASSWORD=${password}\n`;
  const { exitCode, stderr } = await host.run(scriptCommand(RUN, [image, digest]), { ...options, input });
  if (exitCode !== 0) throw failure(host, endOf(stderr), "Check that nothing else holds ports 80 and 443 there.");
}

/** With its data, if the lab has one. It needs no living node. */
export async function dropContainer(lab: Lab, context: Context): Promise<void> {
  const node = lab.plan.addons?.rancher?.node;
  if (!node) return;
  const remove = async (host: Host, { signal }: Context): Promise<void> => {
    if ((await digestOn(host, context)) === "") return;
    await runScript(host, `${DISCARD} && docker volume rm --force ${VOLUME}`, [], { signal, timeoutSeconds: SECONDS });
  };
  await runTask(context, { phase: "destroy", title: `Take Rancher off ${node}` }, (context) =>
    withFleet(lab, ({ hosts }) => remove(hosts.get(node), context)).catch((error: unknown) => {
      if (!isGone(error)) throw error;
      warn(context, `${node} may still run Rancher's container: ${messageOf(error)}`);
    }),
  );
}

/** Undefined if there is no container, and empty if it is someone else's. */
async function digestOn(host: Host, { signal }: Context): Promise<string | undefined> {
  return /^is ?([0-9a-f]*)/.exec(await runScript(host, INSPECT, [], { signal }))?.[1];
}

function variablesOf({ proxy, registry }: Plan, { hostname }: RancherPlan): string {
  const variables = {
    CATTLE_SERVER_URL: `https://${hostname}`,
    ...(registry && { CATTLE_SYSTEM_DEFAULT_REGISTRY: registry.url, CATTLE_SYSTEM_CATALOG: "bundled" }),
    ...(proxy && { HTTP_PROXY: proxyUrl(proxy), HTTPS_PROXY: proxyUrl(proxy), NO_PROXY: rancherNoProxy(proxy) }),
  };
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
}

function failure({ name }: Host, why: string, fix: string): LabError {
  const message = `Rancher's container cannot start on ${name}. ${why}`;
  return new LabError({
    category: "install",
    code: "rancher.container",
    subject: name,
    message,
    fix: `${fix} Then run \`labwright up\`.`,
  });
}
