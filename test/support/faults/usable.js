// Whether the lab is broken, found without the gates: its services stay up, and an ordinary application works on it.
import { setTimeout as sleep } from "node:timers/promises";

const RUNNING = `docker ps --filter status=running --format '{{.Names}}' | sort; systemctl is-active containerd docker`;
const STARTS = "docker ps -q | xargs docker inspect --format '{{.State.StartedAt}}'";
// Each pod is ready once it has reached every pod through their Service, by its name.
const CHECK = `rm -f /tmp/seen; for try in $(seq 25); do wget -qO- -T 1 http://web:8080/pod >>/tmp/seen || exit; done
  [ $(sort -u /tmp/seen | wc -l) = $COUNT ]`;

export const servicesOf = (lab) => Promise.all(lab.nodes.map((node) => lab.sh(node, RUNNING).catch(() => "")));

/** Undefined if it works within that time, else the last problem. `services` is from `servicesOf` on the healthy lab. */
export async function problemOf(lab, services, seconds) {
  const name = `app-${Date.now()}`;
  const until = Date.now() + seconds * 1000;
  let problem;
  do {
    problem = await tryOnce(lab, services, name).catch((error) => error.message.slice(0, 200));
  } while (problem && Date.now() < until && (await sleep(700, true)));
  await lab.api.delete(`/apis/apps/v1/namespaces/${name}/daemonsets/web`).catch(() => {});
  await lab.api.delete(`/apis/networking.k8s.io/v1/namespaces/${name}/ingresses/web`).catch(() => {});
  await lab.api.delete(`/api/v1/namespaces/${name}`).catch(() => {});
  return problem;
}

async function tryOnce(lab, services, name) {
  const { api, nodes, plan } = lab;
  const starts = () => Promise.all(nodes.map((node) => lab.sh(node, STARTS)));
  if (`${await servicesOf(lab)}` !== `${services}`) return "a service is down";
  const started = await starts();
  const [labels, ports] = [{ app: "web" }, [{ port: 8080 }]];
  const container = {
    name: "web",
    image: plan.gates.image,
    command: ["sh", "-c", "echo $NS >/tmp/index.html; hostname >/tmp/pod; exec httpd -f -p 8080 -h /tmp"],
    env: [
      { name: "NS", value: name },
      { name: "COUNT", value: `${nodes.length}` },
    ],
    readinessProbe: { exec: { command: ["sh", "-c", CHECK] }, periodSeconds: 1, timeoutSeconds: 8 },
  };
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers: [container] } };
  const backend = { service: { name: "web", port: { number: 8080 } } };
  const create = (group, resource, own, spec) =>
    api.create(`${group}/namespaces/${name}/${resource}`, { metadata: { name: own }, spec });
  await api.create("/api/v1/namespaces", { metadata: { name } });
  await create("/api/v1", "services", "web", { selector: labels, ports, publishNotReadyAddresses: true });
  await create("/apis/apps/v1", "daemonsets", "web", { selector: { matchLabels: labels }, template });
  await create("/apis/networking.k8s.io/v1", "ingresses", "web", {
    rules: [{ host: `${name}.test`, http: { paths: [{ path: "/", pathType: "Prefix", backend }] } }],
  });
  const { items: pods } = await lab.get(`/api/v1/namespaces/${name}/pods`);
  if (pods.filter(({ status }) => status.podIP).length < nodes.length) return "a pod does not start";
  if (!pods.every(({ status }) => status.containerStatuses[0].ready)) return "pods do not reach each other by name";

  const fetches = nodes.map((node, index) => {
    const { address } = plan.nodes[(index + 1) % nodes.length];
    return lab.sh(node, 'curl -sf -m 2 -H "Host: $1.test" "http://$2/" | grep -qx "$1"', [name, address]);
  });
  if ((await Promise.allSettled(fetches)).some(({ status }) => status === "rejected")) return "ingress does not answer";
  return `${await starts()}` === `${started}` ? undefined : "a service keeps restarting";
}
