import type { Cause } from "../../../doctor/cause.js";
import type { SeenEvidence } from "../../../doctor/evidence/seen.js";
import { isRefusal } from "../../../kubernetes/observation.js";
import { createRecords, describeLookup, isWrong } from "../gates/dns-records.js";
import type { RecordsEvidence } from "../records.js";

const ofOkd = { area: "records" } as const satisfies Partial<Cause>;

export const missing: Cause = {
  ...ofOkd,
  id: "records.missing",
  title: "The cluster's two DNS records are missing or wrong",
  explanation:
    "The API's name must resolve to the API's VIP, and every name under the apps domain to the ingress VIP. The installer does not check this. Without them, nobody reaches the cluster by name, and its console and login fail. The nodes' own name servers are asked, over TCP.",
  hint: "Look up the API's name, and a name that you make up under the apps domain.",
  leadsTo: { anywhere: ["dns.records", "api.endpoint"] },
  find(seen) {
    const { lookups } = recordsIn(seen);
    const wrong = lookups.filter(isWrong);
    if (wrong.length === 0) return [];
    const isSilent = wrong.every(({ answer }) => isRefusal(answer));
    const problem = isSilent ? "a name server does not answer" : "the cluster's DNS records are missing or wrong";
    const fix = isSilent
      ? `Check network.dns, and that 53/tcp is open to it. ${createRecords(lookups)}`
      : createRecords(lookups);
    return [{ problem, evidence: wrong.map(describeLookup), fix }];
  },
};

export const wildcard: Cause = {
  ...ofOkd,
  id: "records.wildcard",
  title: "A wildcard covers the cluster's whole domain",
  explanation:
    "The installer's hosts look up a made-up name beside the API's, and never start if it resolves. Only the apps domain may have a wildcard. Once the cluster is installed, it is a warning.",
  hint: "Does a name that you make up beside the API's resolve?",
  find: (seen) =>
    recordsIn(seen)
      .lookups.filter(({ expected, answer }) => !expected && Array.isArray(answer) && answer.length > 0)
      .map((lookup) => ({
        problem: `every name under ${seen.lab.name}.${seen.lab.network.domain} resolves`,
        evidence: [describeLookup(lookup)],
        fix: "Remove that wildcard, or set `network.domain` to a zone that has none.",
        warning: seen.lab.installed,
      })),
};

export const addressTaken: Cause = {
  ...ofOkd,
  id: "records.vip-taken",
  title: "A VIP is in use",
  explanation:
    "Something accepts or refuses a connection at an address that the cluster is about to take. A firewall that rejects in its place looks the same.",
  hint: "Who answers at the two VIPs?",
  find: (seen) =>
    recordsIn(seen).taken.map((vip) => ({
      problem: `something already answers at the VIP ${vip}`,
      fix: "Set `cluster.apiVip` and `cluster.ingressVip` to free addresses.",
    })),
};

/** Has only the look-ups that came to a result. */
function recordsIn(seen: SeenEvidence): RecordsEvidence {
  const { lookups, taken } = seen.part("records", "the DNS records");
  return { lookups: lookups.filter(({ record, answer }) => seen.wasSeen(answer, `the record ${record}`)), taken };
}
