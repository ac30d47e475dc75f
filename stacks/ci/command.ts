import { constants, devNull } from "node:os";
import { execa } from "execa";
import { refusal } from "../../engine/contracts/error.js";
import { windowsProgram } from "../../engine/workstation/windows.js";

export interface Launch {
  env: Record<string, string>;
  /** Our own standard output is to stay one JSON document. */
  quiet: boolean;
  /** Between SIGTERM and SIGKILL. */
  graceMs: number;
}

/** Returns the exit code as a shell would. Whatever the command has started ends with it. */
export async function runCommand(
  [program = "", ...args]: string[],
  { env, quiet, graceMs }: Launch,
  signal: AbortSignal,
): Promise<number> {
  signal.throwIfAborted();
  const isWindows = process.platform === "win32";
  // A group of its own would cost it the terminal.
  const detached = !isWindows && !process.stdin.isTTY;
  const running = execa(program, args, {
    // The user's own would send a lab that has no cluster to a real one.
    env: { KUBECONFIG: devNull, ...env },
    stdio: ["inherit", quiet ? 2 : "inherit", "inherit"],
    detached,
    reject: false,
  });
  const end = (how: NodeJS.Signals): void => {
    if (!running.pid) return;
    // There a kill would reach only the cmd.exe in front of a command such as npm.
    if (isWindows)
      return void execa(windowsProgram("taskkill"), ["/pid", `${running.pid}`, "/t", "/f"], { reject: false });
    try {
      process.kill(detached ? -running.pid : running.pid, how);
    } catch {
      // Nothing is left of it.
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    end("SIGTERM");
    timer = setTimeout(() => end("SIGKILL"), graceMs);
  };
  signal.addEventListener("abort", stop);
  const result = await running;
  signal.removeEventListener("abort", stop);
  clearTimeout(timer);
  if (detached) end("SIGKILL");
  signal.throwIfAborted();
  if (result.signal) return 128 + constants.signals[result.signal];
  if (result.exitCode !== undefined) return result.exitCode;
  const message = `The command ${program} could not be started: ${result.code ?? result.shortMessage}`;
  throw refusal("run.command", message, "Correct its name, or install it.", program);
}
