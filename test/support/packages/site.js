import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyBaseline, inspectBaseline, shutOutDeparted } from "../../../engine/baseline/index.js";
import { deriveKeyPair, newSeed } from "../../../engine/host/keys.js";
import { planFromArgs } from "../../../engine/lab/load.js";
import { testContext } from "../context.js";
import { imageOf, startNetwork } from "../guests.js";

const ROLES = ["etcd", "controlplane", "worker"];

/** Where each system has its repositories on the package server, and looks for their signing key. */
export const SYSTEMS = {
  "ubuntu-22.04": { folder: "ubuntu", keyFile: "/etc/apt/trusted.gpg.d/archive.asc" },
  "ubuntu-24.04": { folder: "ubuntu", keyFile: "/etc/apt/trusted.gpg.d/archive.asc" },
  "rocky-9": { folder: "rocky", keyFile: "/etc/pki/rpm-gpg/RPM-GPG-KEY-Rocky-9" },
  "alma-9": { folder: "almalinux", keyFile: "/etc/pki/rpm-gpg/RPM-GPG-KEY-AlmaLinux-9" },
  "centos-stream-9": { folder: "centos-stream", keyFile: "/etc/pki/rpm-gpg/RPM-GPG-KEY-centosofficial" },
  "centos-7": { folder: "vault", keyFile: "/etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7" },
};

/** A network `<prefix>.0/24` of machines that a user already has, with what the baseline's tests do to them. */
export async function startSite(prefix, routes) {
  const net = await startNetwork({ subnet: `${prefix}.0/24`, gateway: `${prefix}.1`, routes });
  const folder = mkdtempSync(join(tmpdir(), "site-"));
  const userKey = deriveKeyPair(newSeed(), "user");
  let nextHost = 11;

  function save(name, text) {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  }
  const keyFile = save("key", net.loginKey.privateKey);

  const attempt = (guest, script) => net.exec(guest, ["sh", "-e"], { input: `{\n${script}\n} </dev/null` });
  async function sh(guest, script) {
    const { exitCode, stdout, stderr } = await attempt(guest, script);
    if (exitCode !== 0) throw new Error(`${guest.name}: ${script}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  const labFile = (guests, settings) => ({
    name: "site",
    target: {
      kind: "existing",
      keyFile,
      bastion: { address: net.bastion.host, port: net.bastion.port, user: net.bastion.user },
    },
    nodes: guests.map(({ name, address }) => ({ name, address, roles: ROLES })),
    ...settings,
  });

  return {
    net,
    save,
    sh,
    attempt,
    labFile,
    startGuest: (image, name, options) =>
      net.startGuest({ image: imageOf(image), name, address: `${prefix}.${nextHost++}`, ...options }),

    /** See make-server.sh. */
    async startServer() {
      const guest = await net.startGuest({ image: imageOf("package-server"), name: "server", address: `${prefix}.2` });
      const [key, ca] = await Promise.all(["/srv/www/key", "/etc/tls/ca.crt"].map((file) => sh(guest, `cat ${file}`)));
      return {
        guest,
        ca: `${ca}\n`,
        proxy: `http://${guest.address}:3128`,
        keyOf: (os) => ({ [SYSTEMS[os].keyFile]: `${key}\n` }),
        mirrorsOf: (os, base = `http://${guest.address}:8080`) => ({
          os: `${base}/${SYSTEMS[os].folder}`,
          docker: `${base}/docker`,
        }),
      };
    },

    /** The baseline alone, for a lab of these guests. */
    baseline(guests, settings) {
      const request = {
        plan: planFromArgs(labFile(guests, settings), folder),
        machines: guests.map(({ machine }) => machine),
        userKey,
      };
      return {
        apply: (context = testContext()) => applyBaseline(request, context),
        shutOutDeparted: (context = testContext()) => shutOutDeparted(request, context),
        inspect: () => inspectBaseline(request, testContext()),
      };
    },

    /** Serves a page on each port, until the guest reboots. */
    listen: (guest, ...ports) =>
      sh(
        guest,
        `mkdir -p /run/page; echo here >/run/page/index.html; for port in ${ports.join(" ")}; do busybox httpd -p $port -h /run/page; done`,
      ),
    reaches: async (from, address, port) =>
      (await attempt(from, `curl -s --max-time 1.5 http://${address}:${port}/`)).stdout === "here\n",

    async close() {
      await net.close();
      rmSync(folder, { recursive: true });
    },
  };
}
