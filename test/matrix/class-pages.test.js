// The board and the cards in real Chromium, with names that must stay text.
import { expect, onTestFinished, test } from "vitest";
import { renderCards } from "../../engine/class/cards.js";
import { serveBoard } from "../../stacks/class/board.js";
import { openPage, printedPagesOf, show } from "../support/ci/browser.js";

const NAMES = [
  "<b>Bo</b>",
  "=1+1",
  "$(x) & 'y'",
  '"><script>document.title = 1</script>',
  "نور",
  "Wolfeschlegelsteinhausenbergerdorff".repeat(2),
];
const labels = NAMES.map((owner, index) => ({ seat: index + 1, lab: `demo-0${index + 1}`, owner }));

test("the board shows each name as it is, and follows the seats by itself", async () => {
  const seats = labels.map((label) => ({ ...label, state: "unknown", checks: [], causes: [] }));
  const server = await serveBoard({ host: "127.0.0.1", port: 0 }, () => ({ name: "demo", seats }));
  onTestFinished(server.close);
  const page = await openPage(server.url);
  expect(await page.locator("h2 bdi").allInnerTexts()).toEqual(NAMES);

  const check = { id: "api.ready", status: "fail", nodes: [], summary: NAMES[3] };
  Object.assign(seats[1], {
    state: "broken",
    checks: [check],
    causes: [{ id: "api.down", summary: NAMES[0], fix: NAMES[3] }],
  });
  expect(await page.locator("#seat-2.broken .cause strong").innerText()).toBe(NAMES[0]);
  expect(await page.locator("#seat-2 li.fail").getAttribute("title")).toContain(NAMES[3]);
  expect(await page.locator("b, script, form, button, a").count()).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
  await show(page, "board-names");
});

test("each card prints on a page of its own, with its password", async () => {
  const nodes = [1, 2, 3].map((number) => ({ name: `demo-${number}`, address: `192.0.2.${number}`, roles: ["etcd"] }));
  const content = {
    className: "demo",
    nodes,
    urls: { rancher: "https://rancher.example.test" },
    commands: ["ssh demo-1"],
    notes: [],
  };
  const cards = labels.map((label) => ({
    ...label,
    ...content,
    logins: [{ user: "admin", password: `<i>&${label.seat}` }],
  }));
  const page = await openPage("about:blank");
  await page.setContent(renderCards("demo", cards));
  expect(await page.locator("h1").allInnerTexts()).toEqual(NAMES);
  expect(await page.locator("#seat-2 tr:has-text('admin') code").innerText()).toBe("<i>&2");
  expect(await printedPagesOf(page)).toBe(NAMES.length);
});
