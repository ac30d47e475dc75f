// General damage to a node. Each maker draws its target from what runs there, and knows nothing of the doctor.
// A fault has `names`, of which a right answer holds one, and `inject` and `undo`.
import { posix } from "node:path";

const KEPT = "/var/tmp/kept";
// The rig logs in through these, or they guard this machine's kernel.
const SPARED =
  /ssh|sudo|labwright|\/etc\/(passwd|shadow|group|gshadow|sub[ug]id|machine-id|hostname)|dbus|^systemd-|^user|conntrack|oom/;
const DOCKER = "curl -sf --unix-socket /run/docker.sock -H content-type:application/json";

const containersOn = (lab, node) => lab.lines(node, "docker ps --format '{{.Names}}' | sort");
const unitsOn = async (lab, node) =>
  (
    await lab.lines(node, "systemctl list-units --type=service --state=running --plain --no-legend | cut -d' ' -f1")
  ).filter((name) => !SPARED.test(name));

/** What the install has written, and the files of the packages whose programs run. */
const FILES = `{
  find /etc /opt /run/flannel -type f -size +0 -cnewer /etc/machine-id
  dpkg -L containerd docker.io runc | grep -E '^/usr/s?bin/' ; ls /etc/docker/daemon.json /etc/containerd/config.toml
} | xargs readlink -f | sort -u`;
// Damage that no program reads shows nothing, so whatever names the file, or a file that names it, is restarted.
const RESTART_READERS = `
pattern=$({ echo "$1"; grep -rlF -- "$1" /etc/kubernetes 2>/dev/null || true; })
for name in $(docker ps -a --format '{{.Names}}' --filter status=running --filter status=restarting); do
  if docker inspect --format '{{.Args}}' $name | grep -qF "$pattern"; then docker restart -t 0 $name >/dev/null || true; fi
done
for unit in "\${@:2}"; do
  case $1 in *"\${unit%.service}"*) systemctl reset-failed $unit; systemctl restart $unit || true ;; esac
done`;
const DAMAGES = {
  delete: 'rm "$1"',
  empty: 'rm "$1"; install -m "$(stat -c %a "$2")" /dev/null "$1"',
  corrupt:
    'rm "$1"; cp -p "$2" "$1"; printf "%s" "$3" | dd of="$1" bs=1 seek=$(($(stat -c %s "$1") > 99999 ? 0 : $(stat -c %s "$1") * $4 / 100)) conv=notrunc status=none',
};

export async function file(lab, { pick, below }) {
  const node = pick(lab.nodes);
  const all = (await lab.lines(node, FILES)).filter((path) => !SPARED.test(path));
  // By folder first, or the certificates would be nearly all.
  const folder = pick([...new Set(all.map(posix.dirname))]);
  const path = pick(all.filter((one) => posix.dirname(one) === folder));
  const [how, units, share] = [pick(Object.keys(DAMAGES)), await unitsOn(lab, node), below(90)];
  const restart = () => lab.sh(node, RESTART_READERS, [path, ...units]);
  return {
    title: `${how} ${path}`,
    node,
    names: [path],
    async inject() {
      await lab.sh(node, `cp -p "$1" "$2"; ${DAMAGES[how]}`, [path, KEPT, "x7%q\n{]z", `${share}`]);
      await restart();
    },
    async undo() {
      await lab.sh(
        node,
        'rm -f "$1"; mv "$2" "$1"; systemctl reset-failed; systemctl start docker.socket docker || true',
        [path, KEPT],
      );
      await restart();
    },
  };
}

