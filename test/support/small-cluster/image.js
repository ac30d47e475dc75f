// The pieces of a small, real Kubernetes, for guests that stand in for another distribution. Spread `smallCluster` into
// a `deriveImage` recipe. The pieces are then in /usr/lib/small-cluster, and each starts with its usage.
//
// On every node   `configure NAME=VALUE...` records the settings that all pieces read. settings.sh lists them.
// Credentials     `make-ca`, `issue` and `kubeconfig`. settings.sh says which files each piece expects.
// Control plane   `etcd`, `api-server`, `controller-manager`, `scheduler`, then `kubectl apply -f cluster.yaml`.
// Nodes           `kubelet`, `service-proxy`, `pod-network` and `dns`. A node is Ready once `pod-network` runs.
// Routes          `router CERTIFICATE | kubectl apply -f -`.
//
// The servers stay in the foreground, and pass further arguments to the real program. `run-as-unit` makes a service of
// one. The control plane's also run in the images that every guest holds, given the pieces, /etc/small-cluster.conf and
// the credentials as mounts. `locate NAME` prints where a real program is, such as kubectl.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";

/** A folder as `files` for `deriveImage` or `startGuest`. Whatever starts with `#!` is executable. */
export function filesIn(folder, destination) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    names.sort().map((name) => {
      const content = readFileSync(join(folder, name), "utf8");
      return [posix.join(destination, name), { content, mode: content.startsWith("#!") ? 0o755 : 0o644 }];
    }),
  );
}

export const packages = ["openssl"];
export const files = filesIn(join(import.meta.dirname, "pieces"), "/usr/lib/small-cluster");
export const script = "mkdir -p /opt/cni/bin /etc/cni/net.d";
export const smallCluster = { packages, files, script };
