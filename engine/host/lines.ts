import { Readable, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Host } from "../contracts/host.js";
import { redact } from "../workstation/secrets.js";

const LONGEST_LINE = 64 * 1024;

/** Hands over each line of both outputs, without secrets, and keeps none. The end of a huge line is dropped. */
export async function streamLines(
  host: Pick<Host, "stream">,
  command: string[],
  { input = "", signal }: { input?: string; signal: AbortSignal },
  onLine: (line: string) => void,
): Promise<number> {
  const [stdout, stderr] = [lineSink(onLine), lineSink(onLine)];
  try {
    return await host.stream(command, { stdin: Readable.from([input]), stdout, stderr, signal });
  } finally {
    stdout.flush();
    stderr.flush();
  }
}

function lineSink(onLine: (line: string) => void): Writable & { flush(): void } {
  const decoder = new StringDecoder();
  let pending = "";
  // Masked before it is cut, so that the cut leaves no half of a secret.
  const tell = (line: string): void => onLine(redact(line).slice(0, LONGEST_LINE).replace(/\r$/, ""));
  const sink = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      const lines = (pending + decoder.write(chunk)).split("\n");
      pending = (lines.pop() ?? "").slice(0, 2 * LONGEST_LINE);
      try {
        lines.forEach(tell);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
  // The writer is told of a failure through its callback.
  sink.on("error", () => {});
  return Object.assign(sink, { flush: () => void (pending && tell(pending)) });
}
