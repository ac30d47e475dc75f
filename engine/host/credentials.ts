import ssh2, { type AnyAuthMethod, type ParsedKey } from "ssh2";
import { reveal } from "../workstation/secrets.js";
import { badKey, badPassphrase, noAgent, type Peer } from "./errors.js";

const WINDOWS_AGENT = "\\\\.\\pipe\\openssh-ssh-agent";

// Decrypting a key is slow by design, and every node of a lab usually has the same one.
const parsedKeys = new Map<string, ParsedKey>();

/** The one way in which we try to log in. */
export function authMethod(peer: Peer): AnyAuthMethod {
  const { user: username, privateKey, passphrase } = peer.login;
  if (privateKey) {
    return { type: "publickey", username, key: parseKey(peer, reveal(privateKey), passphrase && reveal(passphrase)) };
  }
  const agent = process.env.SSH_AUTH_SOCK || (process.platform === "win32" && WINDOWS_AGENT);
  if (!agent) throw noAgent(peer, "SSH_AUTH_SOCK is not set");
  return { type: "agent", username, agent };
}

function parseKey(peer: Peer, text: string, passphrase: string | undefined): ParsedKey {
  const id = JSON.stringify([text, passphrase]);
  const key = parsedKeys.get(id) ?? (ssh2.utils.parseKey(text, passphrase) as ParsedKey | Error | undefined);
  if (key instanceof Error) throw /passphrase/i.test(key.message) ? badPassphrase(peer) : badKey(peer, key.message);
  if (!key?.isPrivateKey()) throw badKey(peer, "it holds no private key");
  parsedKeys.set(id, key);
  return key;
}
