import { createHash } from "node:crypto";
import { LabError } from "../contracts/error.js";
import type { Login } from "../contracts/host.js";
import { endOf } from "./commands.js";

/** A node or a bastion, and how to log in to it. */
export interface Peer {
  name: string;
  login: Login;
}

function failure(peer: Peer, code: string, message: string, fix: string, transient = false): LabError {
  return new LabError({ category: "infrastructure", code: `ssh.${code}`, subject: peer.name, message, fix, transient });
}

function where({ name, login }: Peer): string {
  return `${name} (${login.host} port ${login.port})`;
}

function keyName({ login: { privateKey } }: Peer): string {
  if (!privateKey) return "the keys in ssh-agent";
  if ("file" in privateKey) return `the key ${privateKey.file}`;
  return "env" in privateKey ? `the key in $${privateKey.env}` : "the lab's key";
}

/** As `ssh-keygen -l` prints it. */
function fingerprint(key: string): string {
  const blob = Buffer.from(key.trim().split(/\s+/)[1] ?? "", "base64");
  return `SHA256:${createHash("sha256").update(blob).digest("base64").replace(/=+$/, "")}`;
}

export function unreachable(peer: Peer, cause: string): LabError {
  const fix =
    "Check that the machine is on, that sshd listens at that address and port, and that no firewall blocks it.";
  return failure(peer, "unreachable", `Cannot reach ${where(peer)} over SSH: ${cause}.`, fix, true);
}

export function timedOut(peer: Peer, action: string, seconds: number): LabError {
  const fix = `Check the load, disk and network of ${peer.name}, then try again.`;
  return failure(peer, "timeout", `On ${peer.name}, ${action} did not finish within ${seconds} s.`, fix, true);
}

export function disconnected(peer: Peer): LabError {
  const fix = "Check whether the machine restarted or lost its network, then try again.";
  return failure(peer, "disconnected", `The SSH connection to ${where(peer)} broke.`, fix, true);
}

export function closed(peer: Peer): LabError {
  return failure(peer, "closed", `The SSH connection to ${peer.name} was closed on our side.`, "Try again.");
}

export function loginRefused(peer: Peer): LabError {
  const { user } = peer.login;
  const fix = `Check the user name, and that the public key is in ~${user}/.ssh/authorized_keys there.`;
  return failure(peer, "login-refused", `${where(peer)} refused the login of ${user} with ${keyName(peer)}.`, fix);
}

export function incompatible(peer: Peer, cause: string): LabError {
  const fix = "Allow a common algorithm in its sshd_config, such as curve25519-sha256, ssh-ed25519 and aes256-ctr.";
  return failure(peer, "incompatible", `Cannot agree on encryption with ${where(peer)}: ${cause}.`, fix);
}

export function hostKeyMismatch(peer: Peer, pinned: string, presented: string | undefined): LabError {
  const seen = presented ? `the host key ${fingerprint(presented)}` : "no host key of the pinned type";
  const message = `${where(peer)} presented ${seen}, but ${fingerprint(pinned)} is pinned. No login was tried.`;
  const fix =
    "Check that no other machine has this address. If you reinstalled it, set its new `hostKey` in the lab file.";
  return failure(peer, "host-key-mismatch", message, fix);
}

export function badHostKey(peer: Peer): LabError {
  const fix = "Give the type and the key, as in the machine's /etc/ssh/ssh_host_ed25519_key.pub.";
  return failure(peer, "bad-key", `The host key given for ${peer.name} is not an OpenSSH public key.`, fix);
}

export function badKey(peer: Peer, cause: string): LabError {
  const fix =
    "Name a private key in OpenSSH format, not its .pub file. `ssh-keygen -p -f FILE` converts other formats.";
  return failure(peer, "bad-key", `Cannot log in to ${peer.name} with ${keyName(peer)}: ${cause}.`, fix);
}

export function badPassphrase(peer: Peer): LabError {
  const cause = peer.login.passphrase ? "the passphrase is wrong" : "it needs a passphrase";
  const fix = "Set `passphrase` to the key's passphrase, or add the key to ssh-agent and leave `keyFile` out.";
  return failure(peer, "bad-passphrase", `Cannot log in to ${peer.name} with ${keyName(peer)}: ${cause}.`, fix);
}

export function noAgent(peer: Peer, cause: string): LabError {
  const fix = "Set `keyFile`, or start ssh-agent and add the key with ssh-add.";
  return failure(peer, "no-agent", `No key is given for ${peer.name}, and ssh-agent cannot be used: ${cause}.`, fix);
}

export function bastionFailed(peer: Peer, cause: LabError): LabError {
  const message = `The way to ${peer.name} is blocked at its bastion: ${cause.message}`;
  return new LabError({ ...cause.fields, code: "ssh.bastion", subject: peer.name, message }, { cause });
}

export function forwardingProhibited(peer: Peer, destination: string): LabError {
  const fix =
    "Set `AllowTcpForwarding yes` in its sshd_config, and lift any PermitOpen or authorized_keys restriction.";
  return failure(peer, "forwarding-prohibited", `${where(peer)} does not allow SSH forwarding to ${destination}.`, fix);
}

export function forwardRefused(peer: Peer, destination: string, cause: string): LabError {
  const fix = "Check that something listens there, and that no firewall blocks it.";
  return failure(peer, "forward-refused", `${peer.name} cannot connect to ${destination}: ${cause}`, fix, true);
}

export function outputTooLarge(peer: Peer, action: string, mebibytes: number): LabError {
  const message = `On ${peer.name}, ${action} printed more than ${mebibytes} MiB.`;
  return failure(peer, "output-too-large", message, `Run it by hand on ${peer.name} to see why.`);
}

/** The login worked, but `output` came in place of our command. */
export function notStarted(peer: Peer, output: string): LabError {
  const { user } = peer.login;
  const said = endOf(output) || "it gave no reason";
  if (!/\bsudo/.test(output)) {
    const fix = `Check that \`ssh ${user}@${peer.login.host} true\` works, with no forced command or expired password.`;
    return failure(peer, "no-shell", `${peer.name} lets ${user} log in, but not run commands: ${said}`, fix);
  }
  const problem = /password is required|authentication is required/.test(output)
    ? "wants a password from"
    : "fails for";
  const rule = `${user} ALL=(ALL) NOPASSWD: ALL`;
  const fix = `Log in as root, or install sudo there with \`${rule}\` and no requiretty in /etc/sudoers.d.`;
  return failure(peer, "sudo", `On ${peer.name}, sudo ${problem} ${user}: ${said}`, fix);
}
