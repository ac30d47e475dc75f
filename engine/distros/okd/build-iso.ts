import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough, Readable, type Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { z } from "zod";
import { LabError } from "../../contracts/error.js";
import { progress, runTask, type Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Plan } from "../../contracts/plan.js";
import { commandFailed, quote, runScript, scriptCommand } from "../../host/commands.js";
import { streamLines } from "../../host/lines.js";
import { installerLog } from "../../lab/installer-log.js";
import { withWorkspace } from "../../lab/workspace.js";
import { requireDisk } from "../../workstation/capacity.js";
import { findOnPath } from "../../workstation/programs/on-path.js";
import { proxyUrl } from "../../workstation/proxy.js";
import { thisMachine } from "../../workstation/this-machine.js";
import type { MediaRequest } from "../distro.js";
import { renderConfigFiles } from "./config-files.js";
import { digestOf, type Identity } from "./identity.js";
import { optionsOf } from "./options.js";
import { ensureArchives } from "./programs.js";

const ISO = "agent.x86_64.iso";
const STATE = ".openshift_install_state.json";
const RESULTS = [ISO, STATE, "auth/kubeconfig", "auth/kubeadmin-password"];
const ON_HELPER = "/var/lib/labwright/iso";
const ROOM_NEEDED = 4 * 2 ** 30;
// A release for several architectures loops at registration (OKD issue 2345), so its image for amd64 takes its place.
// If the registry does not answer, the installer says so in a moment.
export const PIN_ARCHITECTURE = String.raw`
if [ -z "$OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE" ]; then
  image=$(openshift-install version </dev/null | sed -n 's/^release image //p')
  info=$(oc image info --filter-by-os linux/amd64 --output json "$image" </dev/null 2>/dev/null)
  digest=$(echo "$info" | sed -n 's/^  "digest": "\(.*\)",$/\1/p')
  if echo "$info" | grep -q '^  "listDigest": "sha256:'; then
    export OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE="$(echo "$image" | cut -d@ -f1)@$digest"
  fi
fi`;

const stateSchema = z.object({ "*gencrypto.AuthConfig": z.object({ WatcherAuthToken: z.string().min(1) }) });

/** Always in a new folder: the installer reuses what it finds in an old one, certificates included. */
export function buildIso(request: MediaRequest, context: Context): Promise<string> {
  const { plan } = request;
  return withWorkspace(plan.name, "okd", async ({ folder }) => {
    await requireDisk(folder, ROOM_NEEDED, "OKD's ISO");
    const builtAt = new Date().toISOString();
    const isHere = canBuildHere(plan);
    const task = { phase: "install", title: `Build the ISO${isHere ? "" : " on a helper VM"}` } as const;
    await runTask(context, task, (context) =>
      isHere
        ? create(thisMachine, folder, request, context)
        : request.withHelper(context, (helper) => createOnHelper(helper, folder, request, context)),
    );
    const identity: Identity = { format: 1, ...(await readResults(folder)), builtAt, digest: digestOf(plan) };
    await runTask(context, { phase: "install", title: "Upload the ISO" }, (context) =>
      request.deliver(join(folder, ISO), context),
    );
    return JSON.stringify(identity);
  });
}

/** The installer has nmstatectl turn static addresses into NetworkManager's files, and few systems package that. */
function canBuildHere({ network }: Plan): boolean {
  return (
    process.platform === "linux" && process.arch === "x64" && (network.dhcp || findOnPath("nmstatectl").length > 0)
  );
}

async function createOnHelper(helper: Host, folder: string, request: MediaRequest, context: Context): Promise<void> {
  const { signal } = context;
  progress(context, "installing nmstate");
  const input = `${exportsOf(request.plan)}\ncommand -v nmstatectl >/dev/null || dnf -y install nmstate </dev/null`;
  await runScript(helper, "sh -s", [], { input, signal, timeoutSeconds: 1200 });
  await create(helper, ON_HELPER, request, context);
  progress(context, "fetching the ISO");
  await mkdir(join(folder, "auth"));
  for (const name of RESULTS) {
    const file = createWriteStream(join(folder, name), { mode: 0o600 });
    await Promise.all([
      transfer(helper, 'cat "$1"', `${ON_HELPER}/${name}`, { stdout: file, signal }).finally(() => file.end()),
      finished(file),
    ]);
  }
}

