import { z } from "zod";
import { RANCHER_ADMIN, RANCHER_CONTAINER, type RancherPlan } from "../../contracts/addons.js";
import type { Check } from "../../contracts/check.js";
import { LabError } from "../../contracts/error.js";
import type { Host } from "../../contracts/host.js";
import { count, excerpt, listOf } from "../../contracts/phrases.js";
import { rancherPortOf } from "../../contracts/plan.js";
import { rancherUrl } from "../../contracts/urls.js";
import { isBehindBastion } from "../../gates/gate.js";
import { ProbeWorkload } from "../../gates/probe/workload.js";
import { fail, failOn, faultsOf, pass, skipped } from "../../gates/verdicts.js";
import { scriptCommand } from "../../host/commands.js";
import { describeReply } from "../../kubernetes/http.js";
import { attempt, isFailure } from "../../kubernetes/observation.js";
import type { Fleet } from "../../lab/lab.js";
import { ask, fetchCa, frontsOf, trusting, withSession, type RancherServer } from "../rancher/client.js";
import { resolveAsBrowser } from "./rancher-name.js";

export interface RancherWorld {
  fleet: Fleet;
  rancher: RancherPlan;
  password(): string;
  /** Absent where the lab has no cluster. */
  probe?: ProbeWorkload;
}

// A sound Rancher may restart a few times while it sets itself up.
const MOST_RESTARTS = 6;
const usersSchema = z.object({ data: z.array(z.object({ username: z.string().nullish() })) });

/** `container` is the node that runs it, if it is not in the cluster. */
export const rancherAnswers: Check<
  RancherWorld,
  { container?: string; crash?: string; answers: { node: string; error?: string }[] }
> = {
  id: "ingress.rancher",
  needs: [],
  cheap: true,
  async observe({ fleet, rancher }, signal) {
    const answers = frontsOf(fleet, rancher).map(
      async ({ node, server }): Promise<{ node: string; error?: string }> => {
        const answer = await attempt(verified(server, signal).then((trusted) => ping(trusted, signal)));
        return { node, ...(isFailure(answer) && answer) };
      },
    );
    const all = await Promise.all(answers);
    const crash = rancher.node && all[0]?.error ? await crashOf(fleet.hosts.get(rancher.node), signal) : undefined;
    return { container: rancher.node, crash, answers: all };
  },
  judge({ container, crash, answers }) {
    const faults = faultsOf(answers, ({ error }) => error && `Rancher does not answer over HTTPS (${error})`);
    if (answers.length === 0) return fail([], "No node serves Rancher", "Give the lab an ingress node.");
    if (faults.length === 0)
      return pass(`Rancher answers with its own certificate, on ${count(answers.length, "node")}`);
    if (container && crash !== undefined) {
      const summary = `${container}: Rancher's container keeps crashing (${crash})`;
      return {
        ...fail([container], summary, `Repair what \`docker logs rancher\` names on ${container}.`),
        final: true,
      };
    }
    if (container)
      return failOn(
        faults,
        `On ${container}, read \`docker logs rancher\`. \`labwright up\` starts a stopped container.`,
      );
    if (faults.length < answers.length)
      return failOn(faults, `Check the ingress controller on ${listOf(faults.map(({ node }) => node))}.`);
    const fix =
      "Look at `labwright kubectl -- -n cattle-system get deployments,pods,certificates`, and at the log of Rancher's pods.";
    return fail([], String(faults[0]?.problem), fix);
  },
};

export const rancherUrlAnswers: Check<RancherWorld, { url: string; error?: string } | { notDialled: string }> = {
  id: "ingress.rancher-url",
  needs: ["dns.rancher-workstation", "ingress.rancher"],
  settleSeconds: 3,
  cheap: true,
  async observe(world, signal) {
    const { fleet } = world;
    const url = String(rancherUrl(fleet.plan, fleet.endpoints));
    const { hostname, port } = new URL(url);
    const isDirect = Number(port || 443) === rancherPortOf(fleet.plan, world.rancher);
    if (isDirect && isBehindBastion(fleet))
      return { notDialled: `The nodes are behind a bastion, so ${url} is not dialled from this machine` };
    const { tls } = await firstFront(world, signal);
    const reach = async (): Promise<void> => {
      const [address] = await resolveAsBrowser(hostname);
      if (!address) throw new Error("the name does not resolve");
      await ping({ address, port: Number(port || 443), servername: hostname, tls }, signal);
    };
    const answer = await attempt(reach());
    return { url, ...(isFailure(answer) && answer) };
  },
  judge(observation) {
    if ("notDialled" in observation) return skipped(observation.notDialled);
    const { url, error } = observation;
    if (error === undefined) return pass(`${url} answers this machine`);
    const fix =
      "Check that the name leads to this lab, and that this machine can reach it there. Or add ingress.rancher-url to gates.skip.";
    return fail([], `${url} does not lead this machine to the lab's Rancher (${error})`, fix);
  },
};

export const rancherLogin: Check<RancherWorld, { user?: string; refusal?: { message: string; fix: string } }> = {
  id: "api.rancher-login",
  needs: ["ingress.rancher"],
  async observe(world, signal) {
    const login = { password: { value: world.password() } };
    try {
      const { data } = await withSession(await firstFront(world, signal), login, signal, (session) =>
        session.get("/v3/users?me=true", usersSchema),
      );
      return { user: data[0]?.username ?? undefined };
    } catch (error) {
      // A refusal has been seen, unlike whatever else is thrown.
      if (!(error instanceof LabError) || error.code !== "rancher.login-refused") throw error;
      return { refusal: { message: error.message, fix: error.fields.fix } };
    }
  },
  judge({ user, refusal }) {
    if (refusal) return fail([], refusal.message, refusal.fix);
    return user === RANCHER_ADMIN
      ? pass(`Rancher lets ${user} log in`)
      : fail([], `Rancher takes the login of ${RANCHER_ADMIN} for ${user ?? "nobody"}`, "Read Rancher's log.");
  },
};

/** The end of its log, if it keeps crashing. */
async function crashOf(host: Host, signal: AbortSignal): Promise<string | undefined> {
  const script = `set -- $(docker container inspect --format '{{.State.Status}} {{.RestartCount}}' ${RANCHER_CONTAINER})
[ "$1" = restarting ] && [ "$2" -ge ${MOST_RESTARTS} ] && docker logs --tail 3 ${RANCHER_CONTAINER} 2>&1`;
  const result = await attempt(host.run(scriptCommand(script, []), { signal, timeoutSeconds: 10 }));
  return !isFailure(result) && result.exitCode === 0 ? excerpt(result.stdout) : undefined;
}

/** The CA is fetched over SSH from the node's own address, so nothing on the network can stand in between. */
async function verified(server: RancherServer, signal: AbortSignal): Promise<RancherServer> {
  return trusting(server, await fetchCa(server, signal));
}

function firstFront({ fleet, rancher }: RancherWorld, signal: AbortSignal): Promise<RancherServer> {
  const [front] = frontsOf(fleet, rancher);
  if (!front) throw new Error("No node serves Rancher");
  return verified(front.server, signal);
}

async function ping(server: RancherServer, signal: AbortSignal): Promise<void> {
  const reply = await ask(server, { path: "/ping" }, signal);
  if (reply.status !== 200 || reply.body !== "pong") throw new Error(`got ${describeReply(reply)}`);
}
