import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { Readable, Writable } from "node:stream";
import { type Context, progress } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { formatBytes } from "../workstation/capacity.js";
import { commandFailed, scriptCommand } from "./commands.js";

const PROGRESS_EVERY_MS = 500;
const HASH_SECONDS = 600;
const MATCHES = '[ -f "$1" ] && [ "$(sha256sum <"$1")" = "$2  -" ]';
// A broken connection looks like the end of the input, and only the checksum tells.
const RECEIVE = `set -e; mkdir -p "\${1%/*}"; part=$1.part; trap 'rm -f "$part"' EXIT; trap 'exit 1' HUP PIPE TERM
cat >"$part"
[ "$(sha256sum <"$part")" = "$2  -" ] || { echo "It did not arrive whole." >&2; exit 1; }
mv -f "$part" "$1"`;

/** Streams a file of any size, unless the host has it. It appears there verified, or not at all. */
export async function upload(
  host: Host,
  file: { path: string; sha256: string },
  to: string,
  context: Context,
): Promise<void> {
  const [args, { signal }] = [[to, file.sha256], context];
  if ((await host.run(scriptCommand(MATCHES, args), { signal, timeoutSeconds: HASH_SECONDS })).exitCode === 0) return;

  const { size } = await stat(file.path);
  async function* chunks(): AsyncIterable<Buffer> {
    let [sent, reported] = [0, 0];
    for await (const chunk of createReadStream(file.path, { highWaterMark: 2 ** 18 }) as AsyncIterable<Buffer>) {
      yield chunk;
      sent += chunk.length;
      if (Date.now() - reported < PROGRESS_EVERY_MS) continue;
      progress(context, `sending ${basename(to)}: ${formatBytes(sent)} of ${formatBytes(size)}`);
      reported = Date.now();
    }
  }
  let stderr = "";
  const output = new Writable({ write: (chunk: Buffer, _encoding, done) => ((stderr += chunk.toString()), done()) });
  const stdin = Readable.from(chunks(), { objectMode: false });
  try {
    const exitCode = await host.stream(scriptCommand(RECEIVE, args), { stdin, stdout: output, stderr: output, signal });
    if (exitCode !== 0) throw commandFailed(host.name, `receiving ${to}`, { exitCode, stdout: "", stderr });
  } finally {
    stdin.destroy();
  }
}
