import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { EXERCISES } from "../../../engine/doctor/exercises/index.js";
import { findLessons } from "../../../engine/lessons/format/find.js";
import { labFor } from "../../../engine/lessons/format/machines.js";
import { readLesson } from "../../../engine/lessons/format/read.js";
import { gradesAsCsv } from "../../../engine/lessons/grades.js";
import { COURSE_LABS } from "../../../scripts/init/course-labs.js";
import { validate } from "../../../scripts/lesson/validate.js";
import { writeLesson } from "../../support/lessons.js";
import { scratchFolder } from "../spec/labs.js";

const lesson = (parts) => writeLesson(join(scratchFolder(), "lesson"), parts);
const withIndex = (index, files) =>
  lesson({ files: { ...files, "index.json": typeof index === "string" ? index : JSON.stringify(index, null, 2) } });
const problemsOf = (folder) =>
  readLesson(folder).then(
    () => [],
    ({ fields }) => fields.problems,
  );
const readAll = (course) => Promise.all(findLessons(course).folders.map(readLesson));

test("Katacoda's keys are read, and so are files from Windows", async () => {
  const index = {
    details: { steps: [{ text: "a.md", courseData: "b.sh", code: "c.sh", answer: "d.md" }] },
    backend: { imageid: "kubernetes-cluster" },
  };
  const files = { "a.md": "Ask", "b.sh": "\ufeffone\r\ntwo\r\n", "c.sh": "three", "d.md": "Tell" };
  expect(await readLesson(withIndex(`\ufeff${JSON.stringify(index, null, "\t")}`, files))).toMatchObject({
    title: "lesson",
    lab: { nodes: [{ name: "controlplane" }, { name: "node01" }] },
    steps: [
      {
        background: { text: "one\ntwo\n" },
        foreground: { text: "three" },
        markdown: expect.stringMatching(/Ask[^]*Solution[^]*Tell/),
      },
    ],
  });
});

test.for([
  ["kubernetes-kubeadm-2nodes-rapid", 2],
  ["kubernetes-k3s-1node", 1],
  ["ubuntu:2004", 1],
  ["windows", undefined],
])("%s has %s nodes", ([imageId, nodes]) => expect(labFor(imageId)?.nodes.length).toBe(nodes));

