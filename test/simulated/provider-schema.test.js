import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { OUTPUTS } from "../../components/resource-shapes.js";
import { TYPES } from "../../components/resource-types.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";

test("Pulumi accepts the provider's schema, which marks every secret output", async () => {
  const user = await makeLab();
  onTestFinished(user.remove);
  const { stdout } = expectExit(await user.pulumi(["package", "get-schema", resolve("bin/pulumi-resource-labwright")]));
  const { resources } = JSON.parse(stdout);
  for (const [kind, outputs] of Object.entries(OUTPUTS))
    for (const [name, secrecy] of Object.entries(outputs))
      expect(resources[TYPES[kind]].properties[name].secret ?? false, `${kind}.${name}`).toBe(secrecy === "secret");
});
