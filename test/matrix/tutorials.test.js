// Runs the shell blocks of docs/tutorials in order. A comment above a block gives its exit code, or why it is not run.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { localRkeSettings } from "../support/guests.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit } from "../support/local-lab.js";
import { startVsphereLab } from "../support/vcenter/lab.js";

/** `byHand` does what the text asks of the reader after a block. Returns all that was printed. */
async function follow(page, byHand = () => {}) {
  const user = await makeLab();
  onTestFinished(async () => {
    for (const { name } of (await user.labwright(["list", "--json"])).json.labs)
      expectExit(await user.labwright(["destroy", "--name", name, "--yes"]));
    user.remove();
  });
  const text = readFileSync(packagePath("docs", "tutorials", page), "utf8");
  const env = { ...user.env, PATH: [packagePath("bin"), process.env.PATH].join(delimiter) };
  let printed = "";
  for (const [, note = "", block] of text.matchAll(/(?:<!-- ([^\n]*) -->\n\n)?```sh\n(.*?)```/gs)) {
    if (note.startsWith("not run")) continue;
    const result = await execa("bash", ["-ec", block], {
      cwd: user.folder,
      env,
      stdin: "ignore",
      reject: false,
      all: true,
    });
    printed += `${expectExit(result, Number(/^exit (\d+)/.exec(note)?.[1] ?? 0)).all}\n`;
    await byHand(block, user);
  }
  return printed;
}

test("a student on a laptop", async () => {
  const contents = await engineContents();
  const printed = await follow("student.md");
  expect(printed).toMatch(
    /demo-3 +Ready[^]*kube-apiserver[^]*fail +nodes\.ready[^]*Hint: [^]*demo-2: kubelet is stopped/,
  );
  expect(await engineContents()).toEqual(contents);
});

test("an instructor on vCenter", async () => {
  const site = await startVsphereLab({ routes: { api: [], ingress: [] } });
  onTestFinished(site.stop);
  let board;
  await follow("instructor.md", (block, user) => {
    // Two cores carry two seats of one node. No registry answers, so the services would lack their images.
    const own = { ...site.args, ...localRkeSettings(site.net), nodes: 1, services: false };
    if (block.includes("init")) user.write({ ...parse(readFileSync(user.file, "utf8")), ...own });
    if (block.includes("board")) board = readFileSync(join(user.folder, "board.html"), "utf8");
  });
  expect(board).toMatch(/Student Two[^]*kubelet is stopped/);
  expect((await site.vcenter.state()).vms.filter(({ name }) => name.startsWith("course"))).toEqual([]);
});

test("a CI engineer", async () => {
  expect(await follow("ci.md")).toMatch(
    /configmap\/greeting created[^]*No fault was found[^]*job-[0-9a-f]{6} .*running/,
  );
});
