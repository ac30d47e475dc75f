import { expect, test, vi } from "vitest";
import { LabError } from "../../../engine/contracts/error.js";
import { ensureNodeProgram } from "../../../engine/workstation/programs/for-nodes.js";
import { testContext } from "../../support/context.js";
import { scratchFolder } from "./server.js";

vi.mock("../../../engine/workstation/programs/install.js", () => ({
  install: () => Promise.reject(new LabError({ category: "infrastructure", code: "download.failed", message: "No." })),
}));

test.for([
  ["crictl", /build it\.$/],
  ["helm", /build it\.$/],
  ["metrics-server", /Or set `services: false`\.$/],
])("where %s cannot be had, the fix names only a setting that would help", async ([name, fix]) => {
  scratchFolder();
  await expect(ensureNodeProgram(name, "x86_64", testContext())).rejects.toMatchObject({
    fields: { code: "program.missing", subject: name, fix: expect.stringMatching(fix) },
  });
});
