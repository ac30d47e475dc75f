// The shared lab, with what the doctor's tests do to it.
import { afterAll, beforeAll, expect, inject } from "vitest";
import { makeLab } from "./lab.js";
import { expectExit } from "./local-lab.js";
import { freshening, SHARED } from "./shared-lab.js";

export const ALL = ["ill-1", "ill-2", "ill-3"];
export const lab = await makeLab(SHARED, inject("sharedLab"));

export const labwright = async (exitCode, ...args) =>
  expectExit(await lab.labwright([...args, "--json"]), exitCode).json;
export const on = async (node, script, input) =>
  expectExit(await lab.labwright(["exec", node, "--", "sh", "-ec", script], { input })).stdout;
export const kubectl = async (...args) => expectExit(await lab.labwright(["kubectl", "--", ...args])).stdout;
export const causesNow = async () => (await lab.labwright(["doctor", "--json"])).json.causes;
export const expectHealthy = () => labwright(0, "check", "--timeout", "4m");

export async function expectFirst(id, nodes) {
  const { causes } = await labwright(6, "doctor");
  expect(causes[0], JSON.stringify(causes, null, 1)).toMatchObject({ id, nodes, fix: expect.stringMatching(/\w/) });
  return causes;
}

export function useSharedLab() {
  beforeAll(async () => {
    for (const command of freshening(inject("sharedLab"))) await labwright(0, ...command);
  });
  // The next file may need the cores for a cluster of its own.
  afterAll(() => labwright(0, "stop"));
}
