import type { DistroGates } from "../../../gates/gate.js";
import { openShiftGates } from "../../openshift/gates.js";
import { apiVip } from "./api-vip.js";
import { dnsRecords } from "./dns-records.js";
import { ingressController } from "./ingress-controller.js";
import { apiOperators, apiVersion } from "./operators.js";
import { apiRevisions, etcdRevisions } from "./revisions.js";

export const gates: DistroGates = {
  ...openShiftGates,
  own: {
    "etcd.members": [etcdRevisions],
    "api.ready": [apiRevisions, apiVip],
    "api.endpoint": [apiVersion, apiOperators],
    "dns.service": [dnsRecords, ingressController],
  },
};
