// The built-in table of releases, held against the real program.
import { execa } from "execa";
import { expect, test } from "vitest";
import { RELEASES } from "../../engine/distros/rke/versions.js";
import { ensureProgram } from "../../engine/workstation/programs.js";
import { testContext } from "../support/context.js";

test("rke knows every release, and those that need a subscription are the ones without a public image", async () => {
  const rke = await ensureProgram("rke", testContext());
  for (const { name, unavailable } of RELEASES) {
    const { stdout } = await execa(rke, ["config", "--system-images", "--version", name]);
    expect(/^(\S+)\/hyperkube:/m.exec(stdout)?.[1], name).toBe(unavailable ? "rke-extended-life" : "rancher");
  }
});
