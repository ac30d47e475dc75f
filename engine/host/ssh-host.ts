import type { Duplex, Writable } from "node:stream";
import type { ClientChannel } from "ssh2";
import type { LabError } from "../contracts/error.js";
import type { CallOptions, Host, RunOptions, RunResult, StreamIo } from "../contracts/host.js";
import { describeCommand } from "./commands.js";
import type { Connection } from "./connection.js";
import { withDeadline } from "./deadline.js";
import { notStarted, outputTooLarge, timedOut, unreachable } from "./errors.js";
import { readFile, writeFile } from "./files.js";
import { Sessions } from "./sessions.js";
import { interactiveShell } from "./shell.js";

const DEFAULT_SECONDS = 60;
const MEBIBYTE = 2 ** 20;
// More standard output is an error, since a part of it would mislead. Of standard error, the end is kept.
const STDOUT_MEBIBYTES = 32;
const STDERR_BYTES = MEBIBYTE;

export class SshHost implements Host {
  readonly name: string;
  readonly #connection: Connection;
  readonly #sessions: Sessions;
  readonly #sudo: boolean;

  constructor(connection: Connection) {
    this.name = connection.peer.name;
    this.#connection = connection;
    this.#sessions = new Sessions(connection);
    this.#sudo = connection.peer.login.user !== "root";
  }

  get answerSeconds(): number {
    return this.#connection.answerSeconds;
  }

  async logIn(options?: CallOptions): Promise<void> {
    await this.hostKey(options);
  }

  run(command: string[], options?: RunOptions): Promise<RunResult> {
    return this.#capture(command, this.#sudo, options);
  }

  readFile(path: string, options?: CallOptions): Promise<string | undefined> {
    return readFile(this, path, options);
  }

  writeFile(path: string, content: string, options?: CallOptions & { mode?: number }): Promise<void> {
    return writeFile(this, path, content, options);
  }

  /** The deadline and the signal cover opening the connection, not using it. */
  connect(address: string, port: number, options?: CallOptions): Promise<Duplex> {
    const action = `connecting to ${address} port ${port}`;
    return this.#call(action, options, (signal) => this.#connection.forward(address, port, signal));
  }

  connectSocket(path: string, options?: CallOptions): Promise<Duplex> {
    return this.#call(`connecting to ${path}`, options, (signal) => this.#connection.forwardSocket(path, signal));
  }

  /** The key that the node presented, as in authorized_keys. */
  hostKey(options?: CallOptions): Promise<string> {
    return this.#call("logging in", options, async (signal) => (await this.#connection.link(signal)).hostKey);
  }

  /** Where sshd took our connection, as the node sees it. Behind NAT, that is not where we dialled. */
  async sshdEndpoint(options?: CallOptions): Promise<{ address: string; port: number }> {
    // sudo would drop the variable.
    const { stdout } = await this.#capture(["printenv", "SSH_CONNECTION"], false, options);
    const [, , address, port] = stdout.trim().split(" ");
    if (!address || !port) throw notStarted(this.#connection.peer, "its SSH server does not set SSH_CONNECTION");
    return { address, port: Number(port) };
  }

  stream(command: string[], { stdin, stdout, stderr, signal }: StreamIo): Promise<number> {
    const io = { stdin, stdout: sinkFor(stdout), stderr: sinkFor(stderr) };
    return this.#sessions.run(
      command,
      { sudo: this.#sudo, neutral: false },
      io,
      AbortSignal.any(signal ? [signal] : []),
    );
  }

  /** Interactive, as the login user. */
  shell(command?: string): Promise<number> {
    return this.#call("opening a shell", {}, (signal) => interactiveShell(this.#connection, command, signal));
  }

  /** A command on a terminal of its own, as the login user. The deadline covers only opening it. */
  terminal(command: string, size: { cols: number; rows: number }): Promise<ClientChannel> {
    const pty = { term: "xterm-256color", ...size };
    return this.#call("opening a terminal", { timeoutSeconds: 15 }, (signal) =>
      this.#connection.openChannel((client, done) => client.exec(command, { pty }, done), signal),
    );
  }

  #capture(command: string[], sudo: boolean, options?: RunOptions): Promise<RunResult> {
    const action = describeCommand(command);
    const stdout: Buffer[] = [];
    let stdoutBytes = 0;
    let stderr = Buffer.alloc(0);
    const io = {
      stdin: options?.input,
      stdout: (chunk: Buffer): void => {
        stdoutBytes += chunk.length;
        if (stdoutBytes > STDOUT_MEBIBYTES * MEBIBYTE) {
          throw outputTooLarge(this.#connection.peer, action, STDOUT_MEBIBYTES);
        }
        stdout.push(chunk);
      },
      stderr: (chunk: Buffer): void => {
        stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_BYTES);
      },
    };
    return this.#call(action, options, async (signal) => {
      const exitCode = await this.#sessions.run(command, { sudo, neutral: true }, io, signal);
      return { exitCode, stdout: Buffer.concat(stdout).toString(), stderr: stderr.toString() };
    });
  }

  #call<T>(action: string, options: CallOptions | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { peer } = this.#connection;
    const seconds = options?.timeoutSeconds ?? DEFAULT_SECONDS;
    const late = (seconds: number): LabError =>
      this.#connection.isOpen ? timedOut(peer, action, seconds) : unreachable(peer, `no answer within ${seconds} s`);
    return withDeadline({ seconds, peer: this, signal: options?.signal, late }, work);
  }
}

function sinkFor(output: Writable): (chunk: Buffer) => Promise<void> {
  return (chunk) =>
    new Promise((resolve, reject) => output.write(chunk, (error) => (error ? reject(error) : resolve())));
}