test.for([
  ['{\n"title": "a"\n"details": {}\n}', 3, /not JSON/],
  ['{\n"title": "a long title",\n"details": {"steps": [\n{},\n]}\n}', 5, /not JSON/],
  ["[]", 1, /not a map/],
  [{ details: { steps: {} } }, 3, /not valid here/],
  [{ details: { steps: [{ text: "gone.md" }] } }, 5, /gone\.md does not exist/],
  [{ details: { steps: [{ verify: "../secret" }] } }, 5, /outside the lesson's folder/],
  [{ details: { intro: { text: "/etc/hostname" } } }, 4, /outside the lesson's folder/],
  [{ details: { assets: { host01: [{ file: "../../*", target: "/" }] } } }, 6, /outside the folder assets/],
  [{ details: { assets: { host01: [{ file: "a", target: "/", chmod: "+x; id" }] } } }, 8, /not valid here/],
])("%j is refused at line %i", async ([index, line, message]) => {
  expect(await problemsOf(withIndex(index))).toMatchObject([
    { file: expect.stringMatching(/index\.json$/), line, message: expect.stringMatching(message) },
  ]);
});

test.for(["step1/text.md", "assets/a", "assets", "lesson.yaml"])(
  "a link from %s out of the folder is refused",
  async (name) => {
    const folder = lesson({
      steps: [{}],
      assets: { host01: [{ file: "**", target: "/" }] },
      files: { "assets/a": "", "../outside/a": "secret" },
    });
    rmSync(join(folder, name), { recursive: true, force: true });
    symlinkSync(join(folder, name === "assets" ? "../outside" : "../outside/a"), join(folder, name));
    expect(await problemsOf(folder)).toMatchObject([{ message: expect.stringContaining("link that leaves") }]);
  },
);

test.for([
  [{ steps: [{ chekcs: [] }] }, /Did you mean "checks"/],
  [{ steps: [{ checks: [{ gate: "dns.servce" }] }] }, /Did you mean "dns.service"/],
  [{ steps: [{ checks: [{ gate: "dns", run: "true" }] }] }, /one of gate, object, url, run/],
  [{ steps: [{ fault: "kubelet-stoped" }] }, /Did you mean "kubelet-stopped"/],
  [{ steps: [{}, {}] }, /same order/],
  [{ lab: { files: [{ source: "~/.ssh/id_rsa", target: "/a" }] } }, /Remove it/],
])("lesson.yaml with %j is refused", async ([extras, fix]) => {
  expect(await problemsOf(lesson({ steps: [{}], extras }))).toMatchObject([
    { file: expect.stringMatching(/lesson\.yaml$/), fix: expect.stringMatching(fix) },
  ]);
});

test("assets are found by name, folder and pattern", async () => {
  const host01 = ["a.sh", "*", "app", "**/*.json", "*.none"].map((file) => ({ file, target: "~/" }));
  const { assets, warnings } = await readLesson(
    lesson({ assets: { host01 }, files: { "assets/a.sh": "", "assets/app/b.json": "" } }),
  );
  expect(assets.map(({ files, target }) => `${files.map(({ name }) => name)} ${target}`)).toEqual([
    "a.sh /root",
    "a.sh /root",
    "app/b.json /root",
    "app/b.json /root",
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^index\.json:\d+: \*\.none matches nothing/)]);
});

test("a course is in the order of its structure, and a bad lesson hides no other", async () => {
  const root = scratchFolder();
  for (const name of ["a", "b", "c"]) writeLesson(join(root, name), { steps: [{ verify: "true" }, {}] });
  writeFileSync(join(root, "b/index.json"), "{");
  writeFileSync(
    join(root, "structure.json"),
    JSON.stringify({ items: [{ path: "c" }, { path: "gone" }, { path: "../x" }] }),
  );
  expect(await validate(root)).toMatchObject({
    exitCode: 2,
    json: {
      lessons: [{ path: "c", steps: 2, checks: 1 }, { path: "a" }, { path: "b", problems: [{ line: 1 }] }],
      warnings: [expect.stringContaining("gone does not exist"), expect.stringContaining("outside the course")],
    },
  });
});

test("each lab of the course has a lesson, and each exercise a step", async () => {
  const [course, breaking, all] = await Promise.all(
    ["rancher-course", "break-and-fix", "."].map((name) => readAll(join("lessons", name))),
  );
  expect(course.map(({ lab }) => lab.course)).toEqual(COURSE_LABS.map((_, at) => at + 1));
  expect(breaking.flatMap(({ steps }) => steps.map(({ fault }) => fault.id)).sort()).toEqual(
    EXERCISES.map(({ id }) => id).sort(),
  );
  for (const { folder, warnings, steps } of all) {
    const checked = steps.filter(({ checks }) => checks.length > 0);
    expect(
      [warnings, checked.length > 0, checked.every(({ hints, solution }) => hints.length > 0 && solution)],
      basename(folder),
    ).toEqual([[], true, true]);
  }
});

test("no cell of the grades is a formula", () => {
  const grade = {
    seat: 1,
    lab: "a-01",
    owner: "=1+1",
    lesson: "@SUM(A1)",
    points: 1,
    maxPoints: 2,
    steps: [{ title: "x;=2", status: "passed", hints: 1 }],
  };
  expect(gradesAsCsv([grade]).split("\r\n").slice(0, 2)).toEqual([
    '\ufeffseat,lab,name,email,lesson,points,of,hints,problem,"1. x;=2"',
    "1,a-01,'=1+1,,'@SUM(A1),1,2,1,,passed",
  ]);
});
