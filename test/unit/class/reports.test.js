import { DOMParser } from "@xmldom/xmldom";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { sshFiles } from "../../../engine/host/ssh-config.js";
import { renderBoard } from "../../../engine/class/board-page.js";
import { toJunit } from "../../../engine/report/junit.js";
import { resultsAsCsv } from "../../../engine/class/results.js";
import { reveal } from "../../../engine/workstation/secrets.js";

const gate = (id, status, summary = "") => ({ id, status, nodes: [], summary });
const seat = (number, owner, more) => ({
  seat: number,
  lab: `demo-0${number}`,
  owner,
  state: "healthy",
  checks: [],
  causes: [],
  ...more,
});

test("no name is a formula in the results, and each gate has its column", () => {
  const names = ["=1+1", "+1", "-1", "@SUM(A1)", 'Zoë "Z", <b>'];
  const text = resultsAsCsv(
    names.map((name, index) => seat(index + 1, name, index === 4 && { checks: [gate("api.ready", "fail")] })),
  );
  const rows = parse(text, { bom: true, columns: true });
  expect(rows.map(({ name }) => name)).toEqual(["'=1+1", "'+1", "'-1", "'@SUM(A1)", names[4]]);
  expect(rows.map((row) => row["api.ready"])).toEqual(["", "", "", "", "fail"]);
});

test("the board and the results mask a secret that an error quotes", () => {
  const message = `refused ${reveal({ value: "hunter2-`of`-the-board" })}`;
  const seats = [seat(1, "Ana", { state: "unknown", error: { code: "x", message, fix: message } })];
  for (const text of [renderBoard({ name: "demo", seats, trouble: message }), resultsAsCsv(seats)]) {
    expect(text).toContain("refused [secret]");
    expect(text).not.toContain("hunter2");
  }
});

test("the board sets a fix's commands as code, and they stay text", () => {
  const error = { code: "x", message: "It is off.", fix: "Run `labwright ssh <node>`. A lone ` stays." };
  expect(renderBoard({ name: "demo", seats: [seat(1, "Ana", { state: "unknown", error })] })).toContain(
    "Run <code>labwright ssh &lt;node&gt;</code>. A lone ` stays.",
  );
});

test("JUnit counts failed steps and gates, and keeps their text", () => {
  const steps = [{ name: "up", seconds: 2, failure: { type: "gate", message: '\x1b[31m<a & "b">\x1b[0m\0' } }];
  const checks = [gate("etcd.members", "pass", "]]>"), gate("api.ready", "fail"), gate("dns.service", "blocked")];
  const root = new DOMParser().parseFromString(toJunit("demo", steps, checks), "text/xml").documentElement;
  expect(["tests", "failures", "skipped"].map((name) => root.getAttribute(name))).toEqual(["4", "2", "1"]);
  expect(root.getElementsByTagName("failure")[0].getAttribute("message")).toBe('<a & "b">');
});

test("a student's folder has no key that the lab file names", () => {
  const login = {
    host: "192.0.2.11",
    port: 22,
    user: "lab",
    privateKey: { value: "the seat's key" },
    hostKey: "ssh-ed25519 AAAA",
  };
  const bastion = { host: "jump.example.test", port: 22, user: "teacher", privateKey: { file: "/home/teacher/key" } };
  const files = sshFiles([{ name: "demo-01-1", login, bastion }]);
  expect(Object.keys(files).sort()).toEqual(["id_ed25519", "known_hosts", "ssh_config"]);
  expect(files.ssh_config).toContain("ProxyJump bastion");
  expect(files.ssh_config).not.toContain("teacher");
});
