// A node's files, as root. A path is always an argument.
import { Writable, type Readable } from "node:stream";
import type { Host } from "../engine/contracts/host.js";
import { scriptCommand } from "../engine/host/commands.js";
import { LIMITS, type FileView } from "./api.js";
import { Refusal } from "./refusal.js";

const MOST_ENTRIES = 2000;
const CHANGED = 9;

const VERSION = 'stat -L -c %y-%s -- "$1"';
const SIZE =
  '[ -e "$1" ] || { echo "It does not exist." >&2; exit 1; }; [ -f "$1" ] || { echo "It is no ordinary file." >&2; exit 1; }; stat -L -c %s -- "$1"';
const LIST = `[ -d "$1" ] || exit 0; echo folder; find -H "$1" -mindepth 1 -maxdepth 1 -printf '%Y %s %f\\0' | head -z -n ${MOST_ENTRIES + 1}`;
const READ = `${VERSION} && head -c "$2" -- "$1" | base64`;
// It arrives beside its place, and is moved there only if it is whole. A file that is there keeps its owner and mode.
const WRITE = `set -e; [ ! -e "$1" ] || [ -f "$1" ] || { echo "It is no ordinary file." >&2; exit 1; }
path=$(realpath -m -- "$1"); mkdir -p -- "\${path%/*}/"; part=$(mktemp -p "\${path%/*}/"); trap 'rm -f "$part"' EXIT; trap 'exit 1' HUP PIPE TERM
cat >"$part"; [ "$(stat -c %s "$part")" = "$2" ] || { echo "It did not arrive whole." >&2; exit 1; }
[ "$3" = any ] || [ "$3" = "$(${VERSION} 2>/dev/null || echo none)" ] || exit ${CHANGED}
if [ -e "$path" ]; then chown --reference="$path" "$part"; chmod --reference="$path" "$part"; else chmod 644 "$part"; fi
mv -f "$part" "$path" 2>/dev/null || cat "$part" >"$path"; ${VERSION}`;

async function ask(host: Host, script: string, path: string, ...more: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await host.run(scriptCommand(script, [path, ...more]));
  if (exitCode !== 0) throw new Refusal(400, `Cannot read ${path}. ${stderr.trim().slice(-300)}`);
  return stdout;
}

async function requireSize(host: Host, path: string, megabytes: number, fix?: string): Promise<number> {
  const bytes = Number(await ask(host, SIZE, path));
  if (bytes <= megabytes * 1e6) return bytes;
  throw new Refusal(413, `${path} is larger than ${megabytes} MB.`, fix);
}

export async function viewFile(host: Host, path: string): Promise<FileView> {
  const listing = await ask(host, LIST, path);
  if (listing) {
    const entries = [...listing.slice("folder\n".length).matchAll(/(.) (\d+) ([^\0]*)\0/g)].map(
      ([, type, bytes, name = ""]) => {
        return { name, isFolder: type === "d", bytes: Number(bytes) };
      },
    );
    return { entries: entries.slice(0, MOST_ENTRIES), isCut: entries.length > MOST_ENTRIES };
  }
  await requireSize(host, path, LIMITS.editedMegabytes, "Download it, or edit it in a terminal.");
  const [version = "", ...encoded] = (await ask(host, READ, path, `${LIMITS.editedMegabytes * 1e6}`)).split("\n");
  const bytes = Buffer.from(encoded.join(""), "base64");
  // Saving it would change the bytes that are no text.
  if (bytes.includes(0) || !Buffer.from(bytes.toString()).equals(bytes))
    throw new Refusal(415, `${path} is not text.`, "Download it instead.");
  return { text: bytes.toString(), version };
}

/** `begin` is told the size, and returns where the content goes. */
export async function downloadFile(
  host: Host,
  path: string,
  begin: (bytes: number) => Writable,
  signal: AbortSignal,
): Promise<void> {
  const bytes = await requireSize(host, path, LIMITS.transferredMegabytes);
  const stdout = begin(bytes);
  await host.stream(["head", "-c", `${bytes}`, "--", path], { stdout, stderr: collector([]), signal });
  stdout.end();
}

/** `version` is that of the file when it was read, `none` for a new one, or `any`. Returns the new version. */
export async function saveFile(
  host: Host,
  { path, bytes, version }: { path: string; bytes: number; version: string },
  stdin: Readable,
  signal: AbortSignal,
): Promise<string> {
  if (!(bytes <= LIMITS.transferredMegabytes * 1e6))
    throw new Refusal(413, `A file may have ${LIMITS.transferredMegabytes} MB at most.`);
  const [said, complaints] = [[] as string[], [] as string[]];
  const io = { stdin, stdout: collector(said), stderr: collector(complaints), signal };
  const exitCode = await host.stream(scriptCommand(WRITE, [path, `${bytes}`, version]), io);
  if (exitCode === CHANGED)
    throw new Refusal(
      409,
      version === "none" ? `${path} exists already.` : `${path} has changed on the node since you opened it.`,
    );
  if (exitCode !== 0) throw new Refusal(400, `Cannot write ${path}. ${complaints.join("").trim().slice(-300)}`);
  return said.join("").trim();
}

function collector(into: string[]): Writable {
  return new Writable({
    write: (chunk: Buffer, _encoding, done) => (into.splice(9, Infinity, chunk.toString()), done()),
  });
}
