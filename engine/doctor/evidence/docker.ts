// Talks to a node's Docker engine as the installer does: through SSH, as the user who logs in.
import type { Host } from "../../contracts/host.js";
import { excerpt } from "../../contracts/phrases.js";
import type { RegistryPlan } from "../../contracts/plan.js";
import { describeReply, type Reply, type Request, send } from "../../kubernetes/http.js";
import { type Unseen, unseen } from "../../kubernetes/observation.js";
import { reveal } from "../../workstation/secrets.js";
import { QUESTION_SECONDS } from "./ask.js";
import type { RegistryReply } from "./evidence.js";

const SOCKET = "/var/run/docker.sock";
// The engine gives a registry 15 s to answer.
const REGISTRY_SECONDS = 20;

export async function pingDocker(host: Host, signal: AbortSignal): Promise<true> {
  const reply = await askDocker(host, { path: "/_ping", timeoutSeconds: QUESTION_SECONDS }, signal);
  if (reply.status !== 200) throw new Error(describeReply(reply));
  return true;
}

/** The engine asks the registry with its own proxy and CAs. Undefined if the node has all the images. */
export async function askRegistry(
  host: Host,
  images: string[],
  mirror: RegistryPlan | undefined,
  signal: AbortSignal,
): Promise<RegistryReply | Unseen | undefined> {
  const present = await Promise.all(images.map((image) => askDocker(host, { path: `/images/${image}/json` }, signal)));
  const image = images.find((_image, index) => present[index]?.status !== 200);
  if (image === undefined) return undefined;
  const mustExist = mirror !== undefined && image.startsWith(`${mirror.url}/`);
  // Reading a manifest that exists would count against Docker Hub's limit.
  const asked = mustExist ? image : image.replace(/(:[^:/]+|@.*)?$/, ":labwright-probe");
  const headers = mustExist ? { "x-registry-auth": credentialsOf(mirror) } : undefined;
  const request = { path: `/distribution/${asked}/json`, headers, timeoutSeconds: REGISTRY_SECONDS };
  const { status, body } = await askDocker(host, request, signal);
  const message = status === 200 ? "" : excerpt(body.replace(/^\{"message":"|"\}\s*$|\\/g, ""));
  return isLateReply(message) ? unseen(message) : { image, status, message, mustExist };
}

/** The engine got through to the registry, and then gave up waiting. */
export function isLateReply(message: string): boolean {
  return /timeout|deadline exceeded/i.test(message) && !/dial |lookup |waiting for connection/.test(message);
}

function credentialsOf({ user, password }: RegistryPlan): string {
  const login = JSON.stringify({ username: user, password: password && reveal(password) });
  // Go wants the padding that Node's base64url leaves out.
  return Buffer.from(login).toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}

function askDocker(from: Host, request: Request, signal: AbortSignal): Promise<Reply> {
  return send({ from, address: "docker", port: 80, socket: SOCKET }, request, signal);
}
