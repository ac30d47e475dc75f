// A stranger's lessons, on a real node with no cluster, and in a class of two such seats.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { writeLesson } from "../support/lessons.js";
import { expectExit } from "../support/local-lab.js";

const FILES = {
  intro: {
    text: "Welcome",
    background: "sleep 1; hostname >/ready",
    foreground: "until [ -e /ready ]; do sleep 0.2; done; cat /ready",
  },
  steps: [
    {
      title: "Make it",
      text: "Make /a.\n\n<details><summary>Solution</summary>\n\n`touch /a`{{exec}}\n\n</details>",
      verify: "#!/bin/bash\r\nstat /a\r\n",
    },
    { title: "Remove it", text: "`rm /a`{{exec}}", verify: "[ ! -e /a ]", background: "date +%N >/opened" },
    { title: "Read" },
  ],
  finish: { text: "Well done" },
  assets: { host01: [{ file: "bin/*", target: "~/", chmod: "+x" }] },
  files: { "assets/bin/it's $(here)": "#!/bin/sh\necho asset" },
  extras: { steps: [{ points: 2, hints: ["First hint", "Second hint"] }, { checkpoint: true }] },
};
const statuses = ({ steps }) => steps.map(({ status }) => status).join(" ");

describe("one student", () => {
  let lab;
  const lesson = async (exitCode, ...args) =>
    expectExit(await lab.labwright(["lesson", ...args, "--json"]), exitCode).json;
  const on = async (script) => expectExit(await lab.labwright(["exec", "ubuntu", "--", "sh", "-ec", script])).stdout;
  const write = (name, parts) => writeLesson(join(lab.folder, name), parts);

  beforeAll(async () => void (lab = await makeLab()));
  afterAll(async () => {
    await lab.labwright(["destroy", "--yes"]);
    lab.remove();
  });

  test("with no lab file, it offers one, and asks before the unseen scripts", async () => {
    write("files", FILES);
    expect((await lesson(2, "start", "files")).error.message).toMatch(/1 node \(ubuntu\).* no cluster/);
    expect(existsSync(lab.file)).toBe(false);
    write("empty", {});
    await lesson(0, "start", "empty", "--yes");
    const { json, stderr } = expectExit(await lab.labwright(["lesson", "start", "files", "--json"]), 2);
    expect(json.error.message).toMatch(/scripts that you do not see.*intro\/background\.sh/);
    expect(stderr).toContain("no sandbox");
    await on("test ! -e /ready");

    expect(await lesson(0, "start", "files", "--yes")).toMatchObject({
      step: 1,
      output: "ubuntu",
      page: expect.stringMatching(/Welcome[^]*Step 1 of 3/),
    });
    expect(await on("/root/bin/it*")).toBe("asset");
  });

  test("hints come one by one, and the solution when it is asked for", async () => {
    expect((await lesson(0, "show")).page).not.toMatch(/First hint|touch/);
    expect((await lesson(0, "show", "--hint")).page).toMatch(/First hint(?![^]*Second hint)/);
    expect((await lesson(0, "show", "--solution")).page).toContain("`touch /a` [1]");
  });

  test("`check` says why not, `next` waits for it, and the count survives a stop", async () => {
    expect(await lesson(6, "check")).toMatchObject({
      ok: false,
      step: 1,
      output: expect.stringContaining("No such file"),
    });
    expect((await lesson(6, "next")).step).toBe(1);
    expectExit(await lab.labwright(["lesson", "shell", "1"]));
    expect(statuses(await lesson(0, "check"))).toBe("passed open unchecked");
    expect((await lesson(0, "next")).step).toBe(2);
    expect((await lesson(6, "check")).output).toMatch(/said nothing[^]*-e \/a/);
    for (const verb of ["stop", "start"]) expectExit(await lab.labwright([verb]));
    expect(await lesson(0, "status")).toMatchObject({ step: 2, points: 2, maxPoints: 3 });
  });

  test("`retry` takes the lab and the count back to the step's checkpoint, and sets the step up anew", async () => {
    const opened = await on("rm /a; cat /opened");
    await lesson(0, "next");
    expect(await lesson(0, "next")).toMatchObject({
      finished: true,
      points: 3,
      page: expect.stringContaining("Well done"),
    });
    expect(await lesson(0, "retry", "--yes")).toMatchObject({ step: 2, points: 2 });
    expect(await on("test -e /a; cat /opened")).not.toBe(opened);
  });

  test("a straggler joins at a step, with no points for those before it", async () => {
    await on("rm /a");
    const joined = await lesson(0, "start", "files", "--restart", "--step", "2");
    expect(joined).toMatchObject({ step: 2, points: 0 });
    await on("test -e /a");
  });

  test("a check that hangs, floods or draws on the terminal does no harm", async () => {
    const checks = ["sleep 4321 & sleep 4322", "yes", "printf '\\033]0;x\\007\\033[2Jplain'; sleep 4323 & exit 1"].map(
      (run) => ({ checks: [{ run, timeout: 2 }] }),
    );
    await lesson(0, "start", write("wild", { steps: [{}, {}, {}], extras: { steps: checks } }));
    for (const output of [/stopped after 2 s/, /^(y\n){30}The check was stopped/, /^plain$/]) {
      expect((await lesson(6, "check")).output).toMatch(output);
      await lesson(0, "next", "--skip");
    }
    await on("! pgrep -fx 'sleep 432[12]'");
  });

  test("what the lab lacks is said before the start", async () => {
    const text = "`kubeadm upgrade plan`{{exec}} `apt-get install -y tree`{{exec}}";
    const folder = write("needy", { steps: [{ text }], imageid: "kubernetes-kubeadm-2nodes" });
    const { json, stderr } = expectExit(await lab.labwright(["lesson", "start", folder, "--json"]), 2);
    expect(json.error.message).toMatch(/lacks: 2 nodes, a cluster/);
    expect(stderr).toMatch(/uses kubeadm, which ubuntu does not have[^]*no internet access/);
  });

  test("`lesson test` proves a sound lesson, puts the lab back, and fails a check that always passes or never does", async () => {
    await on("rm -f /a");
    write("course/1-sound", FILES);
    write("course/2-always", { steps: [{ text: "`touch /b`{{exec}}", verify: "true" }] });
    write("course/3-never", { steps: [{ text: "`touch /c`{{exec}}", verify: "stat /d" }] });
    writeFileSync(join(write("course/4-broken", {}), "index.json"), "{");
    const { lessons, junit } = await lesson(6, "test", "course", "--timeout", "2s", "--yes");
    expect(lessons.map(statuses)).toEqual(["passed passed", "failed", "failed", "failed"]);
    expect(readFileSync(join(lab.folder, junit), "utf8")).toMatch(
      /passes before the solution[^]*fails after the solution[^]*not JSON/,
    );
    await on("test ! -e /b -a ! -e /c");
  });
});

