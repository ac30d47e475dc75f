import { listOf } from "../../contracts/phrases.js";
import { prevailing } from "../../gates/blame.js";
import { isRefusal } from "../../kubernetes/observation.js";
import type { Cause, Finding, Traits } from "../cause.js";
import type { Certificate } from "../evidence/evidence.js";
import type { SeenEvidence } from "../evidence/seen.js";
import { NO_CLUSTER, NO_NODE, together } from "./effects.js";

const DAY = 86_400_000;
// The evidence takes a while to gather, and an installer to start.
const LEEWAY = 30_000;
const UNKNOWN_SIGNER = /unable to verify|self.signed|unknown ca|signature failure|unable to get (local )?issuer/i;

export const staleCa = {
  id: "certificates.stale-ca",
  area: "certificates",
  title: "A node trusts the CA of an earlier cluster",
  explanation:
    "rke makes a new CA when `cluster.rkestate` is lost, and replaces neither a node's certificates nor its running containers. The node then never joins: etcd logs `unknown authority`, and rke ends in `TLS handshake timeout` or `bad certificate`. Each node's CA is compared with the installer's, or else with the other nodes'.",
  hint: "Do all nodes trust the same CA? Compare fingerprints.",
  hopelessIn: "install",
  leadsTo: together(NO_NODE, NO_CLUSTER, { here: ["leftovers", "certificates", "network.port-in-use"] }),
  find(seen, traits): Finding[] {
    const held = seen.nodes.flatMap((node) => (node.certificates.ca ? [{ node, ca: node.certificates.ca }] : []));
    const issued = seen.lab.issued?.ca.fingerprint;
    const isDoctor = seen.purpose === "doctor";
    const expected = issued ?? (isDoctor ? prevailing(held.map(({ ca }) => ca.fingerprint)) : undefined);
    const inFiles = held
      .filter(({ node, ca }) => ca.fingerprint !== expected && (isDoctor || !node.isOurs))
      .map(({ node, ca }): Finding => ({
        nodes: [node.name],
        problem: "holds the CA of another cluster",
        evidence: [
          `${node.name}: ${ca.name} is ${short(ca.fingerprint)}, made ${ca.notBefore}`,
          expected
            ? `${issued ? "The installer's" : "The other nodes'"} CA is ${short(expected)}`
            : "No installer's state is at hand for it",
          ...node.quote("log etcd", /unknown authority|bad certificate/, 1),
        ],
        fix: seen.lab.installed
          ? "Put the cluster's CA back on NODES, from another node, and restart the services there."
          : `Bring back the state that made that CA, or use other machines. ${wipe(traits)}`,
      }));
    return inFiles.length > 0 || !isDoctor ? inFiles : servedWithOldCa(seen, traits);
  },
} satisfies Cause;

export const notYetValid: Cause = {
  id: "certificates.not-yet-valid",
  area: "certificates",
  title: "Certificates are dated in the future",
  explanation:
    "They were made on a machine whose clock was ahead. Every port is open and the nodes' clocks agree, but etcd logs `not yet valid`, and rke ends in `TLS handshake timeout`. Setting the clock does not repair certificates that are already made.",
  hint: "Compare the certificates' dates with the nodes' clocks.",
  hopelessIn: "install",
  leadsTo: together(NO_NODE, NO_CLUSTER),
  find: (seen) =>
    byDate(
      seen,
      ({ notBefore }, now) => (Date.parse(notBefore) > now + LEEWAY ? `is valid from ${notBefore}` : undefined),
      {
        problem: "certificates are not valid yet",
        fix: "Set the clock of the machine that made them, then make them again: `labwright recreate`, or a new state file for rke.",
      },
    ),
};

export const expired: Cause = {
  id: "certificates.expired",
  area: "certificates",
  title: "Certificates have expired",
  explanation:
    "A lab that was off for long finds its certificates out of date. Within 30 days of that it is a warning.",
  hint: "Compare the certificates' dates with the nodes' clocks.",
  proof: "recording",
  hopelessIn: "install",
  leadsTo: together(NO_NODE, NO_CLUSTER),
  find(seen, { advice }) {
    const endsWithin =
      (days: number) =>
      (certificate: Certificate, now: number): string | undefined =>
        Date.parse(certificate.notAfter) < now + days * DAY ? `is valid until ${certificate.notAfter}` : undefined;
    const renew = advice?.renewCertificates;
    const fix = `If the clocks are right, run ${renew ? `${renew}, or ` : ""}\`labwright recreate\`.`;
    const past = byDate(seen, endsWithin(0), { problem: "certificates have expired", fix });
    return past.length > 0
      ? past
      : byDate(seen, endsWithin(30), { problem: "certificates expire soon", fix, warning: true });
  },
};

