import { uniq, uniqBy } from "es-toolkit";
import { join, quote } from "shlex";
import type { Context } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Step } from "../../contracts/step.js";
import { declaredStep, unitScript, type Condition } from "../declared-step.js";
import { writeScript } from "../files.js";
import { ask, execute } from "../shell.js";
import type { Subject } from "../subject.js";
import { planFirewalld, type FirewalldState, type Ledger } from "./firewalld-changes.js";
import { devicesWith, parseZones, richRule } from "./firewalld-zones.js";
import { describeRule, rulesFor } from "./rules.js";

const LEDGER = "/etc/labwright/firewalld.json";

export function firewalldStep(subject: Subject): Step {
  const rules = { ...rulesFor(subject.plan, subject.node, subject.sshd.port), prune: subject.prune };
  const purpose = "turn on firewalld";
  const service = declaredStep({
    id: "firewall",
    purpose,
    conditions: [
      {
        test: "systemctl is-enabled --quiet firewalld",
        drift: "firewalld does not start at boot",
        repair: "systemctl unmask firewalld; systemctl enable firewalld",
      },
      {
        test: "systemctl is-active --quiet firewalld",
        drift: "firewalld is off",
        repair: startScript(subject.sshd.port),
      },
      ...(rules.pods ? pastDockersPolicy(rules.pods) : []),
    ],
  });
  return {
    id: "firewall",
    async inspect(host, context) {
      const [drift, state] = await Promise.all([service.inspect(host, context), readState(host, subject, context)]);
      if (state.runtime.length === 0) return drift.length > 0 ? drift : ["firewalld does not answer"];
      return [...drift, ...planFirewalld(rules, state).changes.flatMap((change) => change.drift)];
    },
    async apply(host, context) {
      await service.apply(host, context);
      const state = await readState(host, subject, context);
      const { ledger, changes } = planFirewalld(rules, state);
      const calls = changes.map(({ args }) => `firewall-cmd ${join(args)}`);
      // Old and new are both on record while the calls run, so that a killed run forgets nothing that it added.
      const text = [record(merged(state.ledger, ledger)), ...calls, record(ledger)].join("\n");
      await execute(host, { purpose, text }, context);
    },
  };
}

/**
 * A Docker that found forwarding off makes iptables drop forwarded packets, and does so again whenever firewalld reloads.
 * These rules need not outlive a reboot, after which Docker finds forwarding on.
 */
function pastDockersPolicy(pods: string): Condition[] {
  return Object.entries({ from: "-s", to: "-d" }).map(([direction, flag]) => {
    const rule = `FORWARD ${flag} ${quote(pods)} -j ACCEPT`;
    return {
      test: `! iptables -w -S FORWARD | grep -qx -- '-P FORWARD DROP' || iptables -w -C ${rule}`,
      drift: `iptables drops traffic ${direction} pods`,
      repair: `iptables -w -A ${rule}`,
    };
  });
}

/** SSH is opened first, in every zone that a device may land in. */
function startScript(sshPort: number): string {
  const ssh = quote(richRule({ protocol: "tcp", ports: String(sshPort) }));
  const zones = [
    "firewall-offline-cmd --get-default-zone",
    String.raw`grep -ls '<interface' /etc/firewalld/zones/*.xml | sed 's|.*/||; s|\.xml$||'`,
    String.raw`grep -hsi '^zone=' /etc/NetworkManager/system-connections/* /etc/sysconfig/network-scripts/ifcfg-* | cut -d= -f2 | tr -d '"'`,
  ];
  return [
    `for zone in $({ ${zones.join("; ")}; } | sort -u); do`,
    `  firewall-offline-cmd --zone="$zone" --add-rich-rule=${ssh}`,
    "done",
    unitScript("restart", "firewalld"),
    // The unit can count as started before the daemon has loaded its rules.
    "for try in $(seq 60); do if firewall-cmd --state >/dev/null 2>&1; then break; fi; sleep 0.5; done",
  ].join("\n");
}

async function readState(host: Host, { node, sshd }: Subject, context: Context): Promise<FirewalldState> {
  // Each firewall-cmd starts Python, so they run side by side. Asking a stopped daemon could start it through D-Bus.
  const list = (flags: string): Promise<string> => {
    const text = `if systemctl is-active --quiet firewalld; then firewall-cmd ${flags} --list-all-zones; fi`;
    return execute(host, { purpose: "read firewalld's zones", text }, context);
  };
  const questions = [
    "sed -n 's/^DefaultZone=//p' /etc/firewalld/firewalld.conf",
    "ip -o address",
    "ip route show default",
    `cat ${LEDGER}`,
  ] as const;
  const [runtime, permanent, [defaultZone, addresses, routes, ledger]] = await Promise.all([
    list(""),
    list("--permanent"),
    ask(host, questions, context),
  ]);
  // Behind address translation, a node may hold none of the addresses that it is known by.
  const own = devicesWith([node.address, node.internalAddress, sshd.address], addresses).filter(
    (name) => name !== "lo",
  );
  return {
    devices: own.length > 0 ? own : [...routes.matchAll(/ dev (\S+)/g)].map(([, device = ""]) => device),
    defaultZone: defaultZone.trim() || "public",
    runtime: parseZones(runtime),
    permanent: parseZones(permanent),
    ledger: parseLedger(ledger),
  };
}

/** Without a readable ledger, every rule counts as the user's and stays. */
function parseLedger(text: string): Ledger {
  const empty: Ledger = { zones: [], inbound: [], pods: [] };
  try {
    return { ...empty, ...(JSON.parse(text) as Partial<Ledger>) };
  } catch {
    return empty;
  }
}

function merged(old: Ledger, next: Ledger): Ledger {
  return {
    zones: uniq([...old.zones, ...next.zones]),
    inbound: uniqBy([...old.inbound, ...next.inbound], describeRule),
    pods: uniq([...old.pods, ...next.pods]),
  };
}

function record(ledger: Ledger): string {
  return writeScript({ file: { path: LEDGER }, text: `${JSON.stringify(ledger)}\n` });
}
