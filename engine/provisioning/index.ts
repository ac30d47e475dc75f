// Each node keeps its own record of the steps that it has had, so a new node, or one that was reset, gets the rest.
import { basename } from "node:path";
import { identify } from "../baseline/identify.js";
import { installMissing } from "../baseline/packages/operations.js";
import { LabError } from "../contracts/error.js";
import { progress, runTask, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { excerpt } from "../contracts/phrases.js";
import type { Plan } from "../contracts/plan.js";
import { requireApi } from "../doctor/health.js";
import { runScript, scriptCommand } from "../host/commands.js";
import { streamLines } from "../host/lines.js";
import { sideBySide } from "../host/side-by-side.js";
import { upload } from "../host/upload.js";
import { withFleet } from "../lab/fleet.js";
import type { Fleet, Lab } from "../lab/lab.js";
import { readSteps, type FileStep, type ScriptStep } from "./steps.js";
import { setUpTools } from "./tools.js";

const DONE = "/var/lib/labwright/provisioned";
const LINES_SHOWN = 15;
const TIMED_OUT = [124, 137];
const PLACE = `set -e; [ ! -d "$2" ] || { echo "It is a folder. End the target in a slash to put the file into it." >&2; exit 1; }
mkdir -p -- "\${2%/*}/"; install -m "$3" -- "$1.new" "$2"; rm "$1.new"; touch "$1"`;
// The output goes through a file, so that a daemon which the script leaves behind holds no pipe of ours open.
const RUN = `set -e; done=$1; mkdir -p "\${done%/*}"; cat >"$done.sh"; chmod 700 "$done.sh"; : >"$done.log"
[ "$(head -c 2 "$done.sh")" = '#!' ] && shell= || shell=bash
cd /root; HOME=/root LABWRIGHT_NODE=$3 LABWRIGHT_USER=$4 PATH=/usr/local/sbin:/usr/local/bin:$PATH \\
  timeout -k 5 "$2" $shell "$done.sh" </dev/null >>"$done.log" 2>&1 &
tail -n +1 -s 0.1 -f --pid=$! "$done.log"; wait $!; rm "$done.sh"; touch "$done"`;

/** So that a missing file is named before a machine is made. */
export async function prepareProvisioning({ provisioning }: Plan, context: Context): Promise<void> {
  if (provisioning) await readSteps(provisioning, context);
}

/** The tools come first, so that a script can use kubectl. A script ends on all its nodes before the next begins. */
export function provision(lab: Lab, context: Context): Promise<void> {
  const { plan, kubeconfig } = lab;
  return withFleet(lab, async (fleet) => {
    if (plan.tools && kubeconfig !== undefined) await setUpTools(fleet, kubeconfig, context);
    if (!plan.provisioning) return;
    const { files, scripts } = await readSteps(plan.provisioning, context);
    const { packages } = plan.provisioning;
    const had = new Map<string, string>();
    const isDue = (node: string, step: FileStep | ScriptStep): boolean =>
      step.nodes.includes(node) && !had.get(node)?.includes(`${step.digest}\n`);
    await onEach(
      fleet,
      plan.nodes.map(({ name }) => name),
      "Provision",
      context,
      async (host, context) => {
        had.set(host.name, await runScript(host, 'ls "$1" 2>/dev/null || true', [DONE], { signal: context.signal }));
        if (packages.length > 0)
          await installMissing(
            host,
            await identify({ plan, userKey: { publicKey: "" } }, host, context),
            packages,
            context,
          );
        for (const file of files.filter((step) => isDue(host.name, step))) {
          await upload(host, file.source, `${DONE}/${file.digest}.new`, context);
          await runScript(host, PLACE, [`${DONE}/${file.digest}`, file.target, file.mode], { signal: context.signal });
        }
      },
    );
    if (kubeconfig !== undefined && scripts.some((script) => script.nodes.some((node) => isDue(node, script))))
      await requireApi({ ...lab, kubeconfig }, "Wait for the API, which a script may use", context);
    for (const script of scripts) {
      const nodes = script.nodes.filter((node) => isDue(node, script));
      await onEach(fleet, nodes, `Run ${basename(script.path)} on`, context, (host, context) =>
        run(host, script, plan, context),
      );
    }
  });
}

async function onEach(
  { hosts }: Fleet,
  nodes: string[],
  verb: string,
  context: Context,
  work: (host: Host, context: Context) => Promise<void>,
): Promise<void> {
  await sideBySide(nodes, (node) =>
    runTask(context, { phase: "addons", title: `${verb} ${node}` }, (context) => work(hosts.get(node), context)),
  );
}

async function run(
  host: Host,
  { digest, path, text, timeoutSeconds }: ScriptStep,
  { user }: Plan,
  context: Context,
): Promise<void> {
  const last: string[] = [];
  const command = scriptCommand(RUN, [`${DONE}/${digest}`, `${timeoutSeconds}`, host.name, user]);
  const exitCode = await streamLines(host, command, { input: text, signal: context.signal }, (line) => {
    if (last.push(line.slice(0, 400)) > LINES_SHOWN) last.shift();
    if (line.trim()) progress(context, excerpt(line));
  });
  if (exitCode === 0) return;
  const outcome = TIMED_OUT.includes(exitCode)
    ? `did not end in ${timeoutSeconds} s`
    : `failed with exit code ${exitCode}`;
  throw new LabError({
    category: "install",
    code: "provision.failed",
    subject: host.name,
    message: [`${path} ${outcome} on ${host.name}.`, ...last].join("\n"),
    fix: `Correct it, and run \`labwright up\`, which carries on from this script. Its whole output is in ${DONE}/${digest}.log there.`,
  });
}
