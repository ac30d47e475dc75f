// The pinned playbooks, on the first master.
import { outage, refusal } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { runScript } from "../../host/commands.js";
import { sourcesOf } from "./options.js";
import { HOME, PLAYBOOKS } from "./paths.js";
import { curlSettings } from "./sources.js";

// The digest is of the files, because GitHub does not promise the same archive twice.
const FETCH = `
set -e; mkdir -p ${HOME}; chmod 700 ${HOME}; cd ${HOME}
if [ "$(cat playbooks.digest 2>/dev/null)" = "$1" ]; then echo "$1"; exit; fi
rm -rf draft; mkdir draft
curl --fail --silent --show-error --location --retry 3 --output playbooks.tar.gz --config -
tar -C draft --strip-components 1 --no-same-owner -xzf playbooks.tar.gz; rm playbooks.tar.gz
found=$(cd draft && find . -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum | cut -d ' ' -f 1)
if [ "$found" = "$1" ]; then rm -rf playbooks.digest ${PLAYBOOKS}; mv draft ${PLAYBOOKS}; echo "$1" >playbooks.digest; fi
rm -rf draft; echo "$found"`;

const UNREAD = `cd ${PLAYBOOKS}; for name; do grep -rqw -- "$name" roles playbooks || echo "$name"; done`;

export async function ensurePlaybooks(master: Host, plan: Plan, { signal }: Context): Promise<void> {
  const { playbooks, playbooksDigest } = sourcesOf(plan);
  const options = { input: curlSettings(plan, playbooks), signal, timeoutSeconds: 900 };
  const found = (await runScript(master, FETCH, [playbooksDigest], options)).trim();
  if (found === playbooksDigest) return;
  throw outage(
    "download.checksum",
    `The files of ${playbooks} have the digest ${found}, not ${playbooksDigest}.`,
    "If you chose other playbooks on purpose, set cluster.sources.playbooksDigest. Else check who answers at that URL.",
    playbooks,
  );
}

/** Ansible passes over a misspelt variable in silence, and so do upstream's checks. */
export async function refuseUnreadVariables(
  master: Host,
  { cluster: { settings } }: Plan,
  { signal }: Context,
): Promise<void> {
  const isUsedByOthers = (name: string): boolean => JSON.stringify(Object.values(settings)).includes(name);
  const names = Object.keys(settings).filter((name) => !name.startsWith("ansible_") && !isUsedByOthers(name));
  const unread = (await runScript(master, UNREAD, names, { signal })).split("\n").filter(Boolean);
  if (unread.length === 0) return;
  throw refusal(
    "okd3.unknown-variable",
    `No playbook reads ${unread.join(", ")}, so none was run.`,
    "Correct the spelling in cluster.settings, or remove it, and run `labwright up` again.",
    unread.join(", "),
  );
}
