import { afterAll, beforeAll, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { expectExit, withGuests } from "../support/local-lab.js";

let lab;
const labwright = async (exitCode, ...args) => expectExit(await lab.labwright([...args, "--json"]), exitCode).json;

beforeAll(async () => {
  lab = await makeLab({ name: "bare", cluster: "none", nodes: 2 });
  await labwright(0, "up");
});

afterAll(async () => {
  await lab.labwright(["destroy", "--yes"]);
  lab.remove();
});

test("the doctor finds prepared nodes healthy, and says nothing of a cluster", async () => {
  const { causes, checks } = await labwright(0, "doctor");
  expect(causes).toEqual([]);
  const areas = checks.map(({ id }) => id);
  expect(areas).toEqual(expect.arrayContaining(["doctor.nodes", "doctor.docker", "doctor.resources"]));
  expect(areas.filter((id) => /etcd|kubernetes|services/.test(id))).toEqual([]);
});

test("it names a stopped Docker and a node that is off, also from a bundle", async () => {
  expectExit(await lab.labwright(["exec", "bare-1", "--", "systemctl", "stop", "docker.socket", "docker"]));
  await withGuests("bare", (guests) => guests["bare-2"].kill());
  const both = [
    { id: "node.unreachable", nodes: ["bare-2"] },
    { id: "docker.down", nodes: ["bare-1"] },
  ];
  expect((await labwright(6, "doctor")).causes).toMatchObject(both);
  const { path } = await labwright(0, "bundle");
  expect((await labwright(6, "doctor", "--from", path)).causes).toMatchObject(both);
});
