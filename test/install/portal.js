// In a folder where the package is installed and its lab is up: takes a lesson's first step in the portal.
import assert from "node:assert/strict";
import { execa } from "execa";
import { launchBrowser } from "../support/ci/browser.js";
import { startPortal } from "../support/portal.js";

const labwright = (args) => execa("node_modules/.bin/labwright", args, { all: true, reject: false });

assert.equal((await labwright(["lesson", "start", "kubernetes/1-pods"])).exitCode, 0);
const portal = await startPortal({ spawnLabwright: labwright }, "portal", "--port", "0");
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  await page.goto(portal.url);
  await page.locator(".xterm-rows").getByText("root@").first().waitFor();
  await page.getByRole("button", { name: "Check", exact: true }).click();
  await page.getByText("Not solved yet").waitFor();
} finally {
  await Promise.all([browser.close(), portal.stop()]);
}
