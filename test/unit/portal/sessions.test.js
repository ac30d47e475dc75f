import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codeOf, MANAGER, readPortal } from "../../../dist/engine/access/codes.js";
import { Portal } from "../../../dist/portal/portal.js";
import { makeLab } from "../../support/lab.js";

test("a portal that outlives its lab writes nothing and keeps its owner, until there is a new secret", async () => {
  const { home, remove } = await makeLab();
  onTestFinished(remove);
  const folder = join(home, "portal");
  const portal = new Portal({ folder });
  const token = portal.signIn(codeOf(portal.record(), MANAGER));

  rmSync(folder, { recursive: true });
  expect([portal.holderOfToken(token), existsSync(folder)]).toEqual([MANAGER, false]);
  readPortal(folder);
  expect(() => portal.holderOfToken(token)).toThrow("Your code has been replaced");
});
