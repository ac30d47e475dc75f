import type { Context } from "../contracts/events.js";
import type { Host } from "../contracts/host.js";
import { sha256Of } from "../workstation/checksums.js";
import { ensureNodeProgram, type NodeProgram } from "../workstation/programs/for-nodes.js";
import { mustRun } from "./commands.js";
import { upload } from "./upload.js";

export const PROGRAMS = "/var/lib/labwright/bin";

/** Puts it in `PROGRAMS`, unless it is there. */
export async function placeProgram(
  host: Host,
  name: NodeProgram,
  context: Context,
  kubernetes?: string,
): Promise<void> {
  const { signal } = context;
  const path = await ensureNodeProgram(name, await mustRun(host, ["uname", "-m"], { signal }), context, kubernetes);
  await upload(host, { path, sha256: await sha256Of(path, context) }, `${PROGRAMS}/${name}`, context);
  await mustRun(host, ["chmod", "755", `${PROGRAMS}/${name}`], { signal });
}
