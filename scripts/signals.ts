// npx passes on a signal that its child has had already.
const ECHO_MS = 1000;

/** A signal asks for a tidy stop. Only another Ctrl-C cuts that short: CI systems repeat theirs as SIGTERM. */
export function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  // It must stay, since execa ends the process on a signal that has no other listener.
  const onSignal = (signal: NodeJS.Signals): void => {
    firstAt ??= performance.now();
    controller.abort();
    if (signal !== "SIGINT" || performance.now() - firstAt < ECHO_MS) return;
    process.off(signal, onSignal).kill(process.pid, signal);
  };
  // Windows cannot send SIGTERM. It has Ctrl-Break in that place. SIGHUP comes when the terminal closes.
  for (const signal of ["SIGINT", "SIGTERM", "SIGBREAK", "SIGHUP"]) process.on(signal, onSignal);
  return controller.signal;
}
