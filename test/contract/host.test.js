// The Host contract, against OpenSSH, sudo and several login shells.
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { mustRun, runScript } from "../../engine/host/commands.js";
import { open } from "../../engine/targets/existing/index.js";
import { testContext } from "../support/context.js";
import { imageOf, startNetwork } from "../support/guests.js";
import { addAccount, onGuest, reinstall } from "../support/ssh/accounts.js";
import { connectTo, failureOf, makeKeyFile, scratchFolder, setEnv, startAgent } from "../support/ssh/workstation.js";
import { awkwardWords } from "../support/ssh/words.js";

let net, guest;
beforeAll(async () => {
  net = await startNetwork({ subnet: "172.29.41.0/24", gateway: "172.29.41.1" });
  guest = await net.startGuest({ image: imageOf("shells"), name: "a", address: "172.29.41.11" });
});
afterAll(() => net?.close());

const hostAs = (user, login) => connectTo({ ...guest.machine.login, user, ...login }, net.bastion);
const add = (user, account) => addAccount(net, guest, { user, publicKey: net.loginKey.publicKey, ...account });
const processesOf = async (line) => (await net.exec(guest, ["pgrep", "-xf", line])).stdout;

test.for(["dash", "bash", "tcsh", "fish"])(
  "arguments reach root as given when the login shell is %s",
  async (shell) => {
    await add(shell, { shell: `/bin/${shell}` });
    const host = hostAs(shell);
    expect(await runScript(host, "echo $(id -u) $HOME; command -v iptables")).toBe("0 /root\n/usr/sbin/iptables\n");
    const property = fc.asyncProperty(awkwardWords, async (args) => {
      expect((await mustRun(host, ["printf", "%s\\0", ...args])).split("\0").slice(0, -1)).toEqual(args);
    });
    await fc.assert(property, { seed: 3, numRuns: 25 });
  },
);

describe.for(["root", "admin"])("as %s", (user) => {
  beforeAll(async () => void (user === "root" || (await add(user))));

  test("far more commands than MaxSessions share one connection", async () => {
    const host = hostAs(user);
    const script = "p=$$; until grep -q ^sshd /proc/$p/comm; do p=$(ps -o ppid= -p $p | xargs); done; echo $p";
    expect(new Set(await Promise.all(Array.from({ length: 60 }, () => runScript(host, script)))).size).toBe(1);
  });

  test("a signal gives 128+n, even one that SSH has no name for", async () => {
    expect(await hostAs(user).run(["sh", "-c", "kill -VTALRM $$"])).toEqual({ exitCode: 154, stdout: "", stderr: "" });
  });

  test("cancelled commands end on the node, and give their sessions back", async () => {
    const host = hostAs(user);
    for (const round of [1, 2]) {
      const cancel = new AbortController();
      const line = `sleep 60${round}`;
      const all = Promise.allSettled(
        Array.from({ length: 8 }, () => host.run(line.split(" "), { signal: cancel.signal })),
      );
      await vi.waitFor(async () => expect((await processesOf(line)).match(/\d+/g)).toHaveLength(8), 60_000);
      cancel.abort();
      expect((await all).map(({ reason }) => reason.name)).toEqual(Array(8).fill("AbortError"));
      await vi.waitFor(async () => expect(await processesOf(line)).toBe(""), 60_000);
    }
  });

  test("a file keeps its owner, and one that is a mount point is written in place", async () => {
    const host = hostAs(user);
    const [file, mounted] = [`/root/${user}-file`, `/root/${user}-mounted`];
    await onGuest(net, guest, 'touch "$1" "$2"; chown nobody "$1"; mount --bind "$2" "$2"', file, mounted);
    await Promise.all([host.writeFile(file, "one", { mode: 0o640 }), host.writeFile(mounted, "two")]);
    expect(await onGuest(net, guest, 'stat -c "%U %a" "$1"; cat "$1" "$2"', file, mounted)).toBe("nobody 640\nonetwo");
  });
});

