import { expect, test } from "vitest";
import { clustersSchema } from "../../../engine/distros/okd/assisted.js";
import { BootstrapWatch } from "../../../engine/distros/okd/follow.js";

const NODES = ["a", "b", "c"];
const SILENCE = { silence: "no answer" };

const watch = (hoursOld = 0) =>
  new BootstrapWatch(NODES, { builtAt: new Date(Date.now() - hoursOld * 3_600_000).toISOString() });

function sighting(ofB = {}, { status = "insufficient", nodes = NODES } = {}) {
  const hosts = nodes.map((name) => ({
    id: name,
    requested_hostname: name,
    status: "known",
    ...(name === "b" && ofB),
  }));
  return { cluster: clustersSchema.parse([{ status, hosts }])[0] };
}

const failing = (id) =>
  sighting({
    status: "insufficient",
    validations_info: JSON.stringify({ hardware: [{ id, status: "failure", message: "It is not so" }] }),
  });

function failureOf(work) {
  try {
    work();
  } catch (error) {
    return JSON.stringify(error);
  }
  throw new Error("It waits on.");
}

test("it ends when the API is up, or the installer has handed over", () => {
  expect(watch().judge({ apiIsUp: true }, 0)).toBeUndefined();
  expect(watch().judge(sighting({}, { status: "finalizing" }), 0)).toBeUndefined();
  expect(watch().judge(sighting({}, { status: "installing" }), 0)).toContain("b known");
});

test("a validation that cannot pass by itself ends it at the second look", () => {
  const watching = watch();
  watching.judge(failing("has-min-memory"), 0);
  expect(failureOf(() => watching.judge(failing("has-min-memory"), 0.05))).toMatch(/agent\.validation.*size\.memory/);
});

test("any other gets ten minutes, counted anew once it has passed", () => {
  const [watching, waiting] = [watch(), failing("belongs-to-majority-group")];
  watching.judge(waiting, 0);
  watching.judge(sighting(), 5);
  for (const minute of [6, 15]) expect(watching.judge(waiting, minute)).toContain("b insufficient");
  expect(failureOf(() => watching.judge(waiting, 17))).toContain("belongs-to-majority-group");
});

test("a host that never reports is named, but a first node that reboots is waited for", () => {
  const [short, whole] = [watch(), watch()];
  short.judge(SILENCE, 0);
  expect(() => short.judge(sighting({}, { nodes: ["a", "c"] }), 21)).toThrow(/^b did not report/);
  whole.judge(sighting(), 0);
  expect(whole.judge(SILENCE, 40)).toBe("no answer");
  expect(() => whole.judge(SILENCE, 91)).toThrow(/90 minutes/);
});

test("a host in error ends it at once", () => {
  expect(failureOf(() => watch().judge(sighting({ status: "error" }), 0))).toContain("agent.host-failed");
});

test("an ISO of over a day ends it, unless the API is up", () => {
  expect(failureOf(() => watch(25).judge(SILENCE, 0))).toContain("agent.media-expired");
  expect(watch(25).judge({ apiIsUp: true }, 0)).toBeUndefined();
});
