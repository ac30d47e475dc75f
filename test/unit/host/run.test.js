import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { execaSync } from "execa";
import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { mustRun, quote, runScript } from "../../../engine/host/commands.js";
import { isAlive } from "../../../engine/workstation/processes.js";
import { reveal } from "../../../engine/workstation/secrets.js";
import { startSshServer } from "../../support/ssh/server.js";
import { awkwardWords } from "../../support/ssh/words.js";
import { connectTo, failureOf, scratchFolder } from "../../support/ssh/workstation.js";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

let server, host;
beforeEach(async () => {
  server = await startSshServer();
  host = connectTo(server.login);
});

describe("arguments", () => {
  test("come back from sh as they were quoted", () => {
    const property = fc.property(awkwardWords, (args) => {
      const { stdout } = execaSync("sh", ["-c", `printf '%s\\0' ${quote(args)}`]);
      expect(stdout.split("\0").slice(0, -1)).toEqual(args);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("reach the command as they were given", async () => {
    const property = fc.asyncProperty(awkwardWords, async (args) => {
      expect((await mustRun(host, ["printf", "%s\\0", ...args])).split("\0").slice(0, -1)).toEqual(args);
    });
    await fc.assert(property, { seed: 2, numRuns: 25 });
  });

  test("are never taken for an assignment", () => {
    expect(execaSync("sh", ["-c", quote(["a=b"])], { reject: false }).exitCode).toBe(127);
  });
});

describe("run", () => {
  test("returns both outputs and the exit code, without what the user's profile prints", async () => {
    server.profile = "printf welcome; echo warning >&2";
    const result = await host.run(["sh", "-c", "cat; echo err >&2; exit 3"], { input: "in\n" });
    expect(result).toEqual({ exitCode: 3, stdout: "in\n", stderr: "err\n" });
  });

  test.for([
    ["kill -KILL $$", 137],
    ["kill -TERM 0", 143],
  ])("gives 128+n for `%s`", async ([script, exitCode]) => {
    expect(await host.run(["sh", "-c", script])).toEqual({ exitCode, stdout: "", stderr: "" });
  });

  test("has the C locale, a known umask and the sbin folders", async () => {
    server.env = { LC_ALL: "POSIX", PATH: "/usr/bin:/bin" };
    server.profile = "umask 077";
    expect(await runScript(host, "echo $LC_ALL $(umask) $PATH")).toMatch(/^C 0022 .*:\/usr\/sbin:/);
  });

  test("keeps a character whole that is split between packets", async () => {
    const input = `a${"é".repeat(200_000)}`;
    expect(await mustRun(host, ["cat"], { input })).toBe(input);
  });

  test("refuses endless output, and keeps the end of long errors", async () => {
    expect(await failureOf(host.run(["yes"]))).toMatchObject({ code: "ssh.output-too-large" });
    const { stderr } = await host.run(["sh", "-c", "yes | head -c 1200000 >&2; echo last >&2"]);
    expect([stderr.length, stderr.slice(-5)]).toEqual([2 ** 20, "last\n"]);
  });

  test("has a deadline, and the connection outlives it", async () => {
    await host.hostKey();
    const failure = await failureOf(host.run(["sleep", "600"], { timeoutSeconds: 0.1 }));
    expect(failure).toMatchObject({ code: "ssh.timeout", subject: "a", transient: true });
    expect(failure.message).toContain("sleep 600");
    await eventually(() => expect(server.sessions).toBe(0));
    await mustRun(host, ["true"]);
    expect(server.logins).toBe(1);
  });

  test("stops the command's children when it is cancelled", async () => {
    const file = join(scratchFolder(), "pid");
    const cancel = new AbortController();
    const running = runScript(host, 'sleep 600 & echo $! >"$1"; wait', [file], { signal: cancel.signal });
    await eventually(() => expect(readFileSync(file, "utf8")).toMatch(/\n/));
    cancel.abort();
    await expect(running).rejects.toMatchObject({ name: "AbortError" });
    await eventually(() => expect(isAlive(Number(readFileSync(file, "utf8")))).toBe(false));
  });

  test("runs eight commands at a time over one login", async () => {
    const gate = join(scratchFolder(), "open");
    const script = 'until [ -e "$1" ]; do sleep 0.02; done; echo $2';
    const numbers = Array.from({ length: 14 }, (_, n) => n);
    const all = Promise.all(numbers.map((n) => runScript(host, script, [gate, String(n)])));
    await eventually(() => expect(server.sessions).toBe(8));
    writeFileSync(gate, "");
    expect((await all).map(Number)).toEqual(numbers);
    expect(server).toMatchObject({ busiest: 8, logins: 1 });
  });

  test("makes do with a server that allows fewer sessions, and names one that allows none", async () => {
    const narrow = connectTo((await startSshServer({ maxSessions: 2 })).login);
    expect(await Promise.all([..."abcde"].map((word) => mustRun(narrow, ["printf", word])))).toEqual([..."abcde"]);
    const shut = connectTo((await startSshServer({ maxSessions: 0 })).login);
    expect(await failureOf(shut.run(["true"]))).toMatchObject({ code: "ssh.no-shell" });
  });

  test("does not mistake a forced command for ours", async () => {
    server.profile = "echo 'Please login as the user ubuntu'; exit 0";
    const failure = await failureOf(host.run(["true"]));
    expect(failure).toMatchObject({ code: "ssh.no-shell", message: expect.stringContaining("the user ubuntu") });
  });
});

test("mustRun names the node, the command and the end of its output, without secrets", async () => {
  const input = reveal({ value: "open sesame" });
  const { code, message } = await failureOf(runScript(host, "seq 100; cat >&2; exit 7", [], { input }));
  expect(code).toBe("command.failed");
  expect(message).toMatch(/^On a, `.*seq 100.*` failed with exit code 7:\n89\n[\d\n]*100\n\[secret\]$/);
});

describe("stream", () => {
  test("passes bytes both ways, keeps the user's locale and leaves the streams open", async () => {
    server.env = { LC_ALL: "POSIX" };
    const io = { stdin: Readable.from(["one ", "two"]), stdout: new PassThrough(), stderr: new PassThrough() };
    expect(await host.stream(["sh", "-c", "cat; printf $LC_ALL >&2; exit 5"], io)).toBe(5);
    expect([await text(io.stdout.end("!")), await text(io.stderr.end("!"))]).toEqual(["one two!", "POSIX!"]);
  });

  test("stops the command when nobody reads any more", async () => {
    const stdout = new Writable({ write: (_chunk, _encoding, done) => done(new Error("EPIPE")) }).on("error", () => {});
    await expect(host.stream(["sh", "-c", "echo; sleep 600"], { stdout, stderr: stdout })).rejects.toThrow("EPIPE");
    await eventually(() => expect(server.sessions).toBe(0));
  });
});

describe("files", () => {
  const modeOf = (path) => statSync(path).mode & 0o777;

  test("are written with their folders and read back", async () => {
    const path = join(scratchFolder(), "it's new", "$file");
    expect(await host.readFile(path)).toBeUndefined();
    await host.writeFile(path, " é\n\n");
    expect([await host.readFile(path), modeOf(path)]).toEqual([" é\n\n", 0o644]);
    expect(readdirSync(join(path, ".."))).toEqual(["$file"]);
  });

  test("keep their mode unless one is given", async () => {
    const path = join(scratchFolder(), "file");
    await host.writeFile(path, "1", { mode: 0o600 });
    expect(modeOf(path)).toBe(0o600);
    chmodSync(path, 0o750);
    await host.writeFile(path, "");
    expect([readFileSync(path, "utf8"), modeOf(path)]).toEqual(["", 0o750]);
  });

  test("stay as they were when only a part of the content arrives", async () => {
    const folder = scratchFolder();
    const path = join(folder, "file");
    writeFileSync(path, "old");
    server.profile = "dd bs=1 count=1 >/dev/null";
    expect(await failureOf(host.writeFile(path, "new"))).toMatchObject({ code: "command.failed" });
    expect([readFileSync(path, "utf8"), readdirSync(folder)]).toEqual(["old", ["file"]]);
  });

  test("are not folders", async () => {
    const folder = scratchFolder();
    expect((await failureOf(host.readFile(folder))).message).toContain(`reading ${folder}`);
    expect((await failureOf(host.writeFile(folder, "text"))).message).toContain("It is a folder");
    expect(existsSync(folder)).toBe(true);
  });
});
