// `files` and `provision`, on real nodes with no cluster.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

const ODD = "/opt/it's $(here) `x`/";
const LAB = {
  ...{ name: "prep", nodes: 2, cluster: "none", packages: ["jq"] },
  files: [
    { source: "motd", target: "/etc/motd" },
    { source: "notes", target: ODD, mode: "600", nodes: ["2"] },
  ],
  provision: [{ run: "first.sh" }, { run: "second.sh", nodes: ["prep-2"], timeout: "3s" }],
};

let lab;

const save = (name, text) => writeFileSync(join(lab.folder, name), text);
const up = async (exitCode) => expectExit(await lab.labwright(["up", "--json"]), exitCode).json;
const read = async (node, ...paths) => expectExit(await lab.labwright(["exec", node, "--", "cat", ...paths])).stdout;

beforeAll(async () => {
  lab = await makeLab(LAB);
  mkdirSync(join(lab.folder, "notes/week 1"), { recursive: true });
  save("notes/week 1/a.txt", "pods");
  save("motd", "Welcome");
  save("first.sh", '\ufeff#!/bin/sh\r\necho "first $(id -un) $LABWRIGHT_NODE" >>/runs\r\nsleep 600 &\r\n');
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("the plan shows each step, and a missing script is named before a machine is made", async () => {
  expect(expectExit(await lab.labwright(["plan"])).stdout).toMatch(
    /Install jq +all\n.*motd.*\n.*\n.*first\.sh +all\n.*second\.sh +prep-2/,
  );
  expect((await up(2)).error.message).toMatch(/second\.sh, which `provision` names: there is no such file/);
  expect(
    (await lab.labwright(["status", "--json"])).json.nodes?.filter(({ state }) => state === "running") ?? [],
  ).toEqual([]);
});

test("a script that fails or hangs is named with its node and last lines, and `up` carries on from it", async () => {
  save("second.sh", "seq 100; echo 'no such group' >&2; exit 9");
  expect((await up(5)).error.message).toMatch(/second\.sh failed with exit code 9 on prep-2\.\n87\n[^]*no such group$/);
  save("second.sh", "sleep 600");
  expect((await up(5)).error.message).toMatch(/did not end in 3 s on prep-2/);
  save("second.sh", "echo second >>/runs");
  await up();
  expect(await read("1", "/etc/motd", "/runs")).toBe("Welcomefirst root prep-1");
  expect(await read("2", `${ODD}notes/week 1/a.txt`, "/runs")).toBe("podsfirst root prep-2\nsecond");
});

test("each runs once for each content, and a student's edit stays", async () => {
  expectExit(await lab.labwright(["exec", "1", "--", "sh", "-c", "echo mine >/etc/motd"]));
  save("second.sh", "echo third >>/runs");
  await up();
  expect(await read("1", "/etc/motd", "/runs")).toBe("mine\nfirst root prep-1");
  expect(await read("2", "/runs")).toBe("first root prep-2\nsecond\nthird");
  save("motd", "Week 2");
  await up();
  expect(await read("1", "/etc/motd")).toBe("Week 2");
});
