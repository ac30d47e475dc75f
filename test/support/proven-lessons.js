import { expect } from "vitest";
import { expectExit } from "./local-lab.js";

export async function expectProven(lab, paths) {
  const { json } = expectExit(await lab.labwright(["lesson", "test", "--no-reset", "--json", ...paths]));
  expect(json.lessons.flatMap(({ steps }) => steps).filter(({ status }) => status !== "passed")).toEqual([]);
}