describe("a class", () => {
  let lab;
  const labwright = async (...args) => expectExit(await lab.labwright(args));
  const grades = async (...more) => (await labwright("class", "grade", "--json", ...more)).json.seats.map(statuses);
  const on = (seat, script) => labwright("exec", "--seat", seat, "1", "--", "sh", "-ec", script);

  beforeAll(async () => {
    lab = await makeLab({ name: "graded", nodes: 1, cluster: "none" });
    await labwright("class", "up", "--seats", "2");
  });
  afterAll(async () => {
    await lab.labwright(["class", "destroy", "--yes"]);
    lab.remove();
  });

  test("one seat solves a step, and the grades show just that", async () => {
    const folder = writeLesson(join(lab.folder, "files"), { ...FILES, extras: undefined });
    await labwright("class", "lesson", "start", folder, "--yes");
    expect(await grades()).toEqual(["open open unchecked", "open open unchecked"]);
    await on("2", "touch /a");
    expect(await grades("--csv", "grades.csv")).toEqual(["open open unchecked", "passed open unchecked"]);
    expect(readFileSync(join(lab.folder, "grades.csv"), "utf8")).toMatch(
      /\n2,graded-02,,,A lesson,1,2,0,,passed,open,unchecked/,
    );

    await labwright("class", "lesson", "next");
    await on("2", "rm /a");
    await labwright("class", "lesson", "start", folder, "--yes");
    expect(await grades()).toEqual(["open open unchecked", "passed passed unchecked"]);
  });

  test("a seat that is off keeps its grade, and is named", async () => {
    await labwright("class", "stop", "--only", "2");
    const { json } = expectExit(await lab.labwright(["class", "grade", "--json"]), 0);
    expect(json.seats.map(({ points }) => points)).toEqual([0, 2]);
    await labwright("class", "stop", "--only", "1");
    expect(expectExit(await lab.labwright(["class", "grade", "--json"]), 3).json.seats).toMatchObject([
      { ok: false, points: 0 },
      { points: 2 },
    ]);
  });
});
