import { Duplex } from "node:stream";
import type { Channel } from "ssh2";
import { ignore } from "./deadline.js";

/** An ssh2 channel ignores `destroy` until its peer agrees. This makes it end as a socket does. */
export function asSocket(channel: Channel): Duplex {
  const socket = new Duplex({
    read: () => void channel.resume(),
    write: (chunk: Buffer, _encoding, done) => void channel.write(chunk, done),
    final(done) {
      channel.eof();
      done();
    },
    destroy(error, done) {
      channel.close();
      channel.resume();
      done(error);
    },
  });
  channel.on("data", (chunk: Buffer) => {
    if (!socket.destroyed && !socket.push(chunk)) channel.pause();
  });
  channel.on("end", () => socket.push(null));
  channel.on("error", (error: Error) => socket.destroy(error));
  channel.on("close", () => (socket.readableEnded ? socket.destroy() : socket.once("end", () => socket.destroy())));
  return socket.on("error", ignore);
}
