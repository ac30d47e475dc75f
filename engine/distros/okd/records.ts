// What OKD 4 needs of the site before it starts: two DNS records, no wildcard above them, and two free addresses.
import { randomBytes } from "node:crypto";
import { messageOf } from "../../contracts/error.js";
import type { Plan } from "../../contracts/plan.js";
import { resolveAt, resolveHere } from "../../kubernetes/dns.js";
import { open, type Server } from "../../kubernetes/http.js";
import { attemptServer, type Failure } from "../../kubernetes/observation.js";

const PORTS_TRIED = [22, 443, 6443];
// A neighbour answers at once, and ARP gives up after this long.
const KNOCK_MS = 3000;

export interface Lookup {
  /** As it would stand in a zone. */
  record: string;
  /** Absent for the name that must not resolve. */
  expected?: string;
  server: string;
  answer: string[] | Failure;
}

export interface RecordsEvidence {
  lookups: Lookup[];
  /** The VIPs at which something answers, where none should yet. */
  taken: string[];
}

/** Asks the nodes' own name servers. With DHCP those are not known, and the workstation's must do. */
export function lookUpRecords(
  { cluster, network }: Plan,
  from: Server["from"],
  signal: AbortSignal,
): Promise<Lookup[]> {
  const { apiName = "", appsDomain, vips } = cluster.openshift ?? {};
  const wanted = [
    { record: apiName, expected: vips?.api },
    { record: `*.${appsDomain}`, expected: vips?.ingress },
    // The installer asks for this very name.
    { record: apiName.replace(/^api/, "validateNoWildcardDNS") },
  ];
  const servers = network.dns.length > 0 ? network.dns : [undefined];
  const lookups = servers.flatMap((address) =>
    wanted.map(async (one) => {
      const name = one.record.replace("*", `labwright-${randomBytes(4).toString("hex")}`);
      const answer = await attemptServer(address ? resolveAt({ from, address }, name, signal) : resolveHere(name));
      return { ...one, server: address ?? "this machine's resolver", answer };
    }),
  );
  return Promise.all(lookups);
}

/** A refusal shows a machine as surely as a connection does. One that drops everything stays unseen. */
export async function takenVips({ cluster }: Plan, from: Server["from"], signal: AbortSignal): Promise<string[]> {
  const answers = (address: string, port: number): Promise<boolean> =>
    open({ from, address, port }, AbortSignal.any([signal, AbortSignal.timeout(KNOCK_MS)])).then(
      (connection) => Boolean(connection.destroy()),
      (error: unknown) => /ECONNREFUSED|Connection refused/.test(messageOf(error)),
    );
  const taken = Object.values(cluster.openshift?.vips ?? {}).map(async (vip) =>
    (await Promise.all(PORTS_TRIED.map((port) => answers(vip, port)))).includes(true) ? [vip] : [],
  );
  return (await Promise.all(taken)).flat();
}
