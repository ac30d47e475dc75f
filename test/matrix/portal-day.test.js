// A student's day and an instructor's day in real Chromium, on a class of two one-node clusters.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { launchBrowser, show, showEverywhere } from "../support/ci/browser.js";
import { makeLab } from "../support/lab.js";
import { writeLesson } from "../support/lessons.js";
import { expectExit, whileRunning } from "../support/local-lab.js";
import { startPortal } from "../support/portal.js";

const EVIL = "<img src=x onerror=alert(1)>";
const LONG = { timeout: 150_000 };

let lab, portal, browser, teacher, student, building;
const complaints = [];

const labwright = async (...args) => expectExit(await lab.labwright(args));
const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
const agree = (page, name) => press(page.getByRole("dialog"), name);
const sees = (page, text, options) => page.getByText(text).first().waitFor(options);
const screenOf = (page) => page.locator(".terminal-box:not([hidden]) .xterm-rows");
const shows = (page, text) => screenOf(page).getByText(text).first().waitFor();
const tile = (seat) => teacher.locator(`#seat-${seat}`);

async function type(page, keys) {
  await page.locator(".terminal-box:not([hidden]) .screen").click();
  await page.keyboard.type(keys);
}

async function open(url) {
  const context = await browser.newContext({
    viewport: { width: 1366, height: 768 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(30_000);
  // Going offline leaves a socket open, so the test has to end those itself.
  await context.addInitScript(`const sockets = (window.sockets = []);
    window.WebSocket = class extends WebSocket { constructor(...given) { super(...given); sockets.push(this); } };`);
  const page = await context.newPage();
  page
    .on("pageerror", (error) => complaints.push(error.message))
    .on("dialog", (dialog) => (complaints.push(dialog.message()), dialog.dismiss()));
  page.on(
    "request",
    (request) => /^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || complaints.push(request.url()),
  );
  await page.goto(url);
  return page;
}

beforeAll(async () => {
  lab = await makeLab({ name: "course", nodes: 1, services: false });
  writeFileSync(join(lab.folder, "roster.csv"), `name\nStudent One\n${EVIL}\n`);
  const text = `${EVIL}<script>alert(2)</script> [x](javascript:alert(3)) <p style="position:fixed">Use <pod-name></p>`;
  writeLesson(join(lab.folder, "lessons/evil"), {
    title: EVIL,
    steps: [{ text, verify: `echo '${EVIL}'; false`, background: "true" }],
  });
  building = lab.spawnLabwright(["class", "up", "--roster", "roster.csv", "--for", "8h"]);
  await whileRunning(building, async () => (await lab.labwright(["class", "codes"])).exitCode === 0);
  [portal, browser] = await Promise.all([
    startPortal(lab, "class", "portal", "--port", "0", "--lessons", "lessons", "--interval", "10m"),
    launchBrowser(),
  ]);
});

afterEach(async ({ task }) => {
  if (task.result.state === "fail")
    for (const [name, page] of Object.entries({ teacher, student }))
      if (page) await show(page, `failed-${task.id}-${name}`);
});

afterAll(async () => {
  await Promise.all([browser.close(), portal.stop(), building]);
  await lab.labwright(["class", "destroy", "--yes"]);
  lab.remove();
  expect(complaints).toEqual([]);
});

test("the instructor's link signs in, leaves the address bar, and shows the seats being built", async () => {
  teacher = await open(portal.url);
  await sees(tile(1), "Being built");
  expect(teacher.url()).toBe(`${portal.origin}/`);
  expect(await tile(2).locator("bdi").innerText()).toBe(EVIL);
  await showEverywhere(teacher, "class-building");
  expectExit(await building);
  await sees(teacher, "2 of 2 healthy", LONG);
});

test("a student signs in with the code of the card, and has a workspace without a lesson", async () => {
  await labwright("class", "cards");
  const card = readFileSync(join(lab.folder, "course-cards/course-01/card.html"), "utf8");
  expect(card).toContain("<svg");
  student = await open(portal.origin);
  await student.getByLabel("The code on your card").fill("wrong");
  await press(student, "Sign in");
  await sees(student, "That code is not valid");
  await showEverywhere(student, "sign-in");
  await student.getByLabel("The code on your card").fill(/<code>(\w{4}-\w{4}-\w{4}-\w{4})</.exec(card)[1]);
  await student.keyboard.press("Enter");
  await shows(student, "root@course-01-1");
});

test("the terminal resizes, pastes, and keeps `vi` and `top` through a reload and a dropped connection", async () => {
  const columns = async (mark) => {
    await type(student, `clear; echo ${mark}$(tput cols)\n`);
    return Number(
      (
        await screenOf(student)
          .getByText(new RegExp(`^${mark}\\d+`))
          .innerText()
      ).slice(mark.length),
    );
  };
  const wide = await columns("a");
  await student.setViewportSize({ width: 1000, height: 768 });
  await expect.poll(() => columns("b"), { timeout: 20_000 }).toBeLessThan(wide);
  await student.setViewportSize({ width: 1366, height: 768 });
  await student.evaluate("navigator.clipboard.writeText('echo pasted-$((1 + 1))')");
  await student.keyboard.press("Control+v");
  await shows(student, "echo pasted");
  await student.keyboard.press("Enter");
  await shows(student, "pasted-2");

  await type(student, "vi /root/note.txt\n");
  await shows(student, "[New");
  await type(student, "iwritten in vi");
  await student.reload();
  await shows(student, "written in vi");
  await type(student, "");
  await student.keyboard.press("Escape");
  await student.keyboard.type(":wq\ntop\n");
  await shows(student, "load average");
  await student.context().setOffline(true);
  await student.evaluate("sockets.forEach((socket) => socket.close())");
  await sees(student, "The portal does not answer");
  await showEverywhere(student, "workspace-offline");
  await student.context().setOffline(false);
  await student.getByText("Trying again").first().waitFor({ state: "detached" });
  await shows(student, "load average");
  expect(await student.evaluate("sockets.length")).toBeGreaterThan(1);
  await type(student, "q");
  await student.keyboard.press("F6");
  expect(await student.evaluate("document.activeElement.textContent")).toBe("course-01-1");
});

test("files are edited, uploaded and downloaded", async () => {
  await press(student, "Files");
  await student
    .getByLabel("Upload")
    .setInputFiles({ name: "up.bin", mimeType: "application/octet-stream", buffer: Buffer.from([0, 255, 10]) });
  const [download] = await Promise.all([student.waitForEvent("download"), press(student, "Download up.bin")]);
  expect([...readFileSync(await download.path())]).toEqual([0, 255, 10]);
  await press(student, "up.bin");
  await sees(student, "is not text");
  await showEverywhere(student, "files");
  await press(student, "note.txt");
  expect(await student.getByLabel("The file's text").inputValue()).toBe("written in vi\n");
  await student.getByLabel("The file's text").fill("before the checkpoint\n");
  await press(student, "Save");
  await student.getByText("Saved", { exact: true }).waitFor();
  await showEverywhere(student, "editor");
  await press(student, "← Files");
});

async function startLesson(label) {
  await press(teacher, "Start a lesson");
  await teacher.getByRole("dialog").getByRole("combobox").selectOption({ label });
  await showEverywhere(teacher, `start-${label.length}`);
  await agree(teacher, "Start");
}

test("a lesson's text and its check's output stay text", async () => {
  await startLesson(EVIL);
  await sees(student, "Use <pod-name>");
  await press(student, "Check");
  expect(await student.locator(".result pre").innerText()).toBe(EVIL);
  expect(await student.locator(".lesson :is(script, [onerror], [style], [href])").count()).toBe(0);
  await tile(2).getByText("Step 1").waitFor();
});

test("the student takes a lesson with a hint and the solution, and opens the application", async () => {
  await startLesson("Services and Ingress");
  await sees(student, "Give it a name");
  await press(student, "Check");
  await sees(student, "Not solved yet");
  await press(student, "▸ Hint 1");
  await sees(student, "makes a Service for a Deployment");
  await press(student, "course-01-1");
  await type(student, "clear; kubectl -n third get pods\n");
  await shows(student, "RESTARTS");
  await showEverywhere(student, "lesson");
  for (const next of ["Next step", "Next step", "Finish"]) {
    await press(student, "▸ Solution");
    await press(student, "Show it");
    await student.locator(".fold").getByRole("button", { name: "Run" }).click();
    const checked = async () => {
      await student.locator(".lesson footer .primary").click();
      await student.getByText("Checking…").waitFor();
      await student.getByText("Checking…").waitFor({ state: "detached" });
      return student.locator(".lesson footer .primary").innerText();
    };
    await expect.poll(checked, { timeout: 90_000 }).toBe(next);
    if (next === "Finish") await showEverywhere(student, "solved");
    await press(student, next);
  }
  await sees(student, "You have finished, with 4 of 4 points");
  await press(student, "Applications");
  for (const name of ["web.test ↗", "web ↗"]) {
    const [app] = await Promise.all([
      student.context().waitForEvent("page"),
      student.getByRole("link", { name, exact: true }).click(),
    ]);
    await sees(app, /^web-/);
    expect(await app.evaluate("[localStorage.length, document.cookie, window.opener]")).toEqual([0, "", null]);
    await app.close();
  }
  await showEverywhere(student, "applications");
});

test("a call for help brings the instructor, who watches and then types, and the student sees both", async () => {
  await press(student, "Call for help");
  await sees(tile(1), "Calls for help");
  await showEverywhere(teacher, "class");
  await tile(1).getByRole("link").click();
  await sees(student, "The instructor is watching");
  await teacher.getByLabel("Let me type").check();
  await sees(student, "The instructor can type");
  await sees(teacher, "F6 leaves");
  await type(teacher, "echo from-$((1 + 2))\n");
  await press(student, "course-01-1");
  await shows(student, "from-3");
  await showEverywhere(teacher, "instructor-in-seat");
  await press(teacher, "Mark as helped");
  await sees(student, "Call for help");
  await teacher.getByRole("link", { name: "← Class" }).click();
});

test("the grades are a download", async () => {
  const [download] = await Promise.all([teacher.waitForEvent("download"), press(teacher, "Download grades")]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(
    /Student One,,Services and Ingress,4,4,.*passed,passed,passed\r\n.*,0,4,.*open,open,open/,
  );
});

test("after a checkpoint, a fault shows its cause to the instructor, and only hints to the student", async () => {
  await press(student, "Lab");
  await press(student, "Save a checkpoint");
  await agree(student, "Save");
  await student.getByRole("button", { name: "Reset to mine" }).and(student.locator(":enabled")).waitFor(LONG);
  await labwright("exec", "--seat", "1", "1", "--", "sh", "-c", "echo after >/root/note.txt");

  await teacher.getByLabel("Choose seat 1").check();
  await press(teacher, "Inject a fault");
  await teacher.getByRole("dialog").getByRole("combobox").selectOption("kubelet-stopped");
  await showEverywhere(teacher, "fault-question");
  await press(teacher, "Inject");
  await sees(tile(1), /kubelet is stopped/, LONG);
  await press(student, "Ask the doctor");
  await sees(student, "the doctor only gives hints", LONG);
  expect(await student.locator("body").innerText()).not.toContain("kubelet is stopped");
  await showEverywhere(student, "lab-exercise");
  await showEverywhere(teacher, "class-broken");
  const inSeat = await teacher.context().newPage();
  await inSeat.goto(`${portal.origin}/#seat=1`);
  await press(inSeat, "Lab");
  await sees(inSeat.getByLabel("The doctor's findings"), /kubelet is stopped/);
  await showEverywhere(inSeat, "lab-doctor");
  await inSeat.close();
});

test("a reset asks first, shows its progress, and brings the lab back", async () => {
  await press(student, "Reset to mine");
  await showEverywhere(student, "reset-question");
  await press(student, "Reset");
  await sees(student.locator(".notices"), "Reset the lab");
  await showEverywhere(student, "resetting");
  await sees(student.locator(".top"), "Healthy", LONG);
  await showEverywhere(student, "lab");
  await press(student, "course-01-1");
  await sees(student, "F6 leaves");
  await type(student, "cat note.txt\n");
  await shows(student, "before the checkpoint");
});

test("the instructor extends, stops and starts a seat, and its student is told", async () => {
  const until = () => tile(1).getByText("Until").innerText();
  const before = await until();
  await press(teacher, "Extend");
  await agree(teacher, "Extend");
  await expect.poll(until, { timeout: 60_000 }).not.toBe(before);
  await tile(1).locator(".working").waitFor({ state: "detached" });
  await press(teacher, "Stop");
  await agree(teacher, "Stop");
  await sees(student, "The lab is stopped", LONG);
  await showEverywhere(student, "stopped");
  await press(teacher, "Start");
  await sees(teacher, "2 of 2 healthy", LONG);
});

test("an expired seat is told so, and a replaced code signs the student out", async () => {
  const path = join(lab.folder, "course.class.json");
  writeFileSync(path, readFileSync(path, "utf8").replace(/(?<="expires": ")\d{4}/, "2020"));
  await sees(student, "Your seat has expired");
  await showEverywhere(student, "expired");
  await press(teacher, "Show the code of seat 1");
  await press(teacher, "Replace the code");
  await showEverywhere(teacher, "code");
  await press(teacher, "Yes, sign the student out");
  await sees(student, "Your code has been replaced");
});
