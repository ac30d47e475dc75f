// Which webhooks and aggregated APIs are faults. test/matrix/unforeseen has one of each on a real lab.
import { expect, test } from "vitest";
import { deadBackends } from "../../../engine/doctor/inspection/backends.js";

const service = { namespace: "default", name: "vault" };
const GONE = { services: [], endpoints: [] };
const UNREADY = { services: [{ spec: {} }], endpoints: [{ subsets: [{ notReadyAddresses: [{ ip: "10.42.0.9" }] }] }] };
const READY = { services: [{ spec: {} }], endpoints: [{ subsets: [{ addresses: [{ ip: "10.42.0.9" }] }] }] };
const EXTERNAL = { services: [{ spec: { type: "ExternalName" } }], endpoints: [] };

async function faultsOf(key, object, behind) {
  const list = async (path, schema) => ({ items: behind[/(\w+)\?/.exec(path)[1]].map((item) => schema.parse(item)) });
  const found = await deadBackends({ list }, { items: { [`object ${key}`]: { object } }, unseen: [] });
  return found.map(({ fault }) => fault);
}

test.for([
  ["whose Service is gone", {}, GONE, ["api.webhook-down"]],
  ["without a ready pod", {}, UNREADY, ["api.webhook-down"]],
  ["with a ready pod", {}, READY, []],
  ["outside the cluster", {}, EXTERNAL, []],
  ["that may fail", { failurePolicy: "Ignore" }, GONE, []],
  // These two are differences, which become causes only near to something that fails.
  ["that waits for a label", { objectSelector: { matchLabels: { inject: "yes" } } }, GONE, [undefined]],
  ["for its own kinds", { rules: [{ apiGroups: ["cert-manager.io"], resources: ["*"] }] }, GONE, [undefined]],
])("a webhook %s", async ([, more, behind, faults]) => {
  const rules = [{ apiGroups: [""], resources: ["secrets"] }];
  const webhooks = [{ name: "inject.vault.test", clientConfig: { service }, rules, ...more }];
  expect(await faultsOf("MutatingWebhookConfiguration vault", { webhooks }, behind)).toEqual(faults);
});

test.for([
  ["whose Service is gone", { service }, GONE, ["api.aggregated-down"]],
  ["with a ready pod", { service }, READY, []],
  ["that the API server serves itself", {}, GONE, []],
])("an APIService %s", async ([, spec, behind, faults]) => {
  expect(await faultsOf("APIService v1.vault.test", { spec }, behind)).toEqual(faults);
});
