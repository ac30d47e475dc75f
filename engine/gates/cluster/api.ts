import { count, listOf } from "../../contracts/phrases.js";
import { apiServers } from "../../kubernetes/api.js";
import { describeReply, type Reply, send } from "../../kubernetes/http.js";
import { attempt, type Failure, isFailure } from "../../kubernetes/observation.js";
import { type Gate, isBehindBastion } from "../gate.js";
import { fail, failOn, faultsOf, pass, skipped } from "../verdicts.js";

export type Answer = Pick<Reply, "status" | "body"> | Failure;

export const apiReady: Gate<{ node: string; answer: Answer }[]> = {
  id: "api.ready",
  needs: [],
  cheap: true,

  observe: ({ fleet, access }, signal) =>
    Promise.all(
      apiServers(fleet, access.credentials).map(async ({ node, server, readyPath }) => {
        return { node, answer: await attempt(send(server, { path: readyPath }, signal)) };
      }),
    ),

  judge(servers) {
    const faults = faultsOf(servers, ({ answer }) => unreadiness(answer));
    if (faults.length === 0) return pass(`${count(servers.length, "API server")} ready`);
    // A server that lacks only etcd suffers from a fault elsewhere.
    const nodes = servers.filter(({ answer }) => unreadiness(answer) && !lacksOnlyEtcd(answer)).map(({ node }) => node);
    const fix = `Start kube-apiserver on ${listOf(nodes)}, or read its log there. If etcd fails too, repair it first.`;
    return { ...failOn(faults, nodes.length > 0 ? fix : "Repair etcd: the API servers wait for it."), nodes };
  },
};

export function unreadiness(answer: Answer): string | undefined {
  if (isFailure(answer)) return `the API server does not answer (${answer.error})`;
  if (answer.status === 200) return undefined;
  const failing = failingParts(answer);
  return `the API server is not ready (${failing ? `failing: ${listOf(failing)}` : describeReply(answer)})`;
}

function failingParts(answer: Answer): string[] | undefined {
  return isFailure(answer) ? undefined : (answer.body.match(/(?<=^\[-\])\S+/gm) ?? undefined);
}

function lacksOnlyEtcd(answer: Answer): boolean {
  return failingParts(answer)?.every((part) => part.startsWith("etcd")) ?? false;
}

/** There is no answer where the workstation has no way to the server. */
export const apiEndpoint: Gate<{ server: string; answer?: Answer }> = {
  id: "api.endpoint",
  needs: ["api.ready"],
  cheap: true,

  async observe({ fleet, access: { server, servername, credentials } }, signal) {
    if (isBehindBastion(fleet) && !fleet.endpoints.api) return { server };
    const { hostname, port } = new URL(server);
    const direct = { address: hostname, port: Number(port || 443), tls: credentials, servername };
    return { server, answer: await attempt(send(direct, { path: "/version" }, signal)) };
  },

  judge({ server, answer }) {
    if (!answer) return skipped(`The nodes are behind a bastion, so ${server} is not dialled from this machine`);
    if (!isFailure(answer) && answer.status === 200) return pass(`${server} answers from this machine`);
    const cause = isFailure(answer) ? answer.error : describeReply(answer);
    const fix = `Let this machine reach ${server} (route, VPN, firewall), or add api.endpoint to gates.skip.`;
    return fail([], `The kubeconfig's server ${server} does not work from this machine (${cause})`, fix);
  },
};