async function create(
  host: Pick<Host, "stream">,
  folder: string,
  { plan, publicKey }: MediaRequest,
  context: Context,
): Promise<void> {
  const { signal } = context;
  for (const [program, archive] of Object.entries(await ensureArchives(plan, context))) {
    const unpack = `umask 077 && mkdir -p "$1/bin" && tar -C "$1/bin" -xzf - ${program}`;
    await transfer(host, unpack, folder, { stdin: createReadStream(archive), signal });
  }
  for (const [name, content] of Object.entries(renderConfigFiles(plan, publicKey))) {
    await transfer(host, `umask 077 && cat >"$1/${name}"`, folder, { stdin: Readable.from([content]), signal });
  }

  const log = installerLog(plan.name, "openshift-install");
  const script = `${exportsOf(plan)}\ncd ${quote([folder])} && PATH=$PWD/bin:$PATH || exit\n${PIN_ARCHITECTURE}\nexec openshift-install agent create image --dir . </dev/null`;
  let [last, complaint] = ["it printed nothing", ""];
  const exitCode = await streamLines(host, ["sh", "-s"], { input: script, signal }, (line) => {
    log.write(line);
    last = line.replace(/^level=\w+ msg=/, "");
    if (!complaint && /^level=(error|fatal) /.test(line)) complaint = last;
    progress(context, last);
  });
  if (exitCode === 0) return;
  throw new LabError({
    category: "install",
    code: "okd.build-failed",
    subject: "openshift-install",
    message: `openshift-install could not build the ISO: ${[...new Set([complaint || last, last])].join("; ")}`,
    fix: `Repair what it names and run \`labwright up\` again. No node has been made yet. The whole log is ${log.file}.`,
  });
}

/** For a script's standard input, since the proxy's password must be in no argument. */
function exportsOf(plan: Plan): string {
  const { proxy } = plan;
  const variables = {
    OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE: optionsOf(plan).releaseImage,
    ...(proxy && { http_proxy: proxyUrl(proxy), https_proxy: proxyUrl(proxy), no_proxy: proxy.noProxy.join() }),
  };
  return Object.entries(variables)
    .flatMap(([name, value]) => (value ? [`export ${name}=${quote([value])}`] : []))
    .join("\n");
}

async function transfer(
  host: Pick<Host, "stream">,
  script: string,
  path: string,
  { stdin, stdout = new PassThrough().resume(), signal }: { stdin?: Readable; stdout?: Writable; signal: AbortSignal },
): Promise<void> {
  const stderr = new PassThrough();
  const said = text(stderr);
  const exitCode = await host
    .stream(scriptCommand(script, [path]), { stdin, stdout, stderr, signal })
    .finally(() => stderr.end());
  if (exitCode !== 0)
    throw commandFailed("the machine that builds the ISO", `\`${script}\``, {
      exitCode,
      stdout: "",
      stderr: await said,
    });
}

async function readResults(folder: string): Promise<Pick<Identity, "kubeconfig" | "password" | "token">> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), "utf8");
  const { data: state } = stateSchema.safeParse(JSON.parse(await read(STATE)));
  if (!state) {
    const message = "openshift-install left no token with which to follow the install.";
    throw new LabError({
      category: "install",
      code: "okd.build-failed",
      message,
      fix: "Report this with your cluster.version, and choose another.",
    });
  }
  const [kubeconfig, password] = await Promise.all([read("auth/kubeconfig"), read("auth/kubeadmin-password")]);
  return { kubeconfig, password: password.trim(), token: state["*gencrypto.AuthConfig"].WatcherAuthToken };
}
