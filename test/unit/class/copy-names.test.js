import { expect, test } from "vitest";
import { isCopyOf, runName } from "../../../engine/lab/copy-names.js";

const labId = "0123456789ab";
const LONG = "integration-tests-of-the-shop-team";

test.each([
  ["demo", { lab: "demo-012345" }, true],
  ["demo", { lab: "demo-07", class: "c" }, true],
  ["demo", { lab: "demo-120", class: "c" }, true],
  ["demo", { lab: "demo-two-012345" }, false],
  ["demo", { lab: "demo-2-07", class: "c" }, false],
  ["demo", { lab: "demo-07" }, false],
  ["demo", { lab: "demo" }, false],
  [`${LONG}-a`, { lab: runName(`${LONG}-a`, labId) }, true],
  [`${LONG}-a`, { lab: runName(`${LONG}-b`, labId) }, false],
  [`${LONG}-a`, { lab: "integration-tests-of-the-shop-012345" }, true],
])("of the file %s, %j is a copy: %s", (name, mark, is) => expect(isCopyOf(name, { labId, ...mark })).toBe(is));
