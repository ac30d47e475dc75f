import type { CallOptions, Host } from "../contracts/host.js";
import { commandFailed, scriptCommand } from "./commands.js";

const MISSING = 44;

const READ = `[ -e "$1" ] || exit ${MISSING}; exec cat -- "$1"`;

// A broken connection looks like the end of the input, hence the count. A mounted file cannot be renamed over, so it is
// written in place: /etc/hosts in a container is one.
const WRITE = `set -e
path=$1 size=$2 mode=$3
if [ -d "$path" ]; then echo "It is a folder." >&2; exit 1; fi
mkdir -p -- "\${path%/*}/"
new=$(mktemp -- "\${path%/*}/.labwright.XXXXXX")
trap 'rm -f -- "$new"' EXIT
trap 'exit 1' HUP PIPE TERM
cat >"$new"
[ "$(wc -c <"$new")" -eq "$size" ]
if [ -e "$path" ]; then
  chown --reference="$path" -- "$new"
  mode=\${mode:-$(stat -L -c %a -- "$path")}
fi
chmod "\${mode:-644}" -- "$new"
if [ ! -L "$path" ] && mountpoint -q -- "$path"; then
  chmod "$mode" -- "$path"
  cat -- "$new" >"$path"
else
  mv -f -- "$new" "$path"
fi
restorecon -- "$path" 2>/dev/null || true`;

export async function readFile(host: Host, path: string, options?: CallOptions): Promise<string | undefined> {
  const result = await host.run(scriptCommand(READ, [path]), options);
  if (result.exitCode === MISSING) return undefined;
  if (result.exitCode !== 0) throw commandFailed(host.name, `reading ${path}`, { ...result, stdout: "" });
  return result.stdout;
}

/** A file that exists keeps its owner and, unless one is given, its mode. A new one is root's, with mode 644. */
export async function writeFile(
  host: Host,
  path: string,
  content: string,
  { mode, ...options }: CallOptions & { mode?: number } = {},
): Promise<void> {
  const args = [path.includes("/") ? path : `./${path}`, String(Buffer.byteLength(content)), mode?.toString(8) ?? ""];
  const result = await host.run(scriptCommand(WRITE, args), { ...options, input: content });
  if (result.exitCode !== 0) throw commandFailed(host.name, `writing ${path}`, result);
}
