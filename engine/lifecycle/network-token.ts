// Calico gives its CNI plugin a token for 24 hours, and renews it by a timer that stands still while a VM sleeps.
// With an expired one, no new pod gets an address.
import { messageOf } from "../contracts/error.js";
import { progress, warn, type Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { clusterNodes, kubeNameOf } from "../contracts/plan.js";
import { runScript } from "../host/commands.js";
import { sideBySide } from "../host/side-by-side.js";
import { withApi } from "../kubernetes/api.js";
import { restartPods } from "../kubernetes/restart-pods.js";
import type { InstalledLab } from "../lab/lab.js";

const PODS = "k8s-app in (canal,calico-node)";
const LEAST_SECONDS_LEFT = 12 * 3600;
// Only the claims leave the node. Without the signature they open nothing.
const READ_CLAIMS = String.raw`sed -n 's/^ *token: *"\{0,1\}[^.]*\.\([^.]*\)\..*/\1/p' "$1" 2>/dev/null || true`;

/** Restarts the network plugin's pod on each node whose token would not last the day. */
export function renewNetworkTokens(lab: InstalledLab, context: Context): Promise<void> {
  const { signal } = context;
  return withApi(lab, async (api, fleet) => {
    await sideBySide(clusterNodes(lab.plan), async ({ name }) => {
      if (!(await hasAgedToken(fleet.hosts.get(name), signal))) return;
      progress(context, `renewing the network plugin's token on ${name}`);
      await restartPods({ api, signal }, PODS, kubeNameOf(lab.plan, name)).catch((error: unknown) => {
        signal.throwIfAborted();
        warn(context, `The network plugin's token on ${name} could not be renewed: ${messageOf(error)}`);
      });
    });
  });
}

export async function hasAgedToken(
  host: Host,
  signal: AbortSignal,
  file = "/etc/cni/net.d/calico-kubeconfig",
): Promise<boolean> {
  const claims = Buffer.from((await runScript(host, READ_CLAIMS, [file], { signal })).trim(), "base64url").toString();
  return Number(/"exp": ?(\d+)/.exec(claims)?.[1]) - Date.now() / 1000 < LEAST_SECONDS_LEFT;
}
