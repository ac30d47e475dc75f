// Output that cannot be written is a failure: the reader has left, the terminal has closed, or the disk is full.
import { fstatSync, writeFileSync } from "node:fs";
import { codeOf, EXIT_CODES } from "../engine/contracts/error.js";

// What a shell reports of a program that SIGPIPE has ended.
const READER_LEFT = 141;

const loss = new AbortController();

/** Aborted at the first write that fails, so that the verb stops tidily. */
export const outputLost: AbortSignal = loss.signal;

/** `ownFailure` takes the place of the usual exit codes. */
export function failOnLostOutput(ownFailure: () => number | undefined): void {
  for (const stream of [process.stdout, process.stderr]) {
    if (fstatSync(stream.fd).isFile()) stream._write = writeWhole(stream.fd);
    stream.on("error", (error: Error) => {
      if (outputLost.aborted) return;
      const hasLeft = codeOf(error) === "EPIPE";
      loss.abort();
      if (!hasLeft && stream === process.stdout)
        console.error(`Error: The output could not be written: ${error.message}`);
      process.on(
        "exit",
        () => (process.exitCode = ownFailure() ?? (hasLeft ? READER_LEFT : EXIT_CODES.infrastructure)),
      );
    });
  }
}

/** Node's own stream takes a short write, as on a disk that is filling up, for a whole one. */
function writeWhole(fd: number): NodeJS.WriteStream["_write"] {
  return (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}
