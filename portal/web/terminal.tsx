import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Screen } from "@xterm/xterm";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { CLOSED, SOCKET_PROTOCOL, type FromTerminal, type ToTerminal } from "../api.js";
import { session } from "./http.js";
import type { Command } from "./lesson.js";
import { copy } from "./parts.js";

const THEME = { background: "#11161d", foreground: "#dde3ea", cursor: "#7cb7ff", selectionBackground: "#2f4d73" };
const LARGEST_MESSAGE = 2 ** 16;

export type Keyboard = (command: Command) => void;

interface Props {
  path: string;
  isShown: boolean;
  /** It takes no keys. */
  watches: boolean;
  /** Another window may decide its size. */
  follows: boolean;
  onReady: (keyboard: Keyboard) => void;
}

export function Terminal({ path, isShown, watches, follows, onReady }: Props): VNode {
  const [box, current] = [useRef<HTMLDivElement>(null), useRef<Screen | undefined>(undefined)];
  const [note, setNote] = useState<string | null>("Connecting…");

  useEffect(() => {
    const fontFamily = getComputedStyle(document.body).getPropertyValue("--mono");
    const screen = new Screen({
      theme: THEME,
      fontFamily,
      fontSize: 14,
      scrollback: 5000,
      disableStdin: watches,
      cursorBlink: !watches,
    });
    const fit = new FitAddon();
    let [socket, timer] = [undefined as WebSocket | undefined, 0];
    const send = (message: string | Uint8Array<ArrayBuffer>): void =>
      void (socket?.readyState === WebSocket.OPEN && socket.send(message));
    function sendBytes(bytes: Uint8Array): void {
      for (let at = 0; at < bytes.length; at += LARGEST_MESSAGE) send(bytes.slice(at, at + LARGEST_MESSAGE));
    }
    function askForSize(): void {
      const { cols, rows } = (box.current?.clientHeight && fit.proposeDimensions()) || {};
      if (cols && rows) send(JSON.stringify({ size: { cols, rows } } satisfies ToTerminal));
    }
    function keyboard({ text, interrupts }: Command): void {
      if (interrupts) screen.input("\x03");
      // As a paste, so that a command which reads its input does not take the next line.
      setTimeout(() => (screen.paste(text), screen.input("\r"), screen.focus()), interrupts ? 300 : 0);
    }
    function connect(): void {
      socket = new WebSocket(`${location.origin.replace("http", "ws")}/api${path}${watches ? "?watch" : ""}`, [
        SOCKET_PROTOCOL,
        session.token() ?? "none",
      ]);
      socket.binaryType = "arraybuffer";
      socket.onopen = () => (screen.reset(), askForSize());
      socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
        if (typeof data !== "string") return screen.write(new Uint8Array(data));
        const message = JSON.parse(data) as FromTerminal;
        // After what has been written so far.
        if ("size" in message) return screen.write("", () => screen.resize(message.size.cols, message.size.rows));
        setNote(message.note);
        if (message.note === null) onReady(keyboard);
      };
      socket.onclose = ({ code }) => {
        const isOver = code === CLOSED.gone || code === CLOSED.refused;
        setNote(isOver ? "This terminal is closed." : "The connection is lost. Your shell runs on. Trying again…");
        if (!isOver) timer = setTimeout(connect, 1000);
      };
    }

    screen.loadAddon(fit);
    screen.open(box.current!);
    screen.onData((text) => sendBytes(new TextEncoder().encode(text)));
    screen.onBinary((text) => sendBytes(Uint8Array.from(text, (letter) => letter.charCodeAt(0))));
    screen.attachCustomKeyEventHandler((event) => isForShell(event, screen));
    const observer = new ResizeObserver(askForSize);
    observer.observe(box.current!);
    current.current = screen;
    connect();
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      if (socket) socket.onclose = socket.onmessage = null;
      socket?.close();
      screen.dispose();
    };
  }, [path, watches]);
  useEffect(() => void (isShown && !watches && current.current?.focus()), [isShown]);

  return (
    <div class={`terminal-box ${follows ? "follows" : ""}`} hidden={!isShown}>
      <div ref={box} class="screen" />
      <p class={note ? "note" : "keys"} role="status">
        {note ??
          (watches
            ? "You are watching, and the student is told so."
            : "Ctrl+C copies a selection · Ctrl+V pastes · F6 leaves the terminal")}
      </p>
    </div>
  );
}

function isForShell(event: KeyboardEvent, screen: Screen): boolean {
  const key = event.ctrlKey && !event.altKey ? event.key.toLowerCase() : event.key === "F6" && event.key;
  if (key === "v") return false;
  if (key !== "F6" && !(key === "c" && screen.hasSelection())) return true;
  event.preventDefault();
  if (event.type !== "keydown") return false;
  if (key === "F6") document.querySelector<HTMLElement>('.tabs [aria-pressed="true"]')?.focus();
  else copy(screen.getSelection());
  screen.clearSelection();
  return false;
}
