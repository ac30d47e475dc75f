import { createHash } from "node:crypto";
import { rootCertificates } from "node:tls";
import { z } from "zod";
import { RANCHER_ADMIN, type RancherAccess, type RancherPlan } from "../../contracts/addons.js";
import { LabError, messageOf, outage } from "../../contracts/error.js";
import { clusterNodes, rancherNodes, rancherPortOf } from "../../contracts/plan.js";
import { describeReply, parseJson, send, type Reply, type Request, type Server } from "../../kubernetes/http.js";
import { UNANSWERED_WEBHOOK } from "../../kubernetes/webhook.js";
import type { Fleet } from "../../lab/lab.js";
import { redact, reveal } from "../../workstation/secrets.js";

const HTTPS_PORT = 443;
const REPLY_SECONDS = 15;

export const clusterSchema = z.object({
  id: z.string(),
  name: z.string(),
  state: z.string().default(""),
  transitioningMessage: z.string().nullish(),
  labels: z.record(z.string(), z.string()).nullish(),
  conditions: z.array(z.object({ type: z.string(), status: z.string() })).nullish(),
});

/** A new cluster is called active until a controller has given it its first condition. */
export function stateOf({ state, conditions }: z.output<typeof clusterSchema>): string {
  const isConnected = conditions?.some(({ type, status }) => type === "Connected" && status === "True");
  return state === "active" && !isConnected ? "not connected" : state;
}

/** A Rancher at one address. `servername` is the name that it goes by. */
export type RancherServer = Server & { servername: string };

/** The lab's own Rancher at each node that serves it, dialled from that node. */
export function frontsOf({ plan, hosts }: Fleet, rancher: RancherPlan): { node: string; server: RancherServer }[] {
  return rancherNodes(plan, rancher).map(({ name, internalAddress }) => ({
    node: name,
    server: {
      from: hosts.get(name),
      address: internalAddress,
      port: rancherPortOf(plan, rancher),
      servername: rancher.hostname,
    },
  }));
}

export function ask(server: RancherServer, request: Request, signal: AbortSignal): Promise<Reply> {
  return send(server, { host: server.servername, timeoutSeconds: REPLY_SECONDS, ...request }, signal);
}

/** Its own CA, or nothing where a public one signs. Unverified, so the caller must trust the way there, or pin it. */
export async function fetchCa(server: RancherServer, signal: AbortSignal): Promise<string> {
  const reply = await ask({ ...server, tls: "unverified" }, { path: "/cacerts" }, signal);
  const ca = reply.body.trim();
  if (reply.status !== 200 || (ca && !ca.startsWith("-----BEGIN"))) throw new Error(`got ${describeReply(reply)}`);
  return ca;
}

/** As Rancher's agents compute it. */
export function checksumOfCa(ca: string): string | undefined {
  return ca ? createHash("sha256").update(`${ca}\n`).digest("hex") : undefined;
}

export function trusting(server: RancherServer, ca: string): RancherServer {
  return { ...server, tls: { ca: [...(ca ? [ca] : []), ...rootCertificates] } };
}

/** From a node of the lab, since its agent must get there too. No secret is sent before the certificate is verified. */
export async function withRemoteRancher<T>(
  fleet: Fleet,
  access: RancherAccess,
  signal: AbortSignal,
  work: (session: RancherSession) => Promise<T>,
): Promise<T> {
  const { hostname, port } = new URL(access.url);
  const tries = clusterNodes(fleet.plan)
    .slice(0, 3)
    .map(async ({ name }) => {
      const server = {
        from: fleet.hosts.get(name),
        address: hostname,
        port: Number(port || HTTPS_PORT),
        servername: hostname,
      };
      return { server, ca: await fetchCa(server, signal) };
    });
  const { server, ca } = await Promise.any(tries).catch((all: AggregateError) => {
    signal.throwIfAborted();
    const message = `The nodes cannot reach the Rancher at ${access.url}: ${messageOf(all.errors[0])}`;
    throw failure(
      "unreachable",
      message,
      `Check that it is up, and that the nodes resolve ${hostname} and reach it without a proxy.`,
    );
  });
  const found = checksumOfCa(ca);
  const verified = trusting(server, found === access.caChecksum ? ca : "");
  await ask(verified, { path: "/ping" }, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    const pin = `If the install command in its own UI shows the --ca-checksum ${found}, set register.caChecksum to that.`;
    const fix = found && found !== access.caChecksum ? pin : `Give Rancher a certificate for ${hostname}.`;
    throw failure("untrusted", `The certificate of ${access.url} is not trusted: ${messageOf(error)}`, fix);
  });
  return withSession(verified, access, signal, work);
}

