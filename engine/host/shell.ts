import { ChannelRefused, type Connection } from "./connection.js";
import { disconnected, notStarted } from "./errors.js";
import { exitCodeOf } from "./sessions.js";

/** Joins this process's terminal to a login shell or a command, and returns its exit code. The signal covers only opening it. */
export async function interactiveShell(
  connection: Connection,
  command: string | undefined,
  signal: AbortSignal,
): Promise<number> {
  const { stdin, stdout, stderr } = process;
  // Output that goes to a file or a pipe must not get a terminal's line ends.
  const terminal = stdin.isTTY &&
    (command === undefined || stdout.isTTY) && {
      term: process.env.TERM ?? "xterm",
      rows: stdout.rows,
      cols: stdout.columns,
    };
  const channel = await connection
    .openChannel(
      (client, done) =>
        command === undefined
          ? client.shell(terminal || false, done)
          : client.exec(command, { pty: terminal || undefined }, done),
      signal,
    )
    .catch((error: unknown) => {
      throw error instanceof ChannelRefused ? notStarted(connection.peer, `no session: ${error.message}`) : error;
    });
  const resize = (): void => channel.setWindow(stdout.rows, stdout.columns, 0, 0);
  if (terminal) stdin.setRawMode(true);
  stdout.on("resize", resize);
  stdin.pipe(channel);
  channel.pipe(stdout, { end: false });
  channel.stderr.pipe(stderr, { end: false });
  // With nobody to read it, the shell would wait for ever.
  const hangUp = (): void => void channel.resume().close();
  stdout.on("error", hangUp);

  const exitCode = await exitCodeOf(channel);
  stdout.off("error", hangUp);
  stdin.unpipe(channel).pause();
  stdout.off("resize", resize);
  if (terminal) stdin.setRawMode(false);
  if (exitCode === undefined) throw disconnected(connection.peer);
  return exitCode;
}
