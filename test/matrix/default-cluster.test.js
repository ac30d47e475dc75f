// The cluster.yml that real users get: rke's own manifests, with stand-ins for Rancher's images from a slow Docker Hub.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startSiteWithHub } from "../support/hub/hub.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

let site, lab;
const verb = async (...args) => expectExit(await lab.labwright([...args, "--json"])).json;

beforeAll(async () => {
  site = await startSiteWithHub({ limit: 100, seconds: 10, routes: [11, 12, 13].map((last) => `172.29.50.${last}`) });
  const target = { ...site.args.target, endpoints: site.net.endpoints };
  lab = await makeLab({ ...site.args, target, cluster: { kind: "rke", version: "1.30.3" } });
});
afterAll(async () => {
  await site?.stop();
  lab?.remove();
});

test("it passes every gate, with Canal and ingress-nginx behind the firewall", { timeout: 20 * 60_000 }, async () => {
  const plan = await verb("plan");
  expect(plan.cluster.settings).toEqual({});
  const { checks } = await verb("up");
  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);

  const { stdout } = await lab.labwright(["kubectl", "--", "get", "daemonsets", "--all-namespaces", "-o", "name"]);
  expect(stdout.split("\n").sort()).toEqual(["daemonset.apps/canal", "daemonset.apps/nginx-ingress-controller"]);
  expect(Math.abs((await site.hub.asked()).pulls.length - plan.pulls)).toBeLessThan(plan.pulls / 4);
});

test("the doctor finds nothing there", async () => {
  expect((await verb("doctor")).causes).toEqual([]);
});
