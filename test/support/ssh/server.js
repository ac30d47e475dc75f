// An SSH server on loopback, for the tests that run without guests. The shell and the sockets behind it are real.
// It follows sshd(8) in that each session leads a process group, outlives its channel and counts against MaxSessions.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import ssh2 from "ssh2";
import { onTestFinished } from "vitest";
import { deriveKeyPair, newSeed } from "../../../engine/host/keys.js";

export const newKey = () => deriveKeyPair(newSeed(), "test");

/** Lives until the end of the test. `publicKey`, `profile` and `env` can be changed on the result while it runs. */
export async function startSshServer({ key = newKey(), hostKeys = [newKey()], port = 0, maxSessions = 10 } = {}) {
  const server = { publicKey: key.publicKey, profile: "", env: {}, attempts: 0, logins: 0, sessions: 0, busiest: 0 };
  const sockets = new Set();
  const ssh = new ssh2.Server({ hostKeys: hostKeys.map((pair) => pair.privateKey) }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (attempt) => {
      server.attempts++;
      const allowed = ssh2.utils.parseKey(server.publicKey).getPublicSSH();
      if (attempt.method === "publickey" && attempt.key.data.equals(allowed)) attempt.accept();
      else attempt.reject(["publickey"]);
    });
    client.on("ready", () => server.logins++);
    client.on("session", (accept, reject) => (server.sessions < maxSessions ? serve(accept(), server) : reject()));
    client.on("tcpip", forward);
  });
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("error", () => {}));
    ssh.injectSocket(socket);
  });
  await once(listener.listen(port, "127.0.0.1"), "listening");
  server.login = {
    host: "127.0.0.1",
    port: listener.address().port,
    user: "root",
    privateKey: { value: key.privateKey },
    hostKey: hostKeys[0].publicKey,
  };
  server.dropConnections = () => sockets.forEach((socket) => socket.destroy());
  server.close = () => {
    listener.close();
    server.dropConnections();
  };
  onTestFinished(server.close);
  return server;
}

function serve(session, server) {
  server.busiest = Math.max(server.busiest, ++server.sessions);
  session.on("exec", (accept, _reject, { command }) => {
    const channel = accept().on("error", () => {});
    channel.stderr.on("error", () => {});
    const env = { PATH: process.env.PATH, SSH_CONNECTION: `127.0.0.1 1 127.0.0.1 ${server.login.port}`, ...server.env };
    const child = spawn("sh", ["-c", `${server.profile}\n${command}`], { env, detached: true });
    channel.pipe(child.stdin.on("error", () => {}));
    child.stdout.pipe(channel, { end: false });
    child.stderr.pipe(channel.stderr, { end: false });
    // A client that has left no longer reads, and the child must still be able to end.
    session.on("close", () => [child.stdout, child.stderr].forEach((output) => output.destroy()));
    child.on("close", (code, signal) => {
      server.sessions--;
      channel.stderr.end(() => {
        channel.exit(code ?? signal);
        channel.end();
      });
    });
  });
}

function forward(accept, reject, { destIP, destPort }) {
  if (destIP !== "127.0.0.1") return reject();
  const socket = connect({ host: destIP, port: destPort, noDelay: true }).once("error", reject);
  socket.on("connect", () => {
    const channel = accept().on("error", () => {});
    socket.off("error", reject).on("error", () => channel.close());
    socket.pipe(channel).pipe(socket);
  });
}

/** A TCP server on loopback that lives until the end of the test. Returns its port. */
export async function startTcpServer(onSocket) {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    onSocket(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return server.address().port;
}

/** A port on loopback where nothing listens. */
export async function closedPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
