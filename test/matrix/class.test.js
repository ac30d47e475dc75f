// Two real three-node seats, through an instructor's day. The tests run in order.
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { openPage, show } from "../support/ci/browser.js";
import { testContext } from "../support/context.js";
import { KUBERNETES } from "../support/guest-images.js";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, withGuests } from "../support/local-lab.js";
import { keyDetector } from "../support/secret-search.js";

const OWNERS = ["Zoë Müller", "Wei Ng"];

let lab, contentsBefore;

const verb = async (exitCode, ...args) => expectExit(await lab.labwright(["class", ...args, "--json"]), exitCode).json;
const kubectl = async (seat, args) =>
  expectExit(await lab.labwright(["kubectl", "--seat", seat, "--", ...args.split(" ")])).stdout;
const cardOf = (seat, file = "") => join(lab.folder, "week-cards", `week-0${seat}`, file);
const bootsOf = (name) =>
  withGuests(name, (guests) =>
    Promise.all(
      Object.keys(guests)
        .sort()
        .map(async (node) => (await guests[node].inspect()).State.StartedAt),
    ),
  );

beforeAll(async () => {
  contentsBefore = await engineContents();
  lab = await makeLab({ name: "week" });
  writeFileSync(join(lab.folder, "roster.csv"), ["Name", ...OWNERS].join("\n"));
});

afterAll(async () => {
  await lab.labwright(["class", "destroy", "--yes"]);
  lab.remove();
});

test("both seats come up, and a second `class up` has nothing to do", async () => {
  const { seats } = await verb(0, "up", "--roster", "roster.csv", "--for", "5d");
  expect(seats).toMatchObject(OWNERS.map((owner) => ({ owner, result: "up" })));
  expect((await verb(0, "up")).seats).toMatchObject([{ result: "unchanged" }, { result: "unchanged" }]);
});

test("a student's folder opens their own seat, and no other", async () => {
  const { page } = await verb(0, "cards");
  expect(readdirSync(cardOf(1)).sort()).toEqual([
    "card.html",
    "id_bastion",
    "id_ed25519",
    "known_hosts",
    "kubeconfig",
    "ssh_config",
  ]);
  const inFolder = (seat) => execa({ cwd: cardOf(seat), reject: false, all: true, stdin: "ignore" });
  const ssh = (seat) => inFolder(seat)`ssh -F ssh_config -o BatchMode=yes week-0${seat}-2 hostname`;
  const program = await ensureProgram("kubectl", testContext(), { kubernetes: KUBERNETES });
  const nodes = (seat) => inFolder(seat)`${program} --kubeconfig kubeconfig get nodes -o name`;
  expect(expectExit(await ssh(2)).stdout).toBe("week-02-2");
  expect(expectExit(await nodes(2)).stdout).toBe("node/week-02-1\nnode/week-02-2\nnode/week-02-3");

  const [own, other] = [1, 2].map((seat) => parseYaml(readFileSync(cardOf(seat, "kubeconfig"), "utf8")));
  writeFileSync(
    cardOf(2, "kubeconfig"),
    JSON.stringify({ ...other, users: [{ ...other.users[0], user: own.users[0].user }] }),
  );
  writeFileSync(cardOf(2, "id_ed25519"), readFileSync(cardOf(1, "id_ed25519")));
  expect(expectExit(await ssh(2), 255).stderr).toContain("Permission denied");
  expect(expectExit(await nodes(2), 1).stderr).toMatch(/Unauthorized|provide credentials/);

  const cards = await openPage(pathToFileURL(join(lab.folder, page)).href);
  expect(await cards.locator("h1").allInnerTexts()).toEqual(OWNERS);
  await show(cards, "cards");
});

test("a file and a command reach every seat", async () => {
  writeFileSync(join(lab.folder, "$(x) task.txt"), "Chapter 2");
  await verb(0, "copy", "$(x) task.txt", "all");
  const script = 'cd ~lab; echo "$SEAT_OWNER" $(stat -c %U *.txt) $(cat *.txt)';
  const { seats } = expectExit(await lab.labwright(["class", "exec", "--json", "3", "--", "sh", "-c", script])).json;
  expect(seats.map(({ results }) => results[0].stdout.trim())).toEqual(OWNERS.map((owner) => `${owner} lab Chapter 2`));
});

test("a fault in one seat shows on the board with its cause", async () => {
  await verb(0, "checkpoint", "save", "monday");
  const board = lab.spawnLabwright(["class", "board", "--port", "0", "--interval", "1"]);
  onTestFinished(() => board.kill("SIGINT") && board);
  const [line] = await once(createInterface(board.stderr), "line");
  const page = await openPage(/http:\/\/127\.0\.0\.1:\d+\//.exec(line)[0]);
  const shown = (selector) => page.locator(selector).waitFor({ timeout: 180_000 });
  await shown("#seat-1.healthy + #seat-2.healthy");

  await verb(0, "fault", "inject", "etcd-stopped", "--node", "2", "--only", "Wei Ng");
  await shown("#seat-1.healthy + #seat-2.broken .cause:has-text('etcd.stopped')");
  expect(await page.locator("#seat-2").innerText()).toMatch(/Wei Ng[^]*✗ etcd[^]*week-02-2/);
  expect(keyDetector(readFileSync(cardOf(1, "kubeconfig"), "utf8"))(await page.content())).toBe(false);
  await show(page, "board");
});

test("and in the results, and to the doctor", async () => {
  await verb(6, "check", "--csv", "results.csv");
  expect(parse(readFileSync(join(lab.folder, "results.csv")), { bom: true, columns: true })).toMatchObject([
    { name: OWNERS[0], state: "healthy", "etcd.members": "pass" },
    { name: OWNERS[1], state: "broken", "etcd.members": "fail", cause: "etcd.stopped" },
  ]);
  expect((await verb(6, "doctor", "--only", "2")).seats[0].causes[0]).toMatchObject({
    id: "etcd.stopped",
    nodes: ["week-02-2"],
  });
});

test("resetting that seat leaves the other alone", async () => {
  for (const seat of ["1", "2"]) await kubectl(seat, "create configmap later");
  const boots = await bootsOf("week-01");
  expect((await verb(0, "reset", "--only", "2", "--yes")).seats).toMatchObject([{ seat: 2, checkpoint: "monday" }]);
  const later = (seat) => kubectl(seat, "get configmap later --ignore-not-found -o name");
  expect([await later("1"), await later("2"), await bootsOf("week-01")]).toEqual(["configmap/later", "", boots]);
  expect((await verb(0, "fault", "list")).seats).toMatchObject([{ faults: [] }, { faults: [] }]);
  await verb(0, "board", "--save", "board.html");
  const page = await openPage(pathToFileURL(join(lab.folder, "board.html")).href);
  expect(await page.locator(".state").allInnerTexts()).toEqual(["healthy", "healthy"]);
});

test("reap takes the seat that has expired, and destroy the rest", async () => {
  await verb(0, "extend", "0.1s", "--from-now", "--only", "2", "--yes");
  expect(expectExit(await lab.labwright(["reap", "--yes", "--json"])).json).toMatchObject({
    labs: [{ lab: "week-02", removed: true }],
  });
  expect((await verb(0, "status")).seats).toMatchObject([{ state: "running" }, { state: "missing" }]);
  await verb(0, "destroy", "--yes");
  expect(await engineContents()).toEqual(contentsBefore);
});