/** A session from a password is ended afterwards, or each run of the gates would leave one. */
export async function withSession<T>(
  server: RancherServer,
  login: Pick<RancherAccess, "token" | "user" | "password">,
  signal: AbortSignal,
  work: (session: RancherSession) => Promise<T>,
): Promise<T> {
  if (login.token) return work(new RancherSession(server, reveal(login.token), signal));
  const session = new RancherSession(server, await logIn(server, login, signal), signal);
  try {
    return await work(session);
  } finally {
    await session.logOut().catch(() => {});
  }
}

export class RancherSession {
  constructor(
    private readonly server: RancherServer,
    private readonly token: string,
    private readonly signal: AbortSignal,
  ) {}

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return parseJson(await this.call({ path }), schema);
  }

  async text(path: string): Promise<string> {
    return (await this.call({ path })).body;
  }

  async post<T>(path: string, json: object, schema: z.ZodType<T>): Promise<T> {
    return parseJson(await this.call({ method: "POST", path, json }), schema);
  }

  /** Succeeds if it is already gone. */
  async delete(path: string): Promise<void> {
    await this.call({ method: "DELETE", path }, 404);
  }

  async logOut(): Promise<void> {
    await this.call({ method: "POST", path: "/v3/tokens?action=logout", json: {} });
  }

  private async call(request: Request, tolerated?: number): Promise<Reply> {
    const what = redact(`${request.method ?? "GET"} ${request.path}`);
    const headers = { authorization: `Bearer ${this.token}`, accept: "application/json" };
    const reply = await ask(this.server, { ...request, headers }, this.signal).catch((error: unknown) => {
      this.signal.throwIfAborted();
      throw failure(
        "unreachable",
        `Rancher does not answer ${what}: ${messageOf(error)}`,
        "Check that it is up, and try again.",
      );
    });
    if (reply.status < 300 || reply.status === tolerated) return reply;
    const isDenied = [401, 403].includes(reply.status);
    const fix = isDenied ? "Use a token or an account that may create clusters." : "Read Rancher's log, and try again.";
    const { fields } = failure("refused", `Rancher answers ${what} with ${describeReply(reply)}`, fix);
    // Rancher answers well before the admission webhook that it installs for itself does.
    throw new LabError({ ...fields, transient: reply.status >= 500 && reply.body.includes(UNANSWERED_WEBHOOK) });
  }
}

async function logIn(
  server: RancherServer,
  { user = RANCHER_ADMIN, password }: Pick<RancherAccess, "user" | "password">,
  signal: AbortSignal,
): Promise<string> {
  const json = {
    username: user,
    password: password && reveal(password),
    responseType: "json",
    description: "Labwright",
  };
  const post = (path: string, json: object): Promise<Reply> => ask(server, { method: "POST", path, json }, signal);
  let reply = await post("/v3-public/localProviders/local?action=login", json);
  // Since 2.13 that way is deprecated, and can be turned off.
  if (reply.status >= 400 && reply.status < 500) {
    const newer = await post("/v1-public/login", { ...json, type: "localProvider" });
    if (newer.status < 300) reply = newer;
  }
  if (reply.status < 300) return reveal({ value: parseJson(reply, z.object({ token: z.string() })).token });
  if (reply.status !== 401)
    throw failure("refused", `Rancher answers a login with ${describeReply(reply)}`, "Read Rancher's log.");
  const fix = "If the password has been changed in Rancher, give the new one as `password` in the lab file.";
  throw failure("login-refused", `Rancher refuses the password of ${user}`, fix);
}

function failure(code: string, message: string, fix: string): LabError {
  return outage(`rancher.${code}`, message, fix);
}
