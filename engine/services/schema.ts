import { z } from "zod";
import { flag, textOf } from "../spec/fields.js";
import { isAddress, toNumber } from "../spec/ipv4.js";

const addresses = textOf((text) => {
  const [first = "", last = "", more] = text.split(/\s*-\s*/);
  return more === undefined && isAddress(first) && isAddress(last) && toNumber(first) <= toNumber(last);
}, "a first and a last address, such as 192.0.2.200-192.0.2.219");

export const services = z.union([
  flag,
  z.strictObject({
    storage: flag.optional().describe("A default storage class, whose volumes are folders on the nodes."),
    metrics: flag.optional().describe("metrics-server, for `kubectl top` and autoscalers."),
    networkPolicy: flag.optional().describe("NetworkPolicies are enforced."),
    loadBalancer: z
      .union([
        flag,
        z.strictObject({ addresses: addresses.describe("Free addresses of the nodes' subnet, one for each Service.") }),
      ])
      .optional()
      .describe("A Service of type LoadBalancer gets the nodes' addresses, or one from a range."),
  }),
]);
