import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { connectEngine } from "../../dist/engine/targets/local/engine/index.js";
import { testContext } from "./context.js";

/** Asserts the exit code, and shows all the output if it is another. */
export function expectExit(result, exitCode = 0) {
  expect(result.exitCode, result.all).toBe(exitCode);
  return result;
}

/** Runs `work` on the containers of a local lab's nodes, by node name, behind the product's back. */
export async function withGuests(labName, work) {
  const { docker, release } = await connectEngine(testContext());
  try {
    const label = [`labwright.lab=${labName}`, "labwright.node"];
    const found = await docker.listContainers({ all: true, filters: { label } });
    const guests = found.map(({ Id, Labels }) => [Labels["labwright.node"], docker.getContainer(Id)]);
    return await work(Object.fromEntries(guests));
  } finally {
    await release();
  }
}

/** What the engine holds, apart from the images that labs share. */
export async function engineContents() {
  const { docker, release } = await connectEngine(testContext());
  try {
    return [
      ...(await docker.listContainers({ all: true })).map(({ Names }) => `container ${Names}`),
      ...(await docker.listNetworks({ filters: { type: ["custom"] } })).map(({ Name }) => `network ${Name}`),
      ...(await docker.listImages({ all: true, filters: { label: ["labwright.lab-id"] } })).map(
        ({ Id }) => `image ${Id}`,
      ),
      ...(await docker.listVolumes()).Volumes.map(({ Name }) => `volume ${Name}`),
    ].sort();
  } finally {
    await release();
  }
}

/** What must be the same on every node, and after `recreate`. */
export async function nodeSettings(labwright) {
  const script =
    "docker version --format '{{.Server.Version}} {{.Client.Version}}'; apt-mark showhold; ufw status verbose";
  const { json } = expectExit(await labwright(["exec", "--json", "all", "--", "sh", "-ec", script]));
  return Object.fromEntries(json.results.map(({ node, stdout }) => [node, stdout]));
}

/** Polls until `condition` holds, and fails if the command ends first. */
export async function whileRunning(command, condition) {
  let ended;
  command.then((result) => (ended = result));
  while (!(await condition())) {
    expect(ended?.all, "the command ended too soon").toBeUndefined();
    await sleep(50);
  }
}

export function untilPrinted(command, text) {
  let shown = "";
  command.stderr.on("data", (chunk) => (shown += chunk));
  return whileRunning(command, () => shown.includes(text));
}
