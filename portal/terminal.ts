// A root shell that outlives the pages that show it. A copy of its screen lets a page that comes back draw it again.
import { setTimeout as sleep } from "node:timers/promises";
import { SerializeAddon } from "@xterm/addon-serialize";
import headless from "@xterm/headless";
import type { ClientChannel } from "ssh2";
import type { WebSocket } from "ws";
import type { Machine } from "../engine/contracts/host.js";
import { openHosts, type SshHosts } from "../engine/host/hosts.js";
import { CLOSED, type FromTerminal, type TerminalState, type ToTerminal } from "./api.js";
import { failureOf } from "./refusal.js";

const SHELL = "exec sudo -i env LANG=C.UTF-8 bash -l";
const SCROLLBACK = 500;
const PIECE_BYTES = 8192;
const MOST_QUEUED = 2 ** 20;
const RETRY_MS = 3000;
const CTRL_C = 3;

export type Role = "student" | NonNullable<TerminalState["instructor"]>;

export class Terminal {
  readonly #viewers = new Map<WebSocket, Role>();
  readonly #screen = new headless.Terminal({ scrollback: SCROLLBACK, allowProposedApi: true, logLevel: "off" });
  readonly #serializer = new SerializeAddon();
  #hosts?: SshHosts;
  #channel?: ClientChannel;
  #note: string | null = "Connecting…";
  #isRunning = false;
  #isClosed = false;
  #interruptedAt = 0;

  constructor(
    readonly node: string,
    private readonly machine: () => Promise<Machine>,
  ) {
    this.#screen.loadAddon(this.#serializer);
  }

  get instructor(): TerminalState["instructor"] {
    const roles = [...this.#viewers.values()];
    return (["typing", "watching"] as const).find((role) => roles.includes(role));
  }

  attach(socket: WebSocket, role: Role): void {
    this.#viewers.set(socket, role);
    socket.on("close", () => this.#viewers.delete(socket));
    socket.on("message", (data: Buffer, isBinary) => {
      if (role === "watching") return;
      if (isBinary) this.#type(data, socket);
      // The student's window decides.
      else if (role === "student" || ![...this.#viewers.values()].includes("student")) this.#resize(data.toString());
    });
    socket.send(JSON.stringify({ size: this.#size } satisfies FromTerminal));
    socket.send(Buffer.from(this.#serializer.serialize()));
    socket.send(JSON.stringify({ note: this.#note } satisfies FromTerminal));
    void this.#run();
  }

  close(): void {
    this.#isClosed = true;
    for (const socket of this.#viewers.keys()) socket.close(CLOSED.gone);
    this.#hosts?.close();
  }

  get #size(): ToTerminal["size"] {
    return { cols: this.#screen.cols, rows: this.#screen.rows };
  }

  #type(data: Buffer, socket: WebSocket): void {
    if (data.includes(CTRL_C)) this.#interruptedAt = performance.now();
    if (!this.#channel) return void this.#run();
    if (this.#channel.write(data) || socket.isPaused) return;
    socket.pause();
    const resume = (): void => void (socket.resume(), this.#channel?.off("drain", resume).off("close", resume));
    this.#channel.once("drain", resume).once("close", resume);
  }

  #resize(message: string): void {
    const [, cols, rows] = /^\{"size":\{"cols":(\d{1,3}),"rows":(\d{1,3})\}\}$/.exec(message) ?? [];
    if (!cols || !rows) return;
    this.#screen.resize(Math.min(Number(cols), 400), Math.min(Number(rows), 150));
    this.#channel?.setWindow(this.#screen.rows, this.#screen.cols, 0, 0);
    this.#tell({ size: this.#size });
  }

  /** While someone looks, a node that has gone away is tried again. A shell that was left waits for a key. */
  async #run(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (!this.#isClosed && this.#viewers.size > 0) {
      const problem = await this.#session().catch(
        (error: unknown) => `${this.node} does not answer, and may be stopped. ${failureOf(error).message}`,
      );
      this.#tell({
        note: (this.#note = problem ? `${problem} Trying again…` : "The shell has ended. Press Enter for a new one."),
      });
      if (!problem) break;
      await sleep(RETRY_MS, undefined, { ref: false });
    }
    this.#isRunning = false;
  }

  /** A connection of its own, so that its flood delays no other terminal. */
  async #session(): Promise<string | undefined> {
    const hosts = (this.#hosts = openHosts([await this.machine()]));
    try {
      const channel = await hosts.get(this.node).terminal(SHELL, this.#size);
      if (this.#isClosed) return undefined;
      let wasLeft = false;
      this.#channel = channel.on("exit", (code: number | null) => (wasLeft = code !== null && code < 128));
      channel.setWindow(this.#screen.rows, this.#screen.cols, 0, 0);
      // Whatever ran before may have left the screen in a mode of its own.
      if (this.#note !== "Connecting…") await this.#show(Buffer.from("\x1b[?1047l\x1b[!p\r\n"));
      this.#tell({ note: (this.#note = null) });
      for await (const chunk of channel as AsyncIterable<Buffer>) await this.#show(chunk);
      return wasLeft ? undefined : `The connection to ${this.node} has ended.`;
    } finally {
      this.#channel = undefined;
      hosts.close();
    }
  }

  async #show(chunk: Buffer): Promise<void> {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      // As a terminal's driver does, Ctrl-C drops what has piled up.
      if (performance.now() - this.#interruptedAt < 1000 && chunk.length > 8 * PIECE_BYTES)
        at = Math.max(at, chunk.length - PIECE_BYTES);
      const [piece, began] = [chunk.subarray(at, at + PIECE_BYTES), performance.now()];
      // Sent once the copy has it, so that a page which joins gets each byte once.
      await new Promise<void>((done) => this.#screen.write(piece, () => done(this.#tell(piece))));
      // A flood gets a fifth of the time at most.
      if (piece.length === PIECE_BYTES) await sleep(4 * (performance.now() - began));
    }
  }

  #tell(message: FromTerminal | Buffer): void {
    for (const socket of this.#viewers.keys()) {
      // It comes back, and gets the screen as it is then.
      if (socket.bufferedAmount > MOST_QUEUED) socket.terminate();
      else socket.send(Buffer.isBuffer(message) ? message : JSON.stringify(message));
    }
  }
}
