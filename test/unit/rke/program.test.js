import { afterEach, expect, test, vi } from "vitest";
import { parseLogLine } from "../../../engine/distros/rke/log.js";
import { environmentFor, withNames } from "../../../engine/distros/rke/program.js";
import { newestState, parseRkeState } from "../../../engine/distros/rke/state.js";
import { planFromArgs } from "../../../engine/lab/load.js";
import { testContext } from "../../support/context.js";

const plan = planFromArgs({ name: "demo" }, "/");

afterEach(() => vi.unstubAllEnvs());

test.for([
  ['time="t" level=fatal msg="Get \\"https://x\\": timeout\\n"', "fatal", 'Get "https://x": timeout'],
  ['time="t" level=info msg=done', "info", "done"],
  ["panic: runtime error", "unknown", "panic: runtime error"],
])("reads the log line %s", ([line, level, message]) => {
  expect(parseLogLine(line)).toEqual({ level, message });
});

test("addresses in rke's messages become node names", () => {
  expect(withNames("host [172.28.0.12] and [172.28.0.121]", plan)).toBe("host [demo-2] and [172.28.0.121]");
});

test("rke gets the proxy for all but the nodes, and none of Pulumi's secrets", () => {
  vi.stubEnv("PULUMI_CONFIG_PASSPHRASE", "hidden");
  vi.stubEnv("PROXY_PASSWORD", "a@b%c");
  const proxy = { url: "http://proxy.example.test:3128", user: "me", password: { env: "PROXY_PASSWORD" } };
  const env = environmentFor(planFromArgs({ name: "demo", proxy }, "/"));
  expect(env.HTTPS_PROXY).toBe("http://me:a%40b%25c@proxy.example.test:3128/");
  expect(env.NO_PROXY.split(",")).toEqual(expect.arrayContaining(["172.28.0.11", "172.28.0.13"]));
  expect(Object.values(env)).not.toContain("hidden");
});

const stateWith = (ca) => {
  const pair = { certificatePEM: ca, keyPEM: "key" };
  return { desiredState: { certificatesBundle: { "kube-ca": pair, "kube-admin": pair } } };
};
const installed = (serial, ca = "ours") => ({ format: 1, serial, digest: "", instances: {}, rke: stateWith(ca) });

test("a state without certificates is refused, since rke would make a new CA", () => {
  expect(() => parseRkeState("{}")).toThrow();
  expect(() => parseRkeState(JSON.stringify(stateWith("ours")).slice(0, 40))).toThrow();
});

test("the nodes' newest copy of the state wins, unless it is damaged or another cluster's", async () => {
  const copies = {
    "demo-1": JSON.stringify(installed(2)),
    "demo-2": '{"format',
    "demo-3": JSON.stringify(installed(9, "x")),
  };
  const fleet = { plan, hosts: { get: (name) => ({ readFile: async () => copies[name] }) } };
  const newest = async (stored) => (await newestState(stateWith("ours"), stored, fleet, testContext())).serial;
  expect([await newest(undefined), await newest(installed(1)), await newest(installed(3))]).toEqual([2, 2, 2]);
  delete copies["demo-1"];
  expect(await newest(installed(3))).toBe(3);
});
