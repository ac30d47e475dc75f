import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { applyText } from "../../../engine/addons/manifests.js";
import { testContext } from "../../support/context.js";

const WEBHOOK = 'Internal error occurred: failed calling webhook "a.test": connect: connection refused';
const KIND = 'resource mapping not found: no matches for kind "Widget" in version "a.test/v1"';

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** `stderrAt` gives what kubectl complains of after so many seconds. */
async function apply(stderrAt) {
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  const kubectl = async () => ({ exitCode: stderrAt(seconds()) ? 1 : 0, stderr: stderrAt(seconds()) });
  const failure = applyText(kubectl, { name: "a.yaml", text: "" }, testContext()).catch((error) => error);
  await vi.runAllTimersAsync();
  return { error: await failure, seconds: seconds() };
}

test("a manifest waits for a webhook that starts late, and then for its own kind", async () => {
  const { error, seconds } = await apply((seconds) => (seconds < 90 ? WEBHOOK : seconds < 97 ? KIND : ""));
  expect(error).toBeUndefined();
  expect(seconds).toBeGreaterThanOrEqual(97);
});

test("a webhook that never answers is named after two minutes", async () => {
  const { error, seconds } = await apply(() => WEBHOOK);
  expect(error).toMatchObject({ code: "manifest.refused", message: expect.stringContaining('webhook "a.test"') });
  expect(seconds).toBeGreaterThanOrEqual(120);
});

test.each([
  [KIND, 10],
  ["spec.replicas: Invalid value: -1", 0],
])("a mistake in the file does not wait that long: %s", async (stderr, longest) => {
  const { error, seconds } = await apply(() => stderr);
  expect(error).toMatchObject({ code: "manifest.refused", message: expect.stringContaining(stderr) });
  expect(seconds).toBeLessThanOrEqual(longest);
});
