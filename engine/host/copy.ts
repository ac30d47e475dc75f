import { closeSync, createReadStream, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, join, posix, resolve, sep } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf, outage, refusal } from "../contracts/error.js";
import type { Host, Machine } from "../contracts/host.js";
import { withHosts } from "./hosts.js";
import { sideBySide } from "./side-by-side.js";

interface Destination {
  folder: string;
  user: string;
}

export interface LocalFile {
  path: string;
  /** Below the folder that it is copied into. */
  name: string;
  bytes: number;
  isExecutable: boolean;
}

// Takes a path, a mode and a size. The file appears whole or not at all.
const RECEIVE = `case $1 in /*) ;; *) cd ;; esac
mkdir -p -- "$(dirname -- "$1")"
draft=$(mktemp -- "$1.XXXXXX")
trap 'rm -f -- "$draft"' EXIT
cat >"$draft"
[ "$(wc -c <"$draft")" -eq "$3" ]
chmod "$2" -- "$draft"
mv -fT -- "$draft" "$1"`;

/** Windows has no mode for that, so there it is the first line of a script that says so. */
export function isExecutable(path: string, mode: number, platform = process.platform): boolean {
  if (platform !== "win32") return (mode & 0o100) !== 0;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(2)];
  try {
    readSync(file, start);
    return start.toString() === "#!";
  } finally {
    closeSync(file);
  }
}

/** The file, or all files below the folder. */
export function filesAt(source: string): LocalFile[] {
  try {
    const below = statSync(source).isDirectory() ? readdirSync(source, { recursive: true, encoding: "utf8" }) : [""];
    return below.flatMap((part) => {
      const [path, name] = [join(source, part), posix.join(basename(resolve(source)), ...part.split(sep))];
      const found = statSync(path);
      return found.isFile() ? { path, name, bytes: found.size, isExecutable: isExecutable(path, found.mode) } : [];
    });
  } catch (cause) {
    const message = `Cannot read ${source}: ${messageOf(cause)}`;
    throw refusal("copy.unreadable", message, "Correct the path.", source);
  }
}

/** An absolute `folder` is written as root. Any other starts in the user's home, and is written as that user. */
export async function copyToEach(
  machines: Machine[],
  files: LocalFile[],
  to: Destination,
  signal: AbortSignal,
): Promise<void> {
  await withHosts(machines, (hosts) => sideBySide(machines, ({ name }) => copyTo(hosts.get(name), files, to, signal)));
}

async function copyTo(
  host: Host,
  files: LocalFile[],
  { folder, user }: Destination,
  signal: AbortSignal,
): Promise<void> {
  const as = posix.isAbsolute(folder) ? [] : ["runuser", "-u", user, "--"];
  for (const { path, name, bytes, isExecutable } of files) {
    const [stdin, output] = [createReadStream(path), new PassThrough()];
    const said = text(output);
    const command = [
      ...as,
      "sh",
      "-ec",
      RECEIVE,
      "sh",
      posix.join(folder, name),
      isExecutable ? "755" : "644",
      `${bytes}`,
    ];
    const exitCode = await host.stream(command, { stdin, stdout: output, stderr: output, signal }).finally(() => {
      stdin.destroy();
      output.end();
    });
    if (exitCode === 0) continue;
    const message = `${name} could not be written on ${host.name}: ${(await said).trim() || "it did not arrive whole"}`;
    throw outage("copy.failed", message, "Repair that, or name another folder.", host.name);
  }
}
