import { setMaxListeners } from "node:events";
import { z } from "zod";
import { codeOf, LabError, messageOf } from "../contracts/error.js";
import { excerpt, listOf } from "../contracts/phrases.js";
import { apiPortOf, hasKubernetes, namesOf, nodesIn } from "../contracts/plan.js";
import { abortable } from "../host/deadline.js";
import { withFleet } from "../lab/fleet.js";
import type { Fleet, Lab } from "../lab/lab.js";
import {
  describeReply,
  DIAL_SECONDS,
  keptAlive,
  parseJson,
  send,
  type Credentials,
  type Reply,
  type Request,
  type Server,
} from "./http.js";
import { readKubeconfig } from "./kubeconfig.js";

export interface ApiServer {
  node: string;
  server: Server;
  readyPath: string;
}

// As kubectl. The nodes of a large lab would not fit one reply.
const PAGE_SIZE = 500;

const placeSchema = z.object({ continue: z.string().optional() });
const statusSchema = z.object({ message: z.string() });

/** Each control-plane node's API server, dialled from that node. */
export function apiServers({ plan, hosts }: Fleet, tls: Credentials): ApiServer[] {
  // Behind a VIP, the server picks its certificate by the name that is asked for, and none lists a node's address.
  const servername = namesOf(plan)?.vips && namesOf(plan)?.apiName;
  return nodesIn(plan, "controlplane").map(({ name, internalAddress }) => ({
    node: name,
    server: { from: hosts.get(name), address: internalAddress, port: apiPortOf(plan), tls, servername },
    readyPath: hasKubernetes(plan, 16) ? "/readyz" : "/healthz",
  }));
}

/** The caller closes it. */
export function openApi(fleet: Fleet, kubeconfig: string): KubernetesApi {
  return new KubernetesApi(apiServers(fleet, readKubeconfig(kubeconfig).credentials));
}

export function withApi<T>(
  lab: Lab & { kubeconfig: string },
  work: (api: KubernetesApi, fleet: Fleet) => Promise<T>,
): Promise<T> {
  return withFleet(lab, (fleet) => {
    const api = openApi(fleet, lab.kubeconfig);
    return work(api, fleet).finally(() => api.close());
  });
}

/** The Kubernetes API, through whichever server is ready first. It moves on when that one fails. */
export class KubernetesApi {
  private readonly lifetime = new AbortController();
  private readonly servers: ApiServer[];
  private chosen?: Promise<Server>;

  constructor(servers: ApiServer[]) {
    setMaxListeners(0, this.lifetime.signal);
    this.servers = servers.map((one) =>
      one.server.pool ? one : { ...one, server: keptAlive(one.server, this.lifetime.signal) },
    );
  }

  /** Each server by itself, over this API's connections. */
  perServer(): { node: string; api: KubernetesApi }[] {
    return this.servers.map((one) => ({ node: one.node, api: new KubernetesApi([one]) }));
  }

  /** Throws unless some server is ready. */
  async reach(signal: AbortSignal): Promise<void> {
    await abortable(this.choose(), signal);
  }

  /** The items, and the server's clock in milliseconds. */
  async list<T>(
    path: string,
    item: z.ZodType<T>,
    signal?: AbortSignal,
    headers?: Request["headers"],
  ): Promise<{ items: T[]; now: number }> {
    // A list of metadata alone has null for none.
    const pageSchema = z.object({ items: z.array(item).nullable(), metadata: placeSchema.optional() });
    const items: T[] = [];
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    // Every page is of the moment of the first.
    let now: number | undefined;
    for (;;) {
      const paged = `${path}${path.includes("?") ? "&" : "?"}${query.toString()}`;
      const reply = await this.call({ path: paged, headers }, [], signal);
      const page = parseJson(reply, pageSchema);
      items.push(...(page.items ?? []));
      now ??= reply.date;
      if (!page.metadata?.continue) return { items, now };
      query.set("continue", page.metadata.continue);
    }
  }

  async get<T>(path: string, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    return parseJson(await this.call({ path }, [], signal), schema);
  }

  /** For a request that stores nothing, such as a review. */
  async post<T>(path: string, json: object, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    return parseJson(await this.call({ method: "POST", path, json }, [], signal), schema);
  }

  async put(path: string, json: object): Promise<void> {
    await this.call({ method: "PUT", path, json }, []);
  }

  async patch(path: string, json: object): Promise<void> {
    const headers = { "content-type": "application/strategic-merge-patch+json" };
    await this.call({ method: "PATCH", path, json, headers }, []);
  }

  /** Creates it, or sets the fields that it names, whoever has set them since. */
  async apply(path: string, json: object): Promise<void> {
    const headers = { "content-type": "application/apply-patch+yaml" };
    await this.call({ method: "PATCH", path: `${path}?fieldManager=labwright&force=true`, json, headers }, []);
  }

  /** Succeeds if the object is already there. */
  async create(collection: string, object: unknown): Promise<void> {
    await this.call({ method: "POST", path: collection, json: object }, [409]);
  }

  /** Succeeds if the object is already gone. */
  async delete(path: string): Promise<void> {
    await this.call({ method: "DELETE", path }, [404]);
  }

  close(): void {
    this.lifetime.abort();
  }

  private async call(request: Request, tolerated: number[], signal?: AbortSignal): Promise<Reply> {
    // Every call is safe to repeat.
    const reply = await this.sendOnce(request, signal).catch((error: unknown) => {
      if (signal?.aborted || (error instanceof LabError && codeOf(error) !== "timeout")) throw error;
      return this.sendOnce(request, signal);
    });
    if (reply.status < 300 || tolerated.includes(reply.status)) return reply;
    throw new Error(`the API answered ${request.method ?? "GET"} ${request.path} with ${explain(reply)}`);
  }

  private async sendOnce(request: Request, signal?: AbortSignal): Promise<Reply> {
    const choice = this.choose();
    const server = await choice;
    let working = false;
    try {
      const reply = await send(server, request, signal);
      working = reply.status < 500;
      return reply;
    } finally {
      if (!working && this.chosen === choice) this.chosen = undefined;
    }
  }

  private choose(): Promise<Server> {
    const ready = async ({ node, server, readyPath }: ApiServer): Promise<Server> => {
      const request = { path: readyPath, timeoutSeconds: DIAL_SECONDS };
      const problem = await send(server, request, this.lifetime.signal).then(
        ({ status }) => (status === 200 ? undefined : `HTTP ${status}`),
        messageOf,
      );
      if (problem === undefined) return server;
      throw new Error(`${node}: ${problem}`);
    };
    return (this.chosen ??= Promise.any(this.servers.map(ready)).catch((all: AggregateError) => {
      this.chosen = undefined;
      throw new LabError({
        category: "gate",
        code: "api.unreachable",
        message: `No API server is ready (${listOf(all.errors.map(messageOf), "; ")})`,
        fix: "Bring an API server back first: see the api.ready gate.",
      });
    }));
  }
}

function explain(reply: Reply): string {
  try {
    return `HTTP ${reply.status}: ${excerpt(parseJson(reply, statusSchema).message)}`;
  } catch {
    return describeReply(reply);
  }
}
