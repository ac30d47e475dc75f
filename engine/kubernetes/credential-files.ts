import type { ClientFiles } from "../contracts/node-layout.js";
import type { Host } from "../contracts/host.js";
import type { Credentials } from "./kubeconfig.js";
import { commandFailed, scriptCommand } from "../host/commands.js";

const READ_SECONDS = 25;

const READ_EACH = `for file; do [ ! -e "$file" ] || cat -- "$file" || exit; printf '\\0'; done`;

/** In one session: the doctor's questions take most of a connection's, and waiting for one counts as time. */
export async function readCredentials(host: Host, files: ClientFiles, signal: AbortSignal): Promise<Credentials> {
  const paths = [files.caFile, files.certFile, files.keyFile];
  const result = await host.run(scriptCommand(READ_EACH, paths), { signal, timeoutSeconds: READ_SECONDS });
  // What was read so far may hold the key.
  if (result.exitCode !== 0) throw commandFailed(host.name, "reading client credentials", { ...result, stdout: "" });
  const texts = result.stdout.split("\0");
  const textOf = (path: string): string => {
    const text = texts[paths.indexOf(path)];
    if (!text) throw new Error(`${path} is missing or empty`);
    return text;
  };
  return { ca: textOf(files.caFile), cert: textOf(files.certFile), key: textOf(files.keyFile) };
}
