// What one API server issues or stores, the others must accept.
import { z } from "zod";
import type { Verdict } from "../../contracts/check.js";
import { count, excerpt, listOf } from "../../contracts/phrases.js";
import { hasKubernetes } from "../../contracts/plan.js";
import type { KubernetesApi } from "../../kubernetes/api.js";
import { attempt, isFailure, type Failure } from "../../kubernetes/observation.js";
import { blamePairs } from "../blame.js";
import type { Gate } from "../gate.js";
import { fail, pass, skipped } from "../verdicts.js";

const TOKENS = "/api/v1/namespaces/kube-system/serviceaccounts/default/token";
const REVIEWS = "/apis/authentication.k8s.io/v1/tokenreviews";
const SHORTEST_TOKEN_SECONDS = 600;
const BY_POLICY = /denied the request|ValidatingAdmissionPolicy .* denied request/;

const tokenSchema = z.object({ status: z.object({ token: z.string() }) });
const reviewSchema = z.object({
  status: z.object({ authenticated: z.boolean().optional(), error: z.string().optional() }),
});

/** Made through one server, and shown to another. Without `to`, the first one failed by itself. */
export interface Handover {
  from: string;
  to?: string;
  answer: true | Failure;
}

export const apiTokens: Gate<Handover[] | undefined> = {
  id: "api.tokens",
  needs: ["api.ready"],

  async observe({ fleet, api }, signal) {
    if (!hasKubernetes(fleet.plan, 20)) return undefined;
    const request = { spec: { expirationSeconds: SHORTEST_TOKEN_SECONDS } };
    return handOver(api, {
      make: async (issuer) => (await issuer.post(TOKENS, request, tokenSchema, signal)).status.token,
      async show(other, token) {
        const { status } = await other.post(REVIEWS, { spec: { token } }, reviewSchema, signal);
        if (!status.authenticated) throw new Error(status.error ?? "it is not authenticated");
      },
    });
  },

  judge(handovers) {
    if (!handovers) return skipped("This Kubernetes issues no tokens on request");
    const fix = "Give every API server the same service account key, issuer and audiences.";
    return failureOf(handovers, "token", fix) ?? pass("Every API server accepts the tokens that each issues");
  },
};

export const apiObjects: Gate<{ namespace: true | Failure; secrets: Handover[] }> = {
  id: "api.objects",
  // Otherwise its namespace would never go.
  needs: ["api.aggregated"],

  async observe({ fleet, api, namespace }, signal) {
    // The deletion itself comes after the last gate.
    const tryDeleting = (): Promise<void> | undefined =>
      hasKubernetes(fleet.plan, 13) ? api.delete(`${namespace.path}?dryRun=All`) : undefined;
    const made = await attempt(namespace.ensure().then(tryDeleting));
    if (isFailure(made)) return { namespace: made, secrets: [] };
    const collection = `${namespace.path}/secrets`;
    const secrets = await handOver(api, {
      async make(writer, index) {
        const name = `probe-${index + 1}`;
        await writer.create(collection, { metadata: { name }, stringData: { namespace: namespace.name } });
        return `${collection}/${name}`;
      },
      show: (other, path) => other.get(path, z.object({ data: z.object({ namespace: z.string() }) }), signal),
      remove: (writer, path) => writer.delete(path),
    });
    return { namespace: true, secrets };
  },

  judge({ namespace, secrets }) {
    const refusal = [namespace, ...secrets.map(({ answer }) => answer)].find(isFailure);
    const byPolicy = refusal && deniedByPolicy(refusal.error);
    if (byPolicy) return byPolicy;
    const fix = "Repair or remove what the API's answer names.";
    if (isFailure(namespace)) return fail([], `A namespace cannot be created and deleted: ${namespace.error}`, fix);
    return (
      failureOf(secrets, "Secret", `${fix} Every API server needs the same encryption keys.`) ??
      pass(
        `A namespace and a Secret can be created and deleted, through ${count(new Set(secrets.map(({ from }) => from)).size, "API server")}`,
      )
    );
  },
};

/** A policy that says no is working, and may be somebody's homework. */
export function deniedByPolicy(message: string): Verdict | undefined {
  if (!BY_POLICY.test(message)) return undefined;
  const summary = `A policy of this cluster refuses an ordinary object: ${excerpt(message)}`;
  return { status: "warn", nodes: [], summary, fix: "If that is not meant, correct the policy that it names." };
}

interface Exchange {
  make(first: KubernetesApi, index: number): Promise<string>;
  show(other: KubernetesApi, made: string): Promise<unknown>;
  remove?(first: KubernetesApi, made: string): Promise<unknown>;
}

async function handOver(api: KubernetesApi, exchange: Exchange): Promise<Handover[]> {
  const servers = api.perServer();
  const outcomeOf = (work: Promise<unknown>): Promise<true | Failure> => attempt(work.then(() => true as const));
  const rounds = servers.map(async ({ node: from, api: first }, index): Promise<Handover[]> => {
    const made = await attempt(exchange.make(first, index));
    if (isFailure(made)) return [{ from, answer: made }];
    const shown = await Promise.all(
      servers.map(async ({ node, api }) => ({ from, to: node, answer: await outcomeOf(exchange.show(api, made)) })),
    );
    return exchange.remove ? [...shown, { from, answer: await outcomeOf(exchange.remove(first, made)) }] : shown;
  });
  return (await Promise.all(rounds)).flat();
}

function failureOf(handovers: Handover[], noun: string, fix: string): Verdict | undefined {
  const failed = handovers.flatMap(({ from, to, answer }) => (isFailure(answer) ? { from, to, ...answer } : []));
  const [first] = failed;
  if (!first) return undefined;
  const isEverywhere = handovers.every(({ from }) => failed.some((one) => one.from === from && one.to === undefined));
  if (isEverywhere) return fail([], `No ${noun} can be made and used: ${first.error}`, fix);
  const phrases = failed.map(({ from, to, error }) =>
    to ? `${to} does not accept a ${noun} from ${from} (${error})` : `${from} fails on a ${noun} (${error})`,
  );
  return fail(blamePairs(failed.map(({ from, to = from }) => [from, to])), listOf(phrases.slice(0, 2), "; "), fix);
}