test("an RSA key in ssh-agent logs in", async () => {
  const key = makeKeyFile({ type: "rsa" });
  await add("agent", key);
  await startAgent(key);
  expect(await mustRun(hostAs("agent", { privateKey: undefined }), ["printenv", "SUDO_USER"])).toBe("agent\n");
});

test.for([
  ["password", { sudo: "ALL" }, "ssh.sudo", "wants a password"],
  ["terminal", { sudo: "NOPASSWD: ALL\nDefaults:terminal requiretty" }, "ssh.sudo", "tty"],
  ["nologin", { shell: "/usr/sbin/nologin" }, "ssh.no-shell", "not available"],
])("an account that cannot run our commands is explained: %s", async ([user, account, code, words]) => {
  await add(user, account);
  const failure = await failureOf(hostAs(user).run(["true"]));
  expect(failure).toMatchObject({ code, subject: "a", transient: false, message: expect.stringContaining(words) });
});

test("prohibited forwarding is told from a refused connection", async () => {
  await add("confined", { keyOptions: "no-port-forwarding" });
  expect((await failureOf(hostAs("root").connect("127.0.0.1", 1))).code).toBe("ssh.forward-refused");
  expect((await failureOf(hostAs("confined").connect("127.0.0.1", 22))).code).toBe("ssh.forwarding-prohibited");
});

test("a shell runs as the login user, with and without a terminal", async () => {
  await add("student");
  const machine = { ...guest.machine, login: { ...guest.machine.login, user: "student" } };
  const program = `
    const { withHosts } = await import("./dist/engine/host/hosts.js");
    process.exitCode = await withHosts([JSON.parse(process.env.MACHINE)], (hosts) => hosts.get("a").shell());`;
  const env = { MACHINE: JSON.stringify(machine), NODE: process.execPath, PROGRAM: program };
  const run = execa({ env, input: 'echo "$(id -un) on $(tty)"; exit 7\n', reject: false });
  const line = '"$NODE" --input-type=module -e "$PROGRAM"';
  expect(await run`sh -c ${line}`).toMatchObject({
    exitCode: 7,
    stdout: expect.stringMatching(/student on not a tty/),
  });
  const inTerminal = await run`script -qec ${line} ${join(scratchFolder(), "typescript")}`;
  expect(inTerminal).toMatchObject({ exitCode: 7, stdout: expect.stringContaining("student on /dev/pts/") });
});

test("a connection comes back after a reboot", async () => {
  const host = hostAs("root");
  await host.writeFile("/run/before", "");
  await net.reboot(guest);
  expect(await host.readFile("/run/before")).toBeUndefined();
});

describe("the existing target", () => {
  const context = testContext();
  const setUp = async () => {
    setEnv("LABWRIGHT_HOME", scratchFolder());
    await startAgent(net.loginKey);
    const { host: address, port, user } = net.bastion;
    const target = open({ user: "root", port: 22, bastion: { address, port, user } }, { labId: "id", lab: "metal" });
    const node = { name: "a", address: guest.address, internalAddress: guest.address };
    return { target, node, site: await target.ensureSite({}, context) };
  };

  test("sees a reinstalled machine as a new one, once its new key is given", async () => {
    const { target, node, site } = await setUp();
    const before = await target.ensureMachine({ node, site }, context);
    const hostKey = await reinstall(net, guest);
    expect((await failureOf(target.ensureMachine({ node, site }, context))).code).toBe("ssh.host-key-mismatch");
    const request = { node: { ...node, ssh: { hostKey } }, site };
    expect(await target.inspectMachine(request, context)).toEqual(["was rebuilt"]);
    expect((await target.ensureMachine(request, context)).instanceId).not.toBe(before.instanceId);
    expect(await target.inspectMachine(request, context)).toEqual([]);
  });
});