export async function flag(lab, { pick }) {
  const node = pick(lab.nodes);
  const name = pick(await containersOn(lab, node));
  const [{ Config, HostConfig, Args }] = JSON.parse(await lab.sh(node, 'docker inspect "$1"', [name]));
  const old = pick(Args.filter((word) => /^--[\w-]+=./.test(word) && !SPARED.test(word)).sort());
  const [, key, value] = /^([^=]+)=(.*)$/.exec(old);
  const other = /\d/.test(value)
    ? value.replace(/\d+(?!.*\d)/, (last) => `${Number(last) + 1}`)
    : ({ true: "false", false: "true" }[value] ?? `${value}x`);
  const next = pick([[], [`${key}x=${value}`], [`${key}=${other}`], [`${key}=${other}`]]);
  const run = (edit) => {
    const body = {
      ...Config,
      Cmd: Config.Cmd?.flatMap(edit),
      Entrypoint: Config.Entrypoint?.flatMap(edit),
      HostConfig,
    };
    const script = `docker rm -f "$1"; ${DOCKER} -d @- "http://docker/containers/create?name=$1"; docker start "$1"`;
    return lab.sh(node, script, [name], JSON.stringify(body));
  };
  return {
    title: `give ${name} ${next[0] ?? "nothing"} for ${old.slice(0, 80)}`,
    node,
    names: [key],
    inject: () => run((word) => (word === old ? next : word)),
    undo: () => run((word) => word),
  };
}

export async function unit(lab, { pick }) {
  const node = pick(lab.nodes);
  const name = pick([...(await unitsOn(lab, node)), ...(await containersOn(lab, node))]);
  const isUnit = name.endsWith(".service");
  const stop = isUnit
    ? 'systemctl stop "${1%.service}.socket" 2>/dev/null || true; systemctl stop "$1"'
    : 'docker stop -t 1 "$1"';
  return {
    title: `stop ${name}`,
    node,
    names: [name.replace(".service", "")],
    inject: () => lab.sh(node, stop, [name]),
    undo: () => lab.sh(node, `${isUnit ? "systemctl" : "docker"} start "$1"`, [name]),
  };
}

export async function network(lab, { pick }) {
  const node = pick(lab.nodes);
  const fault = (title, names, inject, undo) => ({
    title,
    node,
    names,
    inject: () => lab.sh(node, inject),
    undo: () => lab.sh(node, undo),
  });
  const routes = (await lab.lines(node, "ip -4 route show"))
    .filter((line) => !/ dev eth0/.test(line))
    .map((line) => line.replace(" linkdown", "").trim());
  switch (pick(["device", "route", "rule"])) {
    case "device": {
      const name = pick(await lab.lines(node, "ls /sys/class/net | grep -vE '^(lo|eth0|veth|bonding)'"));
      const again = routes.filter((line) => line.includes(` dev ${name}`)).map((line) => `ip route replace ${line}`);
      const neighbours = `ip neighbour show dev ${name} nud permanent`;
      const restore = `while read -r to _ mac _; do ip neighbour replace $to lladdr $mac dev ${name}; done <${KEPT}`;
      return fault(
        `take ${name} down`,
        [name],
        `${neighbours} >${KEPT}; ip link set ${name} down`,
        [`ip link set ${name} up`, restore, ...again].join("; "),
      );
    }
    case "route": {
      const route = pick(routes);
      return fault(
        `delete the route ${route}`,
        [route.split(" ")[0]],
        `ip route delete ${route}`,
        `ip route replace ${route}`,
      );
    }
    default: {
      const saved = await lab.lines(
        node,
        `iptables-save | awk '/^\\*/ { table = substr($1, 2) } /^-A/ { print "-t", table, $0 }'`,
      );
      // Those of single pods and Services have new names in each run, and the others let the rig in.
      const rules = saved.filter(
        (line) =>
          !/-[A-Z\d]{16}|-[\da-f]{20}|dport 22 |ufw-(?!user-(input|forward) )| -A (INPUT|OUTPUT) -j ufw/.test(line),
      );
      const rule = pick(rules);
      const [, table, chain, rest] = /^(-t \S+) -A (\S+) (.*)/.exec(rule);
      const place = saved.filter((line) => line.startsWith(`${table} -A ${chain} `)).indexOf(rule) + 1;
      const port = /--dports? (\S+)/.exec(rest)?.[1];
      const names = [
        `-A ${chain} ${rest.replace(/ ?-m comment --comment ("[^"]*"|\S+)/, "").trim()}`,
        ...(port ? [`${port}/`] : []),
      ];
      const undo = `iptables -w ${table} -C ${chain} ${rest} 2>/dev/null || iptables -w ${table} -I ${chain} ${place} ${rest}`;
      return fault(`delete the rule ${rule}`, names, `iptables -w ${table} -D ${chain} ${rest}`, undo);
    }
  }
}
