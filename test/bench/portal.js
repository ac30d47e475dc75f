// With 100 open terminals: a key's echo through the portal and through plain SSH, and the server's memory.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openHosts } from "../../dist/engine/host/hosts.js";
import { findLesson } from "../../dist/engine/lessons/format/find.js";
import { readLesson } from "../../dist/engine/lessons/format/read.js";
import { makeCurrent } from "../../dist/engine/lessons/progress.js";
import { formatTable } from "../../dist/engine/report/format.js";
import { readDeployment } from "../../dist/components/state/deployment.js";
import { LIMITS } from "../../dist/portal/api.js";
import { launchBrowser, showEverywhere } from "../support/ci/browser.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { ask, connect, signIn, startPortal } from "../support/portal.js";
import { secondsOf } from "./measure.js";

const TERMINALS = 100;
const KEYS = 500;
const SEATS = 200;

const lab = await makeLab({ name: "bench", nodes: 1, cluster: "none" });
process.env.LABWRIGHT_HOME = lab.home;
let portal;
try {
  await lab.labwright(["class", "up", "--seats", `${Math.ceil(TERMINALS / LIMITS.terminals)}`, "--parallel", "3"], {
    reject: true,
  });
  portal = await startPortal(lab, "class", "portal", "--port", "0", "--interval", "1h");
  const token = await signIn(portal.url);
  const sockets = [];
  while (sockets.length < TERMINALS)
    sockets.push(await openTerminal(token, Math.floor(sockets.length / LIMITS.terminals) + 1));
  // Each has a full screen and history, and prints a line a second.
  for (const socket of sockets.slice(1))
    socket.send(Buffer.from("seq -f '%0100g' 1000; while read -t 1 || :; do echo $SECONDS; done\r"));
  await sleep(10_000);

  const hosts = openHosts((await readDeployment("bench-01", testContext())).machines);
  const plain = await hosts.get("bench-01-1").terminal("sudo -i", { cols: 120, rows: 40 });
  await once(plain, "data").then(() => sleep(1000));
  const ways = {
    plain: (key) => (plain.write(key), once(plain, "data")),
    portal: (key) => (sockets[0].send(key), once(sockets[0], "message")),
  };
  const rows = [
    ["", "PLAIN SSH", "PORTAL"],
    ["echo at the 95th percentile", ...(await echoes(ways))],
  ];
  sockets[1].send(Buffer.from("\x03"));
  await sleep(1500);
  sockets[1].send(Buffer.from("yes\r"));
  rows.push(["the same, while another terminal floods", ...(await echoes(ways))]);
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${portal.pid}/status`, "utf8"))[1] / 1024;
  rows.push(["the server's peak memory", "", `${Math.round(peak)} MiB`]);
  hosts.close();
  sockets[1].send(Buffer.from("\x03"));
  console.log(formatTable([...rows, ...(await largeClass())]));
} finally {
  await portal?.stop();
  await lab.labwright(["class", "destroy", "--yes"]);
  lab.remove();
}

async function openTerminal(token, seat) {
  const path = `${portal.origin}/api/seats/${seat}/terminals`;
  const { json } = await ask(path, { method: "POST", token, json: { node: `bench-${`${seat}`.padStart(2, "0")}-1` } });
  const socket = await connect(`${path}/${json.id}`, token);
  socket.send(JSON.stringify({ size: { cols: 120, rows: 40 } }));
  while (!socket.seen.includes("root@")) await once(socket, "message");
  return socket;
}

/** The added seats have no machines, and each is at some step of a lesson. */
async function largeClass() {
  const path = join(lab.folder, "bench.class.json");
  const small = readFileSync(path, "utf8");
  const record = JSON.parse(small);
  const { folder, steps } = await readLesson(findLesson("kubernetes/1-pods"));
  for (let number = record.seats.length + 1; number <= SEATS; number++) {
    record.seats.push({ number, owner: { name: `Student ${number}` }, addresses: {} });
    const progress = { folder, step: (number % steps.length) + 1, since: new Date().toISOString(), opened: 0 };
    makeCurrent(`bench-${number}`, { ...progress, steps: steps.map(() => ({})) });
  }
  writeFileSync(path, JSON.stringify(record));
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    const opening = await secondsOf(() => page.goto(portal.url).then(() => page.locator(`#seat-${SEATS}`).waitFor()));
    const ticking = await secondsOf(async () => {
      await page.getByLabel(`Choose seat ${SEATS}`).check();
      await page.getByText(`For seat ${SEATS}`).waitFor();
    });
    await showEverywhere(page, "class-large");
    return [
      [`the instructor's page opens, with ${SEATS} seats`, "", `${opening.toFixed(2)} s`],
      ["it answers a click", "", `${ticking.toFixed(2)} s`],
    ];
  } finally {
    await browser.close();
    writeFileSync(path, small);
  }
}

/** The two ways take turns. */
async function echoes(ways) {
  const times = Object.values(ways).map(() => []);
  for (let key = 0; key < KEYS; key++)
    for (const [at, press] of Object.values(ways).entries()) {
      times[at].push(await secondsOf(() => press(Buffer.from(key % 2 ? "\x7f" : "x"))));
      await sleep(20);
    }
  return times.map((all) => `${(all.sort((one, other) => one - other)[Math.floor(KEYS * 0.95)] * 1000).toFixed(1)} ms`);
}
