import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { open } from "../../../engine/targets/existing/index.js";
import { closedPort, startSshServer } from "../../support/ssh/server.js";
import { failureOf, makeKeyFile, scratchFolder, setEnv } from "../../support/ssh/workstation.js";

const context = { signal: new AbortController().signal, emit() {} };
const mark = { labId: "first", lab: "metal", owner: "tester" };
const site = { endpoints: {} };
const nodeAt = (name, ssh) => ({ name, address: "127.0.0.1", internalAddress: "127.0.0.1", ssh });

let home, key, server, settings, node;
beforeEach(async () => {
  home = scratchFolder();
  setEnv("LABWRIGHT_HOME", home);
  key = makeKeyFile({ passphrase: "correct horse" });
  server = await startSshServer({ key });
  settings = { user: "root", port: server.login.port, keyFile: key.file, passphrase: { value: "correct horse" } };
  node = nodeAt("a");
});

function replace(old) {
  old.close();
  return startSshServer({ key, port: old.login.port });
}

function savedFiles() {
  const files = readdirSync(home, { recursive: true }).filter((file) => file.endsWith(".json"));
  return files.map((file) => join(home, file));
}

test("a machine refers to the user's key, and no secret is saved", async () => {
  const machine = await open(settings, mark).ensureMachine({ node, site }, context);
  expect(machine.login).toEqual({ ...server.login, privateKey: { file: key.file }, passphrase: settings.passphrase });
  expect(savedFiles().map((file) => /horse|PRIVATE/.test(readFileSync(file, "utf8")))).toEqual([false]);
});

test("the first host key holds on later runs, until the lab file names another", async () => {
  const before = await open(settings, mark).ensureMachine({ node, site }, context);
  const successor = await replace(server);
  const target = open(settings, mark);
  expect((await failureOf(target.verify({ nodes: [node] }, context))).code).toBe("ssh.host-key-mismatch");
  expect((await failureOf(target.ensureMachine({ node, site }, context))).code).toBe("ssh.host-key-mismatch");
  expect(await target.inspectMachine({ node, site }, context)).toEqual([expect.stringContaining("is pinned")]);
  expect(successor.attempts).toBe(0);

  const { hostKey } = successor.login;
  await target.ensureMachine({ node: nodeAt("a", { hostKey }), site }, context);
  const after = await open(settings, mark).ensureMachine({ node, site }, context);
  expect([before.login.hostKey, after.login.hostKey]).toEqual([server.login.hostKey, hostKey]);
});

test("the bastion's key is pinned too, for one life of the lab", async () => {
  const bastion = await startSshServer({ key });
  settings.bastion = { address: "127.0.0.1", port: bastion.login.port };
  const first = await open(settings, mark).ensureSite({}, context);
  expect(first.bastion).toMatchObject({ user: "root", hostKey: bastion.login.hostKey, privateKey: { file: key.file } });
  expect(bastion.busiest).toBe(0);

  const successor = await replace(bastion);
  expect((await failureOf(open(settings, mark).ensureSite({}, context))).code).toBe("ssh.host-key-mismatch");
  expect(await open(settings, mark).inspectSite(first, context)).toEqual([expect.stringContaining("is pinned")]);
  const nextLife = await open(settings, { ...mark, labId: "second" }).ensureSite({}, context);
  expect(nextLife.bastion.hostKey).toBe(successor.login.hostKey);
});

test("a damaged pin is an error, not a first contact", async () => {
  await open(settings, mark).ensureMachine({ node, site }, context);
  writeFileSync(savedFiles()[0], "{");
  expect((await failureOf(open(settings, mark).ensureMachine({ node, site }, context))).code).toBe(
    "existing.pin-damaged",
  );
});

test("verify reports every unfit node at once, and saves nothing", async () => {
  const stranger = await startSshServer();
  const nodes = [node, nodeAt("off", { port: await closedPort() }), nodeAt("locked", { port: stranger.login.port })];
  const { subject, message, fix } = await failureOf(open(settings, mark).verify({ nodes }, context));
  expect(subject).toBe("off, locked");
  expect(message).toMatch(/^2 of 3 hosts.*\n- Cannot reach off.*\n- locked .* refused the login/);
  expect(fix.split("\n")).toHaveLength(2);
  expect(savedFiles()).toEqual([]);
});

test("verify reports a cause that all nodes share once", async () => {
  const plan = { nodes: [node, nodeAt("b")] };
  const bastion = { address: "127.0.0.1", port: await closedPort() };
  expect((await failureOf(open({ ...settings, bastion }, mark).verify(plan, context))).code).toBe("ssh.bastion");
  const keyFile = `${key.file}.missing`;
  expect((await failureOf(open({ ...settings, keyFile }, mark).verify(plan, context))).code).toBe("secret.missing");
});
