import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { learnSecrets, scrub } from "../../../engine/doctor/evidence/scrub.js";
import { readBundle, writeBundle } from "../../../engine/doctor/bundle.js";
import { formatDiagnosis } from "../../../engine/report/causes.js";
import { judge, recording } from "./recording.js";

const folder = mkdtempSync(join(tmpdir(), "bundle-"));
const file = join(folder, "lab.tar.gz");
afterAll(() => rmSync(folder, { recursive: true }));

test("a bundle gives back the evidence", async () => {
  await writeBundle(file, recording(), "report");
  expect(await readBundle(file)).toEqual(recording());
});

test("a cut-off bundle is refused or judged, and what is lost is never a pass", async () => {
  await writeBundle(file, recording(), "report");
  const whole = readFileSync(file);
  const outcomes = new Set();
  for (let length = 0; length < whole.length - 400; length += 211) {
    writeFileSync(file, whole.subarray(0, length));
    const outcome = await readBundle(file).then(
      (evidence) =>
        judge(evidence)
          .causes.map(({ id }) => id)
          .join(),
      ({ code }) => code,
    );
    outcomes.add(outcome);
  }
  expect([...outcomes]).toEqual(["bundle.unreadable", "unknown"]);
});

test("a fault in the whole part of a cut-off bundle is still named", async () => {
  const stopped = recording(({ nodes: { "ill-1": node } }) => {
    node.said.services = node.said.services.replace("kubelet running", "kubelet exited");
  });
  await writeBundle(file, stopped, "report");
  const whole = readFileSync(file);
  writeFileSync(file, whole.subarray(0, whole.length * 0.8));
  expect(judge(await readBundle(file)).causes).toMatchObject([{ id: "kubelet.stopped", nodes: ["ill-1"] }]);
});

test("what is no bundle, or one of a later format, is refused by name", async () => {
  await writeBundle(file, { ...recording(), format: 3 }, "report");
  await expect(readBundle(file)).rejects.toThrow(/lab\.tar\.gz.*format 3/);
  writeFileSync(file, "name: demo");
  await expect(readBundle(file)).rejects.toMatchObject({ exitCode: 2 });
  await expect(readBundle(join(folder, "absent"))).rejects.toMatchObject({ exitCode: 2 });
});

test("no answer of a node, however odd, makes the judge throw", () => {
  const questions = Object.keys(recording().nodes["ill-1"].said);
  const answer = fc.oneof(fc.string({ unit: "binary" }), fc.jsonValue());
  const property = fc.property(fc.dictionary(fc.constantFrom(...questions), answer), (answers) => {
    const diagnosis = judge(recording((evidence) => Object.assign(evidence.nodes["ill-1"].said, answers)));
    expect(formatDiagnosis(diagnosis, {})).not.toMatch(/[^\P{Cc}\n]/u);
  });
  fc.assert(property, { seed: 5, numRuns: 60 });
});

test.for([
  "HTTPS_PROXY=http://student:hunter2@proxy.test:3128",
  "GET https://student:p@ss-hunter2@mirror.test/v2/",
  "Authorization: Bearer hunter2.and.more",
  "--token=hunter2 --v=2",
  "started with --password hunter2",
  '{"password": "two hunter2 words"}',
  String.raw`msg="{\"auth\":\"hunter2\"}"`,
  "client-key-data: hunter2",
  "AWS_SECRET_ACCESS_KEY=hunter2",
  "jwt eyJhbGciOiJSUzI1NiJ9.hunter2.signature",
  "pass\u001b[0mword=hunter2",
])("%j is masked", (line) => {
  expect(JSON.stringify(scrub({ log: [line] }))).toMatch(/^(?!.*hunter2).*\[secret\]/);
});

test("so are a key without its first line, and the lab's own secret in any form", () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const lines = privateKey.export({ type: "pkcs1", format: "pem" }).split("\n").slice(1, -3);
  learnSecrets({ registry: { password: { value: "plain words" } }, proxy: { password: { env: "NOT_SET_ANYWHERE" } } });
  const masked = scrub(`${lines.join("\n")}\nit said plain words, and plain%20words`);
  expect([...lines, "plain"].filter((secret) => masked.includes(secret))).toEqual([]);
});

test("what the causes read is left as it is", () => {
  const kept = [
    'pod="kube-system/coredns" err="x509: certificate signed by unknown authority"',
    `/docker/${"0a".repeat(32)}`,
  ];
  expect(scrub(kept)).toEqual(kept);
});
