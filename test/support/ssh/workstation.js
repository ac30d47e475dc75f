// What a user has on their own machine, made with OpenSSH's programs. All of it lasts until the end of the test.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { onTestFinished, vi } from "vitest";
import { openHosts } from "../../../engine/host/hosts.js";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "labwright-ssh-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function makeKeyFile({ type = "ed25519", passphrase = "", folder = scratchFolder() } = {}) {
  const file = join(folder, `id_${type}`);
  const size = type === "rsa" ? ["-b", "2048"] : [];
  execaSync("ssh-keygen", ["-q", "-t", type, ...size, "-a", "1", "-C", "", "-N", passphrase, "-f", file]);
  return { file, privateKey: readFileSync(file, "utf8"), publicKey: readFileSync(`${file}.pub`, "utf8").trim() };
}

/** Starts an ssh-agent that holds the key, and points SSH_AUTH_SOCK at it. */
export async function startAgent({ privateKey }) {
  const socket = join(scratchFolder(), "agent");
  const agent = execa("ssh-agent", ["-D", "-a", socket], { reject: false });
  onTestFinished(async () => void (agent.kill(), await agent));
  setEnv("SSH_AUTH_SOCK", socket);
  await vi.waitFor(() => execa("ssh-add", ["-"], { input: privateKey }), { timeout: 30_000 });
}

export function connectAll(machines) {
  const hosts = openHosts(machines);
  onTestFinished(() => hosts.close());
  return hosts;
}

/** The host of a node named `a`. */
export function connectTo(login, bastion) {
  return connectAll([{ name: "a", login, bastion }]).get("a");
}

/** The fields of the LabError that the promise rejects with. */
export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("It succeeded.")),
    (error) => error.fields ?? Promise.reject(error),
  );
}
