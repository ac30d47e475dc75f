import { spawn } from "node:child_process";

/**
 * Runs `work` beside that many processes that only spin. The scheduler shares the CPUs between sessions and cgroups
 * first, so in our session they starve only our commands. With `ownSessions`, they starve the guests too.
 */
export async function besideBusyLoops(count, work, { ownSessions = false } = {}) {
  // Each ends by itself if this process is killed.
  const spin = `while kill -0 ${process.pid}; do :; done`;
  const options = { stdio: "ignore", detached: ownSessions };
  const loops = Array.from({ length: count }, () => spawn("sh", ["-c", spin], options));
  try {
    return await work();
  } finally {
    for (const loop of loops) loop.kill("SIGKILL");
  }
}
