import { SERVICES, type ServicesPlan } from "../../contracts/services.js";
import type { Gate } from "../../gates/gate.js";
import { loadBalancerAnswers } from "./load-balancer.js";
import { metricsNodes } from "./metrics.js";
import { networkPolicy } from "./network-policy.js";
import { storageVolume } from "./storage.js";

const GATES = { storage: storageVolume, metrics: metricsNodes, networkPolicy, loadBalancer: loadBalancerAnswers };

export function gatesOf(services: ServicesPlan): Gate[] {
  return SERVICES.flatMap((name): Gate[] => (services[name] ? [GATES[name]] : []));
}
