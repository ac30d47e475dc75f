import { readFile } from "node:fs/promises";
import type { Host } from "../../contracts/host.js";
import { endOf, scriptCommand } from "../../host/commands.js";
import { packagePath } from "../../workstation/paths.js";

const AGENT_SECONDS = 25;
const START_PYTHON = `
for python in python3 /usr/libexec/platform-python python2 python; do
  command -v "$python" >/dev/null && exec "$python" -S -
done
echo "the node has no Python" >&2; exit 127`;

export function startPython(host: Host, signal: AbortSignal): Promise<unknown> {
  return host.run(scriptCommand(START_PYTHON, []), { signal });
}

/** Makes one call of a program in `probes/` on the node. */
export async function callAgent<Reply>(
  host: Host,
  request: object,
  signal: AbortSignal,
  program = "agent.py",
): Promise<Reply> {
  const source = await readFile(packagePath("probes", program), "utf8");
  const input = `${source}\nmain(${JSON.stringify(JSON.stringify(request))})\n`;
  const result = await host.run(scriptCommand(START_PYTHON, []), { input, signal, timeoutSeconds: AGENT_SECONDS });
  if (result.exitCode !== 0) throw new Error(endOf(result.stderr).split("\n").at(-1) || "the probe failed");
  return JSON.parse(result.stdout) as Reply;
}
