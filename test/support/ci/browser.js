import { join } from "node:path";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { findOnPath } from "../../../dist/engine/workstation/programs/on-path.js";

/** Debian's Chromium. */
export function launchBrowser() {
  return chromium.launch({ executablePath: findOnPath("chromium")[0] });
}

/** For the running test. */
export async function openPage(url) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 960, height: 320 } });
  await page.goto(url);
  return page;
}

/** Saves the page for someone to look at, if SCREENSHOTS names a folder. */
export async function show(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

/** As it is, and then dark on a small laptop. */
export async function showEverywhere(page, name) {
  if (!process.env.SCREENSHOTS) return;
  const size = page.viewportSize();
  await show(page, name);
  await Promise.all([page.setViewportSize({ width: 1024, height: 600 }), page.emulateMedia({ colorScheme: "dark" })]);
  await page.waitForTimeout(300);
  await show(page, `${name}-small`);
  await Promise.all([page.setViewportSize(size), page.emulateMedia({ colorScheme: "light" })]);
}

export async function printedPagesOf(page) {
  return (await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g).length;
}
