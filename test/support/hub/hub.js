import { readFileSync } from "node:fs";
import { expectExit } from "../local-lab.js";

/** For the network's name server. */
export const HUB = { name: "registry-1.docker.io", address: "172.29.50.2" };

/** A guest that answers as Docker Hub. `files` make another guest trust it. */
export async function startHub(net, limit) {
  const files = { "/root/hub.py": readFileSync(new URL("hub.py", import.meta.url), "utf8") };
  const guest = await net.startGuest({ name: "hub", address: HUB.address, files });
  const sh = async (script) => expectExit(await net.exec(guest, ["sh", "-ec", script])).stdout;
  const certificate = await sh(`
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -keyout /root/hub.key \
      -out /root/hub.crt -addext subjectAltName=DNS:${HUB.name} 2>/dev/null
    systemd-run --quiet python3 /root/hub.py ${limit}
    cat /root/hub.crt`);
  return {
    guest,
    files: { "/etc/ssl/certs/hub.pem": certificate },
    /** The manifests and the layers that have been fetched. */
    asked: async () => JSON.parse(await sh("curl -sk https://127.0.0.1/asked")),
  };
}
