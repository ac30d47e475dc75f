import { readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { PrivateEngine } from "../../../dist/engine/targets/local/engine/private-engine.js";

/** vmnet8: gives the tests' own network namespace an address on a test network. Returns what removes it. */
export async function plugIn(net, address) {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("This would add a route to the machine. Run it through test/support/run.js, which isolates it.");
  const { docker, runFolder } = new PrivateEngine();
  const engine = readFileSync(join(runFolder, "engine.pid"), "utf8").match(/\d+/)[0];
  const { Id } = await docker.getNetwork(net.wire).inspect();
  await execa`ip link add vmnet8 type veth peer name vmnet8-port netns ${engine}`;
  await execa`nsenter --net --target ${engine} ip link set vmnet8-port master ${`br-${Id.slice(0, 12)}`} up`;
  await execa`ip address add ${address}/${net.subnet.split("/")[1]} dev vmnet8`;
  await execa`ip link set vmnet8 up`;
  return () => execa`ip link delete vmnet8`;
}
