import type { ClientFiles } from "../contracts/anatomy.js";
import type { Host } from "../contracts/host.js";
import type { Credentials } from "../workstation/kubeconfig.js";

// A node's first call includes the SSH login.
const READ_SECONDS = 8;

export async function readCredentials(host: Host, files: ClientFiles, signal: AbortSignal): Promise<Credentials> {
  const read = async (path: string): Promise<string> => {
    const text = await host.readFile(path, { signal, timeoutSeconds: READ_SECONDS });
    if (!text) throw new Error(`${path} is missing or empty`);
    return text;
  };
  const [ca, cert, key] = await Promise.all([read(files.caFile), read(files.certFile), read(files.keyFile)]);
  return { ca, cert, key };
}
