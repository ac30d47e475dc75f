// The uninstall playbook wipes whatever cluster a host holds, and a host may have been given another since ours.
import { type Context, warn } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import { commandFailed, endOf, quote, scriptCommand } from "../../host/commands.js";
import { sideBySide } from "../../host/side-by-side.js";
import { renderKnownHosts, SSH_OPTIONS } from "./inventory.js";
import { layout } from "./node-layout.js";
import { KEY_FILE, KNOWN_HOSTS, OWNER_FILE } from "./paths.js";
import type { Peer } from "./progress.js";

const SSH = `exec ssh -n -i ${KEY_FILE} ${SSH_OPTIONS} -o BatchMode=yes -o ConnectTimeout=30 -p "$1" -l "$2" -- "$3" "$4"`;
const SSH_FAILED = 255;
const IS_OURS = `for trace; do [ ! -e "$trace" ] || exit 0; done; [ ! -e ${OWNER_FILE} ] || echo ours`;

/** The master asks, since it alone still reaches a node that has left the plan. */
export async function stillOurs(master: Host, peers: Peer[], context: Context): Promise<Peer[]> {
  const { signal } = context;
  await master.writeFile(KNOWN_HOSTS, renderKnownHosts(peers), { signal, mode: 0o600 });
  const asked = await sideBySide(peers, async (peer) => {
    const { name, port, user, internalAddress } = peer;
    const question = [...(user === "root" ? [] : ["sudo", "-n"]), ...scriptCommand(IS_OURS, layout.otherInstallers)];
    const command = scriptCommand(SSH, [String(port), user, internalAddress, quote(question)]);
    const result = await master.run(command, { signal });
    if (result.exitCode === SSH_FAILED)
      warn(context, `${name} may still hold a part of the cluster: ${endOf(result.stderr)}`);
    else if (result.exitCode !== 0) throw commandFailed(name, "the check of whose cluster it holds", result);
    return result.stdout.endsWith("ours\n") ? [peer] : [];
  });
  return asked.flat();
}
