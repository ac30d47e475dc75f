// On the same broken hosts: how long Labwright takes to name the cause, and plain `rke up` to fail.
import { median, unzip } from "es-toolkit";
import { formatTable } from "../../dist/engine/report/format.js";
import { NODES, startOwnHosts } from "../support/own-hosts.js";
import { secondsOf } from "./measure.js";

const RKE_STOPPED_AT_SECONDS = 200;
const PEER_PORT = "-p tcp --dport 2380 -j DROP";

const runs = [];
while (runs.length < Number(process.argv[2])) runs.push(await everyFault());
console.log(formatTable([["", "VERB", "LABWRIGHT", "PLAIN RKE", "RATIO", "GOAL"], ...unzip(runs).map(rowOfMedians)]));

function rowOfMedians(tries) {
  const [ours, plain] = ["ours", "plain"].map((side) => median(tries.map((one) => one[side])));
  const stopped = plain >= RKE_STOPPED_AT_SECONDS ? ", stopped" : "";
  const figures = [`${ours.toFixed(1)} s`, `${plain.toFixed(0)} s${stopped}`, (ours / plain).toFixed(2)];
  return [tries[0].title, tries[0].verb, ...figures, "at most 0.1"];
}

async function everyFault() {
  const hosts = await startOwnHosts();
  const faults = [];
  const beside = async (title, verb, id) => {
    faults.push({ title, verb, ours: await secondsTo(hosts, verb, id), plain: await secondsToFail(hosts) });
    console.error(JSON.stringify(faults.at(-1)));
  };
  const wipe = async (nodes) => {
    hosts.loseRkeState();
    hosts.write({ nodes });
    await hosts.lab.labwright(["repair", "--leftovers", "--yes"], { reject: true });
    hosts.write();
  };
  try {
    hosts.write({ nodes: NODES.map((node, index) => ({ ...node, internalAddress: `172.16.22.${12 + index}` })) });
    await beside("internal_address belongs to no node", "preflight", "identity.foreign-address");
    await hosts.onAll("docker ps --all --quiet | xargs -r docker rm --force");
    await wipe(NODES);

    await hosts.onAll(`iptables -I INPUT ${PEER_PORT}`);
    await beside("2380/tcp dropped on input", "preflight", "network.port-blocked");
    await hosts.onAll(`iptables -D INPUT ${PEER_PORT}`);
    await wipe(NODES);

    const built = await (await hosts.startRke("up")).rke;
    if (built.failed) throw new Error(built.all);
    await hosts.onTheWay(["filter hook forward priority 0", "tcp dport 2380 drop"]);
    await beside("one etcd member cut off later", "doctor", "network.port-blocked");
    await hosts.onTheWay();

    await wipe(NODES.slice(1));
    await beside("state lost, one node keeps its old CA", "preflight", "certificates.stale-ca");
  } finally {
    await hosts.close();
  }
  return faults;
}

function secondsTo({ lab }, verb, id) {
  return secondsOf(async () => {
    const { json, all } = await lab.labwright([verb, "--json"]);
    if (json.causes?.[0]?.id !== id) throw new Error(`Expected ${id}:\n${all}`);
  });
}

async function secondsToFail(hosts) {
  let ended;
  const seconds = await secondsOf(async () => {
    const { rke } = await hosts.startRke("up");
    const timer = setTimeout(() => rke.kill("SIGKILL"), RKE_STOPPED_AT_SECONDS * 1000);
    ended = await rke.finally(() => clearTimeout(timer));
  });
  if (!ended.failed) console.error("rke did not fail in this case, so its time is that of a success.");
  return seconds;
}
