// CentOS 7 hosts as a user might have them for OKD 3.11, beside a server with all that the install downloads.
// openshift-ansible/ stands in for upstream's playbooks, and runs the scripts of node/ on the hosts.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { imageOf, startNetwork } from "../guests.js";
import { files as smallCluster, filesIn } from "../small-cluster/image.js";
import { bastionSettings, onGuest } from "../ssh/accounts.js";
import { NODE_IMAGE, SERVER_ADDRESS, SERVER_IMAGE } from "./recipes.js";

export const DOMAIN = "lab.test";

const GATEWAY = "10.31.1.1";
const CONTROLS = "/var/lib/okd3-controls";
const PLAYBOOKS = "/srv/openshift-ansible-release-3.11";

const PUBLISH_PLAYBOOKS = `
  cd ${PLAYBOOKS}
  install -Dm644 /srv/signing-key roles/openshift_repos/files/origin/gpg_keys/openshift-ansible-CentOS-SIG-PaaS
  tar -C .. -czf /srv/www/playbooks.tar.gz "$(basename "$PWD")"
  find . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -d' ' -f1`;

/** okd-1 must be the first master, since the controls are there. */
export async function startOkd3Hosts({ count = 3 } = {}) {
  const nodes = Array.from({ length: count }, (_, index) => ({
    name: `okd-${index + 1}`,
    address: `10.31.1.${index + 11}`,
  }));
  const net = await startNetwork({ subnet: "10.31.1.0/24", gateway: GATEWAY });
  const folder = mkdtempSync(join(tmpdir(), "okd3-"));
  const close = () => net.close().finally(() => rmSync(folder, { recursive: true, force: true }));
  function save(name, text) {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  }

  try {
    const guests = await startGuests(net, nodes);
    const on = (name, script, ...args) => onGuest(net, guests[name], script, ...args);
    const [playbooksDigest, ca] = await Promise.all([
      on("server", PUBLISH_PLAYBOOKS),
      on("server", "cat /etc/tls/ca.crt"),
      ...nodes.map(({ name }) => on(name, "nm-online --quiet --wait-for-startup --timeout 30")),
    ]);
    const keyFile = save("key", net.loginKey.privateKey);
    return {
      net,
      guests,
      on,
      nodes,
      target: { kind: "existing", user: "root", keyFile, bastion: bastionSettings(net, folder) },
      settings: settingsFor(playbooksDigest, save("registry-ca.crt", `${ca}\n`)),
      ...controls((script, ...args) => on(nodes[0].name, `cd ${CONTROLS}; ${script}`, ...args)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function startGuests(net, nodes) {
  const here = (name) => join(import.meta.dirname, name);
  const server = {
    image: imageOf(SERVER_IMAGE),
    name: "server",
    address: SERVER_ADDRESS,
    files: filesIn(here("openshift-ansible"), PLAYBOOKS),
  };
  const hosts = nodes.map(({ name, address }) => ({
    image: imageOf(NODE_IMAGE),
    name,
    hostname: `${name}.${DOMAIN}`,
    address,
    files: {
      ...smallCluster,
      ...filesIn(here("node"), "/usr/lib/okd3"),
      ...Object.fromEntries(["journal", "fail-at", "audit.log"].map((file) => [`${CONTROLS}/${file}`, ""])),
      "/etc/NetworkManager/system-connections/eth0.nmconnection": { content: connection(address), mode: 0o600 },
    },
  }));
  // Settled, so that no guest is still being made when a failure sweeps them away.
  const results = await Promise.allSettled([server, ...hosts].map(net.startGuest));
  const failure = results.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
  return Object.fromEntries(results.map(({ value }) => [value.name, value]));
}

function connection(address) {
  return [
    ...["[connection]", "id=eth0", "type=ethernet", "interface-name=eth0"],
    ...["[ipv4]", "method=manual", `address1=${address}/24,${GATEWAY}`, `dns=${GATEWAY}`],
    ...["[ipv6]", "method=ignore", ""],
  ].join("\n");
}

function settingsFor(playbooksDigest, caFile) {
  const web = `http://${SERVER_ADDRESS}`;
  return {
    mirrors: { os: `${web}/centos` },
    registry: { url: `${SERVER_ADDRESS}:5000`, caFile },
    sources: {
      playbooks: `${web}/playbooks.tar.gz`,
      playbooksDigest,
      ansible: `${web}/ansible/ansible-2.9.13-1.el7.ans.noarch.rpm`,
      origin: `${web}/origin311`,
      epel: `${web}/epel/7/x86_64`,
      epelRelease: `${web}/epel/7/x86_64/epel-release-7-14.noarch.rpm`,
    },
  };
}

function controls(run) {
  const lines = async (...command) => (await run(...command)).split("\n").filter(Boolean);
  return {
    /** The playbooks that have started, in order, by their paths below playbooks/. */
    journal: () => lines("cat journal"),
    /** Takes such a path, or undefined for none. Without `host`, an inventory name, it fails on the first. */
    failAt: (playbook = "", host = "") => run('echo "$1 $2" >fail-at', playbook, host),
    /** Founding case D. It counts from the next Master Install, or the next start of the controllers. */
    idleControllers: (idle) => run(idle ? "touch idle-controllers" : "rm -f idle-controllers"),
    /** Each path, with its query, that a client whose user agent starts so has asked the first master's API for. */
    auditedPaths: (userAgent) =>
      lines(
        `jq -rR --arg agent "$1" 'fromjson? | select(.userAgent // "" | startswith($agent)).requestURI' audit*.log | sort -u`,
        userAgent,
      ),
  };
}
