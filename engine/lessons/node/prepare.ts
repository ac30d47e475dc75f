// Gives the nodes what a lesson expects to find there.
import { readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { runScript } from "../../host/commands.js";
import { sideBySide } from "../../host/side-by-side.js";
import type { Fleet } from "../../lab/lab.js";
import { offerChoices } from "../../spec/suggest.js";
import type { Asset, Lesson } from "../lesson.js";
import { codeOf } from "../needs.js";
import { hostsOf } from "../page/placeholders.js";

const UNPACK = `set -e; mkdir -p -- "$1"; cd -- "$1"; mode=$2; shift 2; tar -x --no-same-owner --no-overwrite-dir
[ -z "$mode" ] || chmod -- "$mode" "$@"`;
const MAKE_KEY = `set -e; umask 077; mkdir -p /root/.ssh; cd /root/.ssh
[ -e lesson ] || ssh-keygen -q -t ed25519 -N '' -C labwright-lesson -f lesson
grep -qs '/lesson$' config || printf '\\nHost %s\\n  IdentityFile /root/.ssh/lesson\\n  StrictHostKeyChecking accept-new\\n' "$*" >>config
cat lesson.pub`;
const TRUST_KEY = `set -e; umask 077; mkdir -p /root/.ssh; cd /root/.ssh; line="from=\\"$1\\" $2"
grep -qsxF "$line" authorized_keys || printf '\\n%s\\n' "$line" >>authorized_keys`;

/** By its name or its number in the lab, or by default the lesson's first. */
export function hostNamed({ plan, hosts }: Fleet, name?: string): Host {
  const names = plan.nodes.map((node) => node.name);
  const found =
    name === undefined ? hostsOf(plan)[0]?.name : (names.find((one) => one === name) ?? names[Number(name) - 1]);
  if (found) return hosts.get(found);
  throw refusal(
    "node.unknown",
    `The lesson names the node ${name}, which the lab does not have.`,
    offerChoices(name ?? "", names),
  );
}

export async function prepareNodes(lesson: Lesson, fleet: Fleet, { signal }: Context): Promise<void> {
  const [first, ...others] = hostsOf(fleet.plan);
  const host = hostNamed(fleet);
  await host.writeFile("/etc/killercoda/host", "http://127.0.0.1:PORT\n", { signal, mode: 0o644 });
  for (const asset of lesson.assets) {
    const args = [asset.target, asset.chmod ?? "", ...asset.files.map(({ name }) => name)];
    const node = hostNamed(fleet, [first, ...others][asset.host]?.name ?? `host0${asset.host + 1}`);
    await runScript(node, UNPACK, args, { input: await archiveOf(asset), signal, timeoutSeconds: 600 });
  }
  // Such lessons have `ssh node01` work for root.
  const visited = others
    .map(({ name }) => name)
    .filter((name) => new RegExp(`\\b(ssh|scp)\\b.*\\b${name}\\b`).test(codeOf(lesson)));
  if (visited.length === 0) return;
  const key = (
    await runScript(
      host,
      MAKE_KEY,
      others.map(({ name }) => name),
      { signal },
    )
  ).trim();
  await sideBySide(visited, (name) =>
    runScript(fleet.hosts.get(name), TRUST_KEY, [first?.internalAddress ?? "", key], { signal }),
  );
}

function archiveOf({ files }: Asset): Promise<Buffer> {
  const archive = pack();
  for (const { name, source } of files)
    archive.entry({ name, mode: statSync(source).mode & 0o100 ? 0o755 : 0o644 }, readFileSync(source));
  archive.finalize();
  return buffer(archive);
}
