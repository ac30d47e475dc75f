import { quote } from "./commands.js";

/** Printed on both outputs just before the command starts, with the ID of its process group. */
export const STARTED = /labwright-started (\d+)\n/;

export interface Manner {
  sudo: boolean;
  /** The output is for a program to read, so it must not depend on the user's language or umask. */
  neutral: boolean;
}

/**
 * What sshd hands to the login shell. That may be csh or fish, which quote differently, so the real script travels in
 * characters that mean the same to all of them, and `sh` unpacks it.
 */
export function commandLine(command: string[], { sudo, neutral }: Manner): string {
  const launcher = [
    'export PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$PATH"',
    ...(neutral ? ["export LC_ALL=C", "umask 022"] : []),
    'echo "labwright-started $1"',
    'echo "labwright-started $1" >&2',
    "shift",
    // The shell stays to turn any signal into 128+n, since SSH can name only some. Its own remarks are dropped.
    "exec 3>&2 2>/dev/null",
    '(exec "$@" 2>&3 3>&-)',
    "exit",
  ].join("; ");
  // sshd makes each session a process group, led by the login shell and so by whatever that execs.
  const script = `exec ${sudo ? "sudo -n -H " : ""}/bin/sh -c ${quote([launcher])} sh $$ ${quote(command)}`;
  return `exec /bin/sh -c 'eval "$(printf "$0")"' '${forPrintf(script)}'`;
}

function forPrintf(text: string): string {
  const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, "0")}`;
  return text.replace(/[^ -~]+|['\\!%]/g, (awkward) => [...Buffer.from(awkward)].map(octal).join(""));
}
