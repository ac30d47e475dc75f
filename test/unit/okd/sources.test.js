import { expect, test } from "vitest";
import { probeSources } from "../../../engine/distros/okd3/sources.js";
import { testContext } from "../../support/context.js";
import { planFor } from "./labs.js";

test("a source that one node cannot fetch is a cause, with the key that moves it", async () => {
  const plan = planFor("okd3");
  const stderr = "curl: (22) The requested URL returned error: 404";
  const get = (name) => ({
    run: async (_command, { input }) =>
      name === plan.nodes[1].name && input.includes("/os/x86_64/") ? { exitCode: 22, stderr } : { exitCode: 0 },
  });
  const { report } = await probeSources({ plan, hosts: { get } }, plan.nodes, testContext()).catch((error) => error);
  expect(report).toMatchObject({
    id: "sources.unreachable",
    nodes: [plan.nodes[1].name],
    evidence: [expect.stringContaining("404")],
    fix: expect.stringContaining("mirrors.os"),
  });
});