export const missingName: Cause = {
  id: "certificates.missing-name",
  area: "certificates",
  title: "The API's certificate lacks the address in use",
  explanation:
    "The API is reached through a name, a load balancer or a new address that its certificate does not list.",
  hint: "Which names does the API's certificate list?",
  proof: "recording",
  hopelessIn: "gates",
  leadsTo: NO_CLUSTER,
  find: (seen, { advice }) =>
    ["api.ready", "api.endpoint"]
      .flatMap((id) => seen.failedGate(id) ?? [])
      .filter(({ summary }) => summary.includes("does not match certificate's altnames"))
      .map(({ nodes, summary }) => ({
        nodes,
        problem: "the API's certificate does not list the address in use",
        evidence: [summary],
        fix: advice?.namesSetting
          ? `Add it to \`${advice.namesSetting}\` in \`cluster.settings\`, and run \`labwright up\`.`
          : "Reach the API by a name that its certificate lists.",
      })),
};

export const leftovers: Cause = {
  id: "leftovers.cluster",
  area: "leftovers",
  title: "A node holds what is left of another cluster",
  explanation:
    "It has the files of kubeadm, K3s or RKE2, or etcd data that no certificate goes with. A new etcd member would take the old cluster's identity from that data. Nothing is installed on such a node, and nothing is wiped unless asked.",
  hint: "Were these machines used before?",
  leadsTo: { here: ["network.port-in-use"] },
  find({ nodes, purpose }, traits) {
    const hasCluster = nodes.some((node) => node.holdsCluster);
    return nodes.flatMap((node): Finding | [] => {
      const traces = node.lines("traces").filter((path) => !(hasCluster && path.endsWith("/member")));
      if (traces.length === 0) return [];
      const isEtcdAlone = traces.every((path) => path.endsWith("/member"));
      return {
        nodes: [node.name],
        problem: isEtcdAlone ? "holds the etcd data of an earlier cluster" : "holds a cluster of another installer",
        evidence: traces.map((path) => `${node.name} has ${path}`),
        fix: isEtcdAlone ? wipe(traits) : "Use other machines, or remove that cluster with the tool that installed it.",
        warning: purpose === "doctor" && hasCluster,
      };
    });
  },
};

/** The files were replaced, and the process that read the old ones still runs. */
function servedWithOldCa({ etcd }: SeenEvidence, traits: Traits): Finding[] {
  return etcd.flatMap(({ node, view }): Finding[] => {
    if (!isRefusal(view) || !UNKNOWN_SIGNER.test(view.error)) return [];
    const problem = "etcd serves a certificate that the node's own CA did not sign";
    const fix = `Restart etcd on NODES, so that it reads its files again. If it stays so, the files are of two clusters. ${wipe(traits)}`;
    return [{ nodes: [node], problem, evidence: [`${node}: ${view.error}`], fix }];
  });
}

/** Judges what a node holds, and what the installer would give it, by that node's clock. */
function byDate(
  { nodes, lab: { issued } }: SeenEvidence,
  flawOf: (certificate: Certificate, now: number) => string | undefined,
  texts: Pick<Finding, "problem" | "fix" | "warning">,
): Finding[] {
  return nodes.flatMap((node): Finding[] => {
    const held = node.certificates.ca ? node.certificates : issued;
    const all = held?.ca ? [held.ca, ...held.others] : [];
    const flawed = all.filter((certificate) => flawOf(certificate, node.now));
    const [first] = flawed;
    if (!first) return [];
    const evidence = [
      `${node.name}: ${first.name} ${flawOf(first, node.now)}, and the time there is ${new Date(node.now).toISOString()}`,
      `Affected: ${listOf(flawed.map(({ name }) => name))}`,
    ];
    return [{ nodes: [node.name], evidence, ...texts }];
  });
}

function wipe({ advice }: Traits): string {
  return `If that cluster is of no use, ${advice?.wipe ?? "uninstall it with the tool that installed it"}.`;
}

function short(fingerprint: string): string {
  return `${fingerprint.slice(0, 23)}…`;
}
