import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../engine/contracts/error.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { packagePath } from "../../engine/workstation/paths.js";
import { writePrivate } from "../../engine/workstation/private-file.js";

/** In a process that outlives the job. It has none of the job's streams, which a runner would wait for. */
export function startRefill({ file, plan }: Pattern, context: Context): void {
  const log = openSync(writePrivate(home.poolLog(plan.name), ""), "a");
  const command = [packagePath("bin", "labwright"), "pool", "up", "--file", resolve(file)];
  spawn(process.execPath, command, { detached: true, stdio: ["ignore", log, log], windowsHide: true })
    .on("error", (error) => warn(context, `The pool is not being refilled: ${messageOf(error)}`))
    .unref();
  closeSync(log);
}
