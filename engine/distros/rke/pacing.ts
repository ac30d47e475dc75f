// rke looks at a container or a service right after starting it, and then sleeps for 1 or 5 s. Its log tells when such
// a look is next, and its connections pass through us. So we hold that look back until it will succeed.
import type { Duplex } from "node:stream";
import type { Host } from "../../contracts/host.js";
import { scriptCommand } from "../../host/commands.js";
import { CERTIFICATES } from "./node-layout.js";

const BRIEF = /^Starting container \[(cert-deployer|file-deployer|etcd-fix-perm)\] on host \[([^\]]+)\]/;
const SERVICE = /^\[healthcheck\] Start Healthcheck on service \[([\w-]+)\] on host \[([^\]]+)\]/;
const HEALTH: Record<string, string[]> = {
  "kube-apiserver": [
    ...["--cert", `${CERTIFICATES}/kube-apiserver.pem`, "--key", `${CERTIFICATES}/kube-apiserver-key.pem`],
    "https://localhost:6443/healthz",
  ],
  "kube-controller-manager": ["https://localhost:10257/healthz"],
  "kube-scheduler": ["https://localhost:10259/healthz"],
  kubelet: ["http://localhost:10248/healthz"],
  "kube-proxy": ["http://localhost:10256/healthz"],
};
const UNTIL_ENDED = `while [ "$(docker container inspect -f '{{.State.Status}}' "$1")" = created ]; do sleep 0.05; done
docker wait "$1"`;
// 7 is a closed port, and 22 an answer that is not yet 200.
const UNTIL_HEALTHY = `until curl -ksf -m 2 --noproxy '*' "$@"; do case $? in 7 | 22 | 28) sleep 0.2 ;; *) exit ;; esac; done`;
const MOST_SECONDS = 15;

/** The address of the node, and a command that ends there when rke need not sleep. */
export function awaitedAfter(message: string): { address: string; command: string[] } | undefined {
  const [, container, itsHost = ""] = BRIEF.exec(message) ?? [];
  if (container) return { address: itsHost, command: scriptCommand(UNTIL_ENDED, [container]) };
  const [, service = "", address = ""] = SERVICE.exec(message) ?? [];
  return HEALTH[service] && { address, command: scriptCommand(UNTIL_HEALTHY, HEALTH[service]) };
}

/** It only saves time: rke still makes each look itself. */
export class Pacing {
  private readonly connections = new Map<Duplex, Host>();
  private readonly holds = new Map<Host, Promise<void>>();

  async connect(host: Host, dial: () => Promise<Duplex>): Promise<Duplex> {
    await this.holds.get(host);
    const connection = await dial();
    this.connections.set(connection, host);
    return connection.once("close", () => this.connections.delete(connection));
  }

  /** rke hears nothing from that node until the command has ended, however it does. */
  hold(host: Host, command: string[], signal: AbortSignal): void {
    const open = [...this.connections].flatMap(([connection, to]) => (to === host ? connection : []));
    for (const connection of open) connection.pause();
    const release = (): void => open.forEach((connection) => connection.resume());
    this.holds.set(host, host.run(["timeout", `${MOST_SECONDS}`, ...command], { signal }).then(release, release));
  }
}
