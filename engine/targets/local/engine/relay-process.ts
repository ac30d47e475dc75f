// relay-process FOLDER PORTS: forwards each port of 127.0.0.1 to the socket of that name in FOLDER.
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";

const [folder = "", ports = "{}"] = process.argv.slice(2);

for (const [service, port] of Object.entries(JSON.parse(ports) as Record<string, number>)) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const gateway = connect({ path: join(folder, service), allowHalfOpen: true });
    // A failure ends both sockets, which is all that the client needs to know.
    pipeline(client, gateway, client, () => undefined);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}
writeFileSync(join(folder, "listening"), "");

// The folder goes with the engine, however that ended.
setInterval(() => existsSync(folder) || process.exit(), 2000);
