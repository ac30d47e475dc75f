import type { ClientFiles } from "../../contracts/anatomy.js";
import type { Host } from "../../contracts/host.js";
import { type Credentials, DIAL_SECONDS } from "./http.js";

export async function readCredentials(host: Host, files: ClientFiles, signal: AbortSignal): Promise<Credentials> {
  const read = async (path: string): Promise<string> => {
    const text = await host.readFile(path, { signal, timeoutSeconds: DIAL_SECONDS });
    if (!text) throw new Error(`${path} is missing or empty`);
    return text;
  };
  const [ca, cert, key] = await Promise.all([read(files.caFile), read(files.certFile), read(files.keyFile)]);
  return { ca, cert, key };
}
