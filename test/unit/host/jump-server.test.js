import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import ssh2 from "ssh2";
import { beforeEach, expect, test, vi } from "vitest";
import { startJumpServer } from "../../../engine/host/jump-server.js";
import { newKey, startTcpServer } from "../../support/ssh/server.js";
import { connectTo, failureOf, scratchFolder } from "../../support/ssh/workstation.js";

let jump, login, upstreams;
beforeEach(async () => {
  const echo = await startTcpServer((socket) => socket.pipe(socket));
  upstreams = [];
  jump = await startJumpServer(async (address, port) => {
    if (`${address}:${port}` !== "echo.test:7") throw new Error("No route");
    upstreams.push(connect(echo, "127.0.0.1"));
    return upstreams.at(-1);
  });
  login = { host: "127.0.0.1", port: jump.port, user: jump.user, privateKey: { value: jump.privateKey } };
  return jump.close;
});

test("carries OpenSSH's traffic through the route, to the last byte", async () => {
  const key = join(scratchFolder(), "key");
  writeFileSync(key, jump.privateKey, { mode: 0o600 });
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "IdentityAgent=none"];
  const args = ["-F", "none", ...options.map((option) => `-o${option}`), "-i", key, "-p", String(jump.port)];
  const input = randomBytes(3_000_000).toString("base64");
  const { stdout } = await execa("ssh", [...args, "-W", "echo.test:7", `${jump.user}@127.0.0.1`], { input });
  expect(stdout === input).toBe(true);
});

test("refuses another key, and its own key with another's signature", async () => {
  const other = newKey().privateKey;
  const failure = await failureOf(connectTo({ ...login, privateKey: { value: other } }).hostKey());
  expect(failure.code).toBe("ssh.login-refused");

  const key = ssh2.utils.parseKey(jump.privateKey);
  key.sign = (data) => ssh2.utils.parseKey(other).sign(data);
  const authHandler = [{ type: "publickey", username: jump.user, key }];
  const client = new ssh2.Client().connect({ host: "127.0.0.1", port: jump.port, username: jump.user, authHandler });
  await expect(
    once(
      client.on("error", () => client.destroy()),
      "ready",
    ),
  ).rejects.toMatchObject({ level: "client-authentication" });
});

test("runs no command, and refuses what the route refuses", async () => {
  const host = connectTo(login);
  expect((await failureOf(host.run(["true"]))).code).toBe("ssh.no-shell");
  expect((await failureOf(host.connect("other.test", 7))).code).toBe("ssh.forward-refused");
});

test("ends both sides of every connection when it closes", async () => {
  const sockets = await Promise.all([1, 2].map(() => connectTo(login).connect("echo.test", 7)));
  jump.close();
  await Promise.all(sockets.map((socket) => once(socket.resume(), "close")));
  await vi.waitFor(() => expect(upstreams.map((socket) => socket.destroyed)).toEqual([true, true]), 30_000);
  expect((await failureOf(connectTo(login).hostKey())).code).toBe("ssh.unreachable");
});
