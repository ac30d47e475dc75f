import { expect, test } from "vitest";
import { COLLECTIONS } from "../../../engine/gates/probe/manifests.js";
import { ProbeWorkload } from "../../../engine/gates/probe/workload.js";

const { signal } = new AbortController();
const plan = {
  nodes: [
    { name: "a", roles: ["etcd"] },
    { name: "b", roles: ["worker"] },
    { name: "spare", roles: [] },
  ],
  cluster: {},
  network: { domain: "lab.test" },
  gates: { image: "box:1" },
};

/** Stands in for the API: it stores objects by path, and selects them by label. */
function memoryApi(classes = [{ metadata: { name: "first" } }]) {
  const objects = new Map();
  const api = {
    objects,
    now: 0,
    admit: async () => {},
    ofKind: (kind) => [...objects.values()].filter((object) => object.kind === kind),
    reach: async () => {},
    delete: async (path) => void objects.delete(path),
    async create(collection, object) {
      await api.admit(object);
      const metadata = { ...object.metadata, creationTimestamp: new Date(api.now).toISOString() };
      objects.set(`${collection}/${metadata.name}`, { ...object, metadata, status: { phase: "Pending" } });
    },
    async list(path, schema) {
      const [collection, query] = path.split("?");
      const [label, value] = new URLSearchParams(query).get("labelSelector")?.split("=") ?? [];
      const matches = ([at, { metadata }]) => at.startsWith(collection) && (!value || metadata.labels[label] === value);
      const items = collection.endsWith("classes") ? classes : [...objects].filter(matches).map(([, object]) => object);
      return { items: items.map((item) => schema.parse(item)), now: api.now };
    },
  };
  return api;
}

test("makes a pod on each cluster node and an Ingress of the default class, then removes it all", async () => {
  const annotations = { "ingressclass.kubernetes.io/is-default-class": "true" };
  const api = memoryApi([{ metadata: { name: "first" } }, { metadata: { name: "usual", annotations } }]);
  const probe = new ProbeWorkload(api, plan, 0);
  await probe.ensureIngress(signal);
  expect(api.ofKind("Pod").map(({ spec }) => spec.nodeName)).toEqual(["a", "b"]);
  const rules = [{ host: `${probe.nonce}.probe.lab.test` }];
  expect(api.ofKind("Ingress")).toMatchObject([{ spec: { ingressClassName: "usual", rules } }]);
  await probe.remove();
  expect(api.objects.size).toBe(0);
});

test("asks again for an Ingress that a webhook refused", async () => {
  const api = memoryApi();
  const probe = new ProbeWorkload(api, plan, 0);
  api.admit = async ({ kind }) => kind === "Ingress" && Promise.reject(new Error("failed calling webhook"));
  await expect(probe.ensureIngress(signal)).rejects.toThrow("Ingress: failed calling webhook");
  api.admit = async () => {};
  await probe.ensureIngress(signal);
  expect(api.ofKind("Ingress")).toMatchObject([{ spec: { ingressClassName: "first" } }]);
});

test("makes a pod again that failed or was deleted", async () => {
  const api = memoryApi();
  const probe = new ProbeWorkload(api, plan, 0);
  await probe.deploy(signal);
  const [first, second] = api.ofKind("Pod");
  first.status = { phase: "Failed", reason: "Evicted" };
  await api.delete(`${COLLECTIONS.pods}/${second.metadata.name}`);
  expect(await probe.pods(signal)).toMatchObject([{ reason: "Evicted" }, { reason: "Deleted" }]);
  expect(await probe.pods(signal)).toMatchObject([{ reason: "Pending" }, { reason: "Pending" }]);
});

test("leaves nothing when it is removed while creations are on their way", async () => {
  const api = memoryApi();
  const probe = new ProbeWorkload(api, plan, 0);
  let removal;
  api.admit = async () => {
    await new Promise(setImmediate);
    removal ??= probe.remove();
    await new Promise(setImmediate);
  };
  await expect(probe.ensureIngress(signal)).rejects.toThrow("removed");
  await removal;
  expect(api.objects.size).toBe(0);
});

test("sweeps a killed run's objects, but not those of a run that may still be waiting", async () => {
  const api = memoryApi();
  const [killed, patient, next] = [0, 3600, 0].map((timeout) => new ProbeWorkload(api, plan, timeout));
  await killed.ensureIngress(signal);
  await patient.ensureIngress(signal);
  api.now = 600_000;
  await next.deploy(signal);
  await next.remove();
  expect([...api.objects.keys()]).toEqual(Array(4).fill(expect.stringContaining(patient.nonce)));
});
