import { execa } from "execa";
import type { Host } from "../contracts/host.js";

// Nothing else is passed on, since a provider's environment holds the stack's passphrase and secrets.
const INHERITED =
  /^(PATH|HOME|TMPDIR|TEMP|SYSTEMROOT|USERPROFILE|XDG_CACHE_HOME|SSL_CERT_(FILE|DIR)|(HTTPS?|NO)_PROXY)$/i;

export function bareEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
}

/** The workstation, for work that can as well be done on a node. */
export const thisMachine: Pick<Host, "stream"> = {
  async stream([program = "", ...args], { stdin, stdout, stderr, signal }) {
    const running = execa(program, args, {
      env: bareEnvironment(),
      extendEnv: false,
      input: stdin ?? "",
      buffer: false,
      reject: false,
      cancelSignal: signal,
    });
    running.stdout.pipe(stdout, { end: false });
    running.stderr.pipe(stderr, { end: false });
    const { exitCode = 1 } = await running;
    signal?.throwIfAborted();
    return exitCode;
  },
};
