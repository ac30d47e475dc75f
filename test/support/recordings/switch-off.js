// switch-off.js [ID...]: switches off each cause in turn, and fails unless a unit test notices.
import { Writable } from "node:stream";
import { startVitest } from "vitest/node";
import { allCauses } from "../../../dist/engine/doctor/rules.js";

// Only tests of what is found. The lists and the docs would notice any change.
const TESTS = [
  "doctor/recordings",
  "doctor/causes",
  "doctor/founding-cases",
  "doctor/inspection",
  "doctor/backends",
  "okd/follow",
  "okd/sources",
];

/** Where in the source the cause is named, and what switches it off there. */
function edit({ id, find }, source, path) {
  if (id === "unknown") return path.endsWith("/doctor/judge.ts") && source.replace("id: unknown.id", 'id: "off"');
  if (!find) return !path.includes("/causes/") && source.replaceAll(`"${id}"`, '"off"');
  return (
    path.endsWith("/doctor/judge.ts") &&
    source.replace("cause.find?.(", `(cause.id === "${id}" ? undefined : cause.find)?.(`)
  );
}

async function failingTests(cause) {
  const transform = (source, path) => (cause && path.includes("/engine/") && edit(cause, source, path)) || undefined;
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  const options = { config: false, watch: false, include: TESTS.map((name) => `test/unit/${name}.test.js`) };
  const plugins = [{ name: "switch-off", enforce: "pre", transform }];
  const vitest = await startVitest(
    "test",
    [],
    { ...options, isolate: false, maxWorkers: 1 },
    { plugins },
    { stdout: silent, stderr: silent },
  );
  const tests = vitest.state.getTestModules().flatMap((module) => [...module.children.allTests()]);
  await vitest.close();
  if (tests.length === 0) throw new Error("No test ran.");
  return tests.filter((test) => test.result().state === "failed").map(({ name }) => name);
}

const wanted = process.argv.slice(2);
const failingAnyway = await failingTests();
const unnoticed = [];
for (const cause of (await allCauses()).filter(({ id }) => wanted.length === 0 || wanted.includes(id))) {
  const [first] = (await failingTests(cause)).filter((name) => !failingAnyway.includes(name));
  console.log(`${cause.id}: ${first ?? "NO TEST FAILS"}`);
  if (!first) unnoticed.push(cause.id);
}
for (const name of failingAnyway) console.error(`Fails with every cause on: ${name}`);
process.exit(unnoticed.length + failingAnyway.length > 0 ? 1 : 0);
