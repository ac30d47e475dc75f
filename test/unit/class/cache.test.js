import { expect, test } from "vitest";
import { rulesFor } from "../../../engine/baseline/firewall/rules.js";
import { mirrorFiles } from "../../../engine/baseline/steps/docker-service.js";
import { hubPullsOf } from "../../../engine/catalogue.js";
import { cachePlan, describePulls, usingCache, wantsCache } from "../../../engine/class/cache/plan.js";
import { requirePublicToken } from "../../../engine/class/cache/token.js";
import { isCopyOf } from "../../../engine/lab/copy-names.js";
import { readPattern } from "../../../engine/lab/pattern.js";
import { testContext } from "../../support/context.js";
import { expectOnly, labFile, planOf, problemsOf, VSPHERE } from "../spec/labs.js";
import { scratchFolder, serve } from "../workstation/server.js";

const patternOf = (more) => readPattern(labFile(JSON.stringify({ name: "demo", ...VSPHERE, ...more })));
const seats = [{ number: 1, addresses: { "demo-1": "192.0.2.11" } }];
const record = { id: "abc", seats, cache: "192.0.2.12" };

test("a seat makes 33 pulls, and none where the images come from elsewhere", () => {
  const labs = [
    VSPHERE,
    {},
    { ...VSPHERE, registry: "a.test" },
    { ...VSPHERE, cluster: "none" },
    { ...VSPHERE, cluster: "rke2" },
  ];
  expect(labs.map((lab) => hubPullsOf(planOf(lab)))).toEqual([33, 0, 0, 0, 3]);
  expect(describePulls(planOf(VSPHERE), 3, false).isTooMany).toBeUndefined();
  expect(describePulls(planOf(VSPHERE), 4, false)).toMatchObject({
    isTooMany: true,
    text: expect.stringContaining("enough for 3 seats"),
  });
  expect(describePulls(planOf(VSPHERE), 20, true).isTooMany).toBeUndefined();
});

test("a new class gets a cache, and an existing one only when its file asks", () => {
  const old = { id: "abc", seats };
  expect(wantsCache(patternOf(), undefined)).toBe(true);
  expect(wantsCache(patternOf({ registry: "a.test" }), undefined)).toBe(false);
  expect(wantsCache(patternOf(), old)).toBe(false);
  expect(wantsCache(patternOf({ imageCache: true }), old)).toBe(true);
  expect(wantsCache(patternOf({ imageCache: false }), record)).toBe(false);
  expectOnly(problemsOf({ imageCache: true }), "imageCache", /has the images of the local target/);
});

test("only the seats reach the cache, and they never learn of its token", () => {
  const pattern = patternOf({ proxy: "http://proxy.test:3128", imageCache: { user: "ada", token: { env: "HUB" } } });
  const plan = cachePlan(pattern, record);
  expect(rulesFor(plan, plan.nodes[0], 22).inbound.filter(({ ports }) => ports !== "22")).toEqual([
    { protocol: "tcp", ports: "5000", source: "192.0.2.11" },
  ]);
  expect(isCopyOf("demo", { lab: plan.name, ...plan.terms })).toBe(true);

  const seat = usingCache(pattern.plan, record.cache);
  expect(seat).toMatchObject({
    hubMirror: "http://192.0.2.12:5000",
    proxy: { noProxy: expect.arrayContaining(["192.0.2.12"]) },
  });
  expect(JSON.stringify(seat)).not.toContain("HUB");
});

test("Docker's own settings stay beside the mirror, which goes with the cache", () => {
  const editFor = (hubMirror) => mirrorFiles({ hubMirror, terms: { class: "abc" } })[0].content;
  const [cached, direct] = [editFor("http://192.0.2.12:5000"), editFor(undefined)];
  const edited = cached('{"mtu": 1400, "registry-mirrors": ["https://a.test"]}');
  expect(JSON.parse(edited)).toMatchObject({
    mtu: 1400,
    "registry-mirrors": ["http://192.0.2.12:5000", "https://a.test"],
  });
  expect([cached(edited), cached("{broken"), direct("")]).toEqual([edited, "{broken", ""]);
  expect(JSON.parse(direct(edited))).toEqual({ mtu: 1400, "registry-mirrors": ["https://a.test"], labels: [] });
});

test.for([
  ["dckr_pat_a", { scope: "repo:public_read" }, undefined],
  ["dckr_pat_a", { scope: "repo:read" }, /repo:read, which every student/],
  ["dckr_pat_a", { scope: ["repo:public_read", "repo:write"] }, /repo:write/],
  ["dckr_pat_a", {}, /does not tell/],
  ["a password", { scope: "repo:public_read" }, /not a personal access token/],
])("the token %s with %j", async ([value, claims, refusal]) => {
  scratchFolder();
  const session = `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2ln`;
  const { origin } = await serve((_request, response) => response.end(JSON.stringify({ access_token: session })));
  const checking = requirePublicToken({ user: "ada", token: { value } }, testContext(), origin);
  await (refusal ? expect(checking).rejects.toThrow(refusal) : expect(checking).resolves.toBeUndefined());
});
