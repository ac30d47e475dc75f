import { quote } from "shlex";
import { LabError, outage } from "../../contracts/error.js";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { bypassesProxy, proxyUrl } from "../../workstation/proxy.js";
import { writeScript } from "../files.js";
import { ask, execute, words } from "../shell.js";
import type { Subject } from "../subject.js";
import { installMissing, REACH_REPOSITORIES } from "./operations.js";

const DOCKER_DOWNLOADS = "https://download.docker.com";

/** The key of Docker's own server must have Docker's fingerprint. A mirror is trusted with its key, since it may sign anew. */
export async function addDockerRepository(host: Host, subject: Subject, context: Context): Promise<void> {
  const { plan, system } = subject;
  const repository = system.dockerRepository;
  const url = `${(plan.mirrors.docker ?? DOCKER_DOWNLOADS).replace(/\/+$/, "")}/linux/${repository.folder}`;
  await installKeyTools(host, subject, context);
  const key = await fetchKey(host, subject, `${url}/gpg`, context);
  const found = await fingerprints(host, key, context);
  const trusted = plan.mirrors.docker ? found.length > 0 : found.join() === repository.fingerprint;
  if (!trusted) throw wrongKey(host, `${url}/gpg`, found, repository.fingerprint);
  const text = [
    repository.clearOthers,
    writeScript({ file: { path: repository.keyFile, mode: "644" }, text: key }),
    writeScript({ file: { path: repository.file }, text: repository.render(url, plan) }),
  ].join("\n");
  await execute(host, { purpose: "add Docker's repository", text }, context);
}

async function installKeyTools(host: Host, subject: Subject, context: Context): Promise<void> {
  const questions = Object.entries(subject.system.packages.keyTools).map(
    ([command, name]) => `command -v ${command} >/dev/null || echo ${name}`,
  );
  const lacking = (await ask(host, questions, context)).flatMap(words);
  if (lacking.length > 0) await installMissing(host, subject, lacking, context);
}

/** The node fetches it, because the workstation may have no way to the mirror. */
function fetchKey(host: Host, { plan: { proxy } }: Subject, url: string, context: Context): Promise<string> {
  const route = proxy && (bypassesProxy(url, proxy) ? 'noproxy = "*"' : `proxy = "${proxyUrl(proxy)}"`);
  const curl = "curl --config - --fail --silent --show-error --location --connect-timeout 20 --max-time 60 --retry 1";
  const text = `printf '%s\\n' ${quote(route ?? "")} | ${curl} --url ${quote(url)}`;
  return execute(host, { purpose: `fetch ${url}`, fix: REACH_REPOSITORIES, text }, context);
}

/** Of every primary key in the file: the package manager would trust them all. */
async function fingerprints(host: Host, key: string, context: Context): Promise<string[]> {
  const list = [
    "home=$(mktemp -d)",
    `printf %s ${quote(key)} | gpg --homedir "$home" --batch --with-colons --with-fingerprint |`,
    `awk -F: '$1 == "pub" { primary = 1 } $1 == "fpr" && primary { print $10; primary = 0 }'`,
    'rm -r "$home"',
  ].join("\n");
  return words((await ask(host, [list], context))[0]);
}

function wrongKey(host: Host, url: string, found: string[], expected: string): LabError {
  const what = found.length === 0 ? "no signing key" : `the key ${found.join(" and ")}, not Docker's key ${expected}`;
  return outage(
    "baseline.docker-key",
    `${url} gave ${host.name} ${what}.`,
    "Find out what answers for that address: a proxy may be in the way. To use a mirror, set `mirrors.docker` to the URL above its `linux` folder.",
    host.name,
  );
}
