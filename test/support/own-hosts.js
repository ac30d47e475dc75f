// Three hosts as a user might have them, for an `existing` lab or for rke by hand. The first is behind a router.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { clusterSettings, renderClusterFile } from "../../dist/engine/distros/rke/cluster-file.js";
import { planFromFile } from "../../dist/engine/lab/load.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "./context.js";
import { localRkeSettings, startNetwork } from "./guests.js";
import { makeLab } from "./lab.js";
import { bastionSettings, onGuest } from "./ssh/accounts.js";

// Those of the report that founding case A comes from, in its order.
export const NODES = [
  { name: "a", address: "10.10.10.6" },
  { name: "b", address: "10.10.10.4" },
  { name: "c", address: "10.10.10.5" },
];
const ROUTER = "10.10.10.9";

/** What the router can do to the first node's traffic, as a chain's type and its rule. No node can see these. */
export const ON_THE_WAY = {
  blockedPort: ["filter hook forward priority 0", "tcp dport 2380 drop"],
  narrowMtu: ["filter hook forward priority 0", "meta length > 1200 drop"],
  sourceNat: ["nat hook postrouting priority 100", `snat to ${ROUTER}`],
};

export async function startOwnHosts() {
  const net = await startNetwork({ subnet: "10.10.10.0/24", gateway: "10.10.10.1" });
  const lab = await makeLab();
  const close = () => net.close().finally(() => lab.remove());
  try {
    const guests = await startGuests(net);
    const on = (name, script, ...args) => onGuest(net, guests[name], script, ...args);
    await routeFirstNode(on);

    const keyFile = join(lab.folder, "key");
    writeFileSync(keyFile, net.loginKey.privateKey, { mode: 0o600 });
    const target = { kind: "existing", user: "root", keyFile, bastion: bastionSettings(net, lab.folder) };
    const write = (changes) =>
      lab.write({ name: "own", target, os: "debian-13", nodes: NODES, ...localRkeSettings(net), ...changes });
    write();
    return {
      net,
      lab,
      guests,
      on,
      onAll: (script, ...args) => Promise.all(NODES.map(({ name }) => on(name, script, ...args))),
      write,
      /** Undefined clears the way. */
      onTheWay: (fault) =>
        on(
          "router",
          'nft flush ruleset; conntrack -F 2>/dev/null; nft "$1"',
          `table ip way { ${fault ? `chain it { type ${fault[0]}; ${fault[1]}; }; ` : ""}}`,
        ),
      startRke: (...args) => startRke(net, lab, keyFile, args),
      /** With no hostname_override, as most people's files have it. */
      startRkeByAddress: (...args) =>
        startRke(net, lab, keyFile, args, (text) => text.replace(/hostname_override: \w+/g, 'hostname_override: ""')),
      loseRkeState() {
        for (const name of ["cluster.rkestate", "kube_config_cluster.yml"])
          rmSync(join(lab.folder, name), { force: true });
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function startGuests(net) {
  const all = [...NODES, { name: "router", address: ROUTER }];
  const guests = await Promise.all(
    all.map(({ name, address }) => net.startGuest({ name, hostname: "ubuntu", address })),
  );
  return Object.fromEntries(guests.map((guest) => [guest.name, guest]));
}

async function routeFirstNode(on) {
  const [first, ...others] = NODES;
  const via = `for peer; do ip route add "$peer" via ${ROUTER}; done`;
  await Promise.all([
    on(
      "router",
      "systemctl stop docker.socket docker; nft flush ruleset; cd /proc/sys/net/ipv4; echo 1 >ip_forward; echo 0 | tee conf/*/send_redirects",
    ),
    on(first.name, via, ...others.map(({ address }) => address)),
    ...others.map(({ name }) => on(name, via, first.address)),
  ]);
}

/** The real rke, on the cluster.yml that the lab file renders to. Returns `{ rke }`, so that it is not awaited. */
async function startRke(net, lab, ssh_key_path, args, edit = (text) => text) {
  const plan = planFromFile(lab.file);
  const nodes = Object.fromEntries(plan.nodes.map(({ name }) => [name, { user: "root", port: 22, ssh_key_path }]));
  const bastion_host = { address: net.bastion.host, port: net.bastion.port, user: net.bastion.user, ssh_key_path };
  writeFileSync(
    join(lab.folder, "cluster.yml"),
    edit(renderClusterFile(clusterSettings(plan), { nodes, bastion_host })),
  );
  const options = { cwd: lab.folder, env: { NO_PROXY: "*" }, all: true, reject: false, stdin: "ignore" };
  return { rke: execa(await ensureProgram("rke", testContext()), args, options) };
}
