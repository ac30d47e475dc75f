import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { mustRun } from "../../../engine/host/commands.js";
import { waitForHost } from "../../../engine/host/wait.js";
import { closedPort, newKey, startSshServer, startTcpServer } from "../../support/ssh/server.js";
import { connectAll, connectTo, failureOf, makeKeyFile, setEnv, startAgent } from "../../support/ssh/workstation.js";

const greet = (host) => mustRun(host, ["printf", "hello"]);

describe("a connection", () => {
  test("is made on first use, again after a break, and never after close", async () => {
    const server = await startSshServer();
    const hosts = connectAll([{ name: "a", login: server.login }]);
    const host = hosts.get("a");
    expect(await host.sshdEndpoint()).toEqual({ address: "127.0.0.1", port: server.login.port });
    server.dropConnections();
    expect(await greet(host)).toBe("hello");
    hosts.close();
    expect(await failureOf(greet(host))).toMatchObject({ code: "ssh.closed" });
    expect(server.logins).toBe(2);
  });

  test("that breaks during a command is an error, not an exit code", async () => {
    const server = await startSshServer();
    const stdout = { write: (_chunk, done) => (server.dropConnections(), done()) };
    const failure = await failureOf(connectTo(server.login).stream(["sh", "-c", "echo; sleep 1"], { stdout }));
    expect(failure).toMatchObject({ code: "ssh.disconnected", transient: true });
  });

  test.for([
    ["nothing listens", closedPort],
    ["the peer hangs up", () => startTcpServer((socket) => socket.destroy())],
    ["the peer is silent", () => startTcpServer(() => {})],
    ["the peer is not SSH", () => startTcpServer((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"))],
  ])("fails as unreachable when %s", async ([, listen]) => {
    const { login } = await startSshServer();
    const failure = await failureOf(connectTo({ ...login, port: await listen() }).hostKey({ timeoutSeconds: 0.2 }));
    expect(failure).toMatchObject({
      category: "infrastructure",
      code: "ssh.unreachable",
      subject: "a",
      transient: true,
    });
  });

  test("opens TCP connections that end like sockets", async () => {
    const host = connectTo((await startSshServer()).login);
    const echo = await startTcpServer((socket) => socket.pipe(socket));
    expect(await text((await host.connect("127.0.0.1", echo)).end("ping"))).toBe("ping");
    await once((await host.connect("127.0.0.1", echo)).destroy(), "close");
    const failure = await failureOf(host.connect("127.0.0.1", await closedPort()));
    expect(failure).toMatchObject({ code: "ssh.forward-refused", transient: true });
  });
});

describe("a host key", () => {
  test("that differs from the pin ends the attempt before any login", async () => {
    const server = await startSshServer();
    for (const other of [newKey(), makeKeyFile({ type: "ecdsa" })]) {
      const failure = await failureOf(greet(connectTo({ ...server.login, hostKey: other.publicKey })));
      expect(failure).toMatchObject({ code: "ssh.host-key-mismatch", transient: false });
    }
    expect(await failureOf(greet(connectTo({ ...server.login, hostKey: "" })))).toMatchObject({ code: "ssh.bad-key" });
    expect(server.attempts).toBe(0);
  });

  test.for(["rsa", "ecdsa"])("of type %s is asked for when it is the pinned one", async (type) => {
    const pinned = makeKeyFile({ type });
    const { login } = await startSshServer({ hostKeys: [newKey(), pinned] });
    expect(await connectTo({ ...login, hostKey: `${pinned.publicKey} root@a` }).hostKey()).toBe(pinned.publicKey);
  });

  test("seen at first contact holds when the connection is made again", async () => {
    const key = newKey();
    const first = await startSshServer({ key });
    const host = connectTo({ ...first.login, hostKey: undefined });
    expect(await host.hostKey()).toBe(first.login.hostKey);
    first.close();
    await startSshServer({ key, port: first.login.port });
    expect(await failureOf(greet(host))).toMatchObject({ code: "ssh.host-key-mismatch" });
  });
});

describe("a login", () => {
  test("needs the right passphrase, a private key, and one that the server knows", async () => {
    const key = makeKeyFile({ passphrase: "correct horse" });
    const login = { ...(await startSshServer({ key })).login, privateKey: { file: key.file } };
    expect(await greet(connectTo({ ...login, passphrase: { value: "correct horse" } }))).toBe("hello");
    for (const [change, code, words] of [
      [{}, "ssh.bad-passphrase", "needs a passphrase"],
      [{ passphrase: { value: "incorrect horse" } }, "ssh.bad-passphrase", "is wrong"],
      [{ privateKey: { file: `${key.file}.pub` } }, "ssh.bad-key", "no private key"],
      [{ privateKey: { value: "not a key" } }, "ssh.bad-key", "format"],
      [{ privateKey: { value: newKey().privateKey } }, "ssh.login-refused", "root"],
    ]) {
      const failure = await failureOf(greet(connectTo({ ...login, ...change })));
      expect(failure).toMatchObject({ code, transient: false, message: expect.stringContaining(words) });
    }
  });

  test("without a key uses ssh-agent", async () => {
    const key = makeKeyFile();
    const login = { ...(await startSshServer({ key })).login, privateKey: undefined };
    for (const socket of ["", `${key.file}.missing`]) {
      setEnv("SSH_AUTH_SOCK", socket);
      expect(await failureOf(greet(connectTo(login)))).toMatchObject({ code: "ssh.no-agent" });
    }
    await startAgent(key);
    expect(await greet(connectTo(login))).toBe("hello");
  });
});

describe("a bastion", () => {
  test("serves all nodes over one login, and again after a break", async () => {
    const [bastion, ...nodes] = await Promise.all([1, 2, 3].map(() => startSshServer()));
    const hosts = connectAll(nodes.map(({ login }, n) => ({ name: `${n}`, login, bastion: { ...bastion.login } })));
    const greetAll = () => Promise.all(["0", "1"].map((name) => greet(hosts.get(name))));
    expect(await greetAll()).toEqual(["hello", "hello"]);
    expect(bastion.logins).toBe(1);
    bastion.dropConnections();
    expect(await greetAll()).toEqual(["hello", "hello"]);
    expect(bastion.logins).toBe(2);
  });

  test("is blamed for its own failures only", async () => {
    const { login } = await startSshServer();
    const dead = { ...login, port: await closedPort() };
    const wrong = { ...login, hostKey: newKey().publicKey };
    for (const [node, bastion, code, transient] of [
      [login, dead, "ssh.bastion", true],
      [login, wrong, "ssh.bastion", false],
      [dead, login, "ssh.unreachable", true],
      [wrong, login, "ssh.host-key-mismatch", false],
    ]) {
      expect(await failureOf(greet(connectTo(node, bastion)))).toMatchObject({ code, transient, subject: "a" });
    }
  });
});

describe("waitForHost", () => {
  const listening = (emit = vi.fn(), signal = new AbortController().signal) => ({ emit, signal });

  test("waits through a first boot, and never logs in under the wrong host key", async () => {
    const [key, hostKey] = [newKey(), newKey()];
    const early = await startSshServer({ key });
    const { port } = early.login;
    const seen = [];
    let booted;
    const boot = async ({ text }) => {
      seen.push(text);
      if (text.includes("is pinned")) early.close();
      else if (text.includes("Cannot reach")) booted = await startSshServer({ hostKeys: [hostKey], port });
      else booted.publicKey = key.publicKey;
    };
    await waitForHost(connectTo({ ...early.login, hostKey: hostKey.publicKey }), listening(boot));
    expect(seen).toEqual([/is pinned/, /Cannot reach/, /refused the login/].map((said) => expect.stringMatching(said)));
    expect(early.attempts).toBe(0);
  });

  test("ends with the last cause", async () => {
    const host = connectTo({ ...(await startSshServer()).login, port: await closedPort() });
    const { code, message } = await failureOf(waitForHost(host, listening(), 0.1));
    expect([code, message]).toEqual(["ssh.unreachable", expect.stringMatching(/after 0.1 s.*ECONNREFUSED/)]);
  });

  test("does not wait when told to be impatient, or when the fault is ours", async () => {
    const { login } = await startSshServer();
    const context = listening();
    const stranger = connectTo({ ...login, privateKey: { value: newKey().privateKey } });
    expect((await failureOf(waitForHost(stranger, context, 300, { patient: false }))).code).toBe("ssh.login-refused");
    const keyless = connectTo(login, { ...login, privateKey: { value: "not a key" } });
    expect((await failureOf(waitForHost(keyless, context))).code).toBe("ssh.bastion");
    expect(context.emit).not.toHaveBeenCalled();
  });

  test("can be cancelled", async () => {
    const host = connectTo({ ...(await startSshServer()).login, port: await closedPort() });
    const cancel = new AbortController();
    const context = listening(() => cancel.abort(), cancel.signal);
    await expect(waitForHost(host, context)).rejects.toMatchObject({ name: "AbortError" });
  });
});
