import type { Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import type { Plan } from "../contracts/plan.js";
import { registryAuths } from "../workstation/registry-auths.js";
import { endOf, scriptCommand } from "./commands.js";

const PULL_SECONDS = 1800;
// The login is in a folder that lasts only as long as the pull.
const PULL = `
docker inspect --type image "$1" >/dev/null 2>&1 && exit
folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT && cat >"$folder/config.json" && docker --config "$folder" pull "$1" >/dev/null`;

/** Has the host's Docker pull an image that it lacks. Returns why it could not, if so. */
export async function pullImage(
  host: Host,
  plan: Plan,
  image: string,
  { signal }: Context,
): Promise<string | undefined> {
  const options = { input: JSON.stringify({ auths: registryAuths(plan) }), signal, timeoutSeconds: PULL_SECONDS };
  const { exitCode, stderr } = await host.run(scriptCommand(PULL, [image]), options);
  return exitCode === 0 ? undefined : endOf(stderr) || `exit code ${exitCode}`;
}
