import { expect, test, vi } from "vitest";
import { onDemand } from "../../../components/provider/on-demand.js";
import { LabProvider } from "../../../components/provider/provider.js";
import { gates } from "../../../components/provider/resources/gates.js";
import { machine } from "../../../components/provider/resources/machine.js";
import { unwrapSecrets, wrapSecret } from "../../../components/secret-values.js";
import { LabError } from "../../../engine/contracts/error.js";
import { reveal } from "../../../engine/workstation/secrets.js";

const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const urn = (type) => `urn:pulumi:dev::labs::labwright:index:Lab$labwright:index:${type}::demo`;
const providerOf = (resources, listen = () => {}) => new LabProvider("0.0.0", resources, listen);

test("secret outputs and secret inputs go back wrapped, and no undefined goes back at all", async () => {
  const apply = async (inputs) => ({ mark: { lab: inputs.plan.target.password.value, expires: undefined }, seed: "s" });
  const inputs = { plan: { target: { password: { value: wrapSecret("seen") } } } };
  const { outs } = await providerOf({ scope: { apply } }).create(urn("Scope"), inputs);
  expect(outs).toStrictEqual({
    plan: wrapSecret(unwrapSecrets(inputs.plan)),
    mark: { lab: "seen" },
    seed: wrapSecret("s"),
    revision: expect.any(String),
    drift: [],
  });
});

const node = { name: "demo-1", address: "172.28.0.11", size: { cpus: 2 } };
const inputs = {
  target: { kind: "local" },
  network: { gateway: "172.28.0.1" },
  node,
  os: "debian-13",
  seed: wrapSecret("s"),
};
const state = { ...inputs, machine: wrapSecret({}), revision: "r", drift: [] };

test.for([
  ["nothing changed", state, inputs, false, false],
  ["drift", { ...state, drift: ["it is stopped"] }, inputs, true, false],
  ["another size", state, { ...inputs, node: { ...node, size: { cpus: 4 } } }, true, false],
  ["another address", state, { ...inputs, node: { ...node, address: "172.28.0.12" } }, true, true],
  ["another system", state, { ...inputs, os: "rocky-9" }, true, true],
  ["a value that a preview does not know", state, { ...inputs, node: UNKNOWN }, true, false],
])("the diff of a machine with %s", async ([, olds, news, changes, replaced]) => {
  const diff = await providerOf({ machine }).diff("id", urn("Machine"), olds, news);
  expect([diff.changes, diff.replaces.length > 0]).toEqual([changes, replaced]);
});

test.for([
  ["always", true],
  ["changes", false],
])("gates set to run: %s", async ([run, changes]) => {
  const news = { plan: { gates: { run } } };
  const diff = await providerOf({ gates }).diff("id", urn("Gates"), { ...news, results: [], drift: [] }, news);
  expect(diff.changes).toBe(changes);
});

test("refresh records drift, and drops what is gone", async () => {
  const read = (found) => providerOf({ machine: { inspect: async () => found } }).read("id", urn("Machine"), state);
  expect(await read(["it is stopped"])).toEqual({ id: "id", props: { ...state, drift: ["it is stopped"] } });
  expect(await read(undefined)).toEqual({});
});

test("refresh keeps what it cannot see, and marks it for an update", async () => {
  const refusal = new LabError({ category: "infrastructure", code: "x", message: "Another certificate.", fix: "" });
  const provider = providerOf({ machine: { inspect: () => Promise.reject(refusal) } });
  const { props } = await provider.read("id", urn("Machine"), state);
  expect(props).toEqual({ ...state, drift: ["could not be inspected: Another certificate."] });
});

test("an error reaches Pulumi and the listener with secrets masked", async () => {
  const events = [];
  const apply = () => Promise.reject(new Error(`refused ${reveal({ value: "hunter22" })}`));
  const creating = providerOf({ site: { apply } }, (_, event) => events.push(event)).create(urn("Site"), {});
  await expect(creating).rejects.toThrow(/^refused \[secret\]\nFix: /);
  expect(events).toMatchObject([{ type: "error", error: { category: "bug", message: "refused [secret]" } }]);
});

test("cancel stops the calls in progress and waits for them", async () => {
  let ended = false;
  const apply = (_inputs, _previous, { signal }) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => setImmediate(reject, signal.reason))).finally(
      () => (ended = true),
    );
  const provider = providerOf({ site: { apply } });
  const failure = expect(provider.create(urn("Site"), {})).rejects.toThrow("interrupted");
  await provider.cancel();
  expect(ended).toBe(true);
  await failure;
});

test("a provider that is cancelled before it has loaded stays unloaded, and then refuses work", async () => {
  const apply = vi.fn();
  const load = vi.fn(async () => providerOf({ gates: { apply } }));
  const provider = onDemand("0.0.0", load);
  await provider.cancel();
  expect(load).not.toHaveBeenCalled();
  await expect(provider.create(urn("Gates"), {})).rejects.toThrow(/interrupted/i);
  expect(apply).not.toHaveBeenCalled();
});
