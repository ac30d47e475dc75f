// The path of a user who has Docker. From inside the private engine's network namespace, it is just such an engine.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execa } from "execa";
import { connectEngine } from "../../dist/engine/targets/local/engine/index.js";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit } from "../support/local-lab.js";

test("a running engine publishes the lab's ports itself, and gives the guests a router", async () => {
  const engine = await connectEngine(testContext());
  const before = await engineContents();
  const lab = await makeLab({ name: "docked", nodes: 1, cluster: "none" });
  const pid = readFileSync(join(engine.socketFolder, "engine.pid"), "utf8");
  const env = { ...lab.env, LABWRIGHT_ENGINE: "", DOCKER_HOST: `unix://${engine.socketFolder}/docker.sock` };
  const beside = (...command) =>
    execa("nsenter", ["--target", pid, "--net", ...command], {
      cwd: lab.folder,
      env,
      reject: false,
      all: true,
      stdin: "ignore",
    });
  const labwright = (...args) => beside(process.execPath, packagePath("bin", "labwright"), ...args);
  try {
    expectExit(await labwright("up"));
    const { stdout: listening } = await beside("ss", "-Hltn");
    expect(listening.match(/127\.0\.0\.1:2\d{4}/g)).toHaveLength(4);
    expect(listening).not.toMatch(/(0\.0\.0\.0|\*):2\d{4}/);
    expect((await beside("ip", "route")).stdout).not.toContain("172.28.0.");

    // The engine's side of the gateway's way out, which a guest reaches only if the gateway routes and masquerades.
    const [gateway] = await engine.docker.listContainers({ filters: { name: ["_gateway"] } });
    const [uplink] = Object.values(gateway.NetworkSettings.Networks);
    expectExit(await labwright("exec", "1", "--", "ping", "-c1", "-W2", uplink.Gateway));
  } finally {
    const destroyed = await labwright("destroy", "--yes");
    const after = await engineContents();
    await engine.release();
    lab.remove();
    expectExit(destroyed);
    expect(after).toEqual(before);
  }
});
