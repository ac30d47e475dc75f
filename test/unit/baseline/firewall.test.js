import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planFirewalld } from "../../../engine/baseline/firewall/firewalld-changes.js";
import { devicesWith, parseZones, richRule } from "../../../engine/baseline/firewall/firewalld-zones.js";
import { describeRule, rulesFor, withDepartedPeers } from "../../../engine/baseline/firewall/rules.js";
import * as ufw from "../../../engine/baseline/firewall/ufw-files.js";
import { planFromArgs } from "../../../engine/lab/load.js";

const lab = (nodes, plugin = "calico") =>
  planFromArgs(
    { name: "t", target: "existing", nodes, cluster: { kind: "rke", settings: { network: { plugin } } } },
    ".",
  );
const plan = lab([
  { name: "a", address: "192.0.2.11", internalAddress: "198.51.100.11", roles: ["etcd", "controlplane"] },
  { name: "b", address: "192.0.2.12", roles: ["worker"] },
  { name: "c", address: "192.0.2.13", roles: ["worker"] },
]);
const [control, worker, otherWorker] = plan.nodes.map((node) => rulesFor(plan, node, 22));

describe("the rules of a node", () => {
  test("follow its roles", () => {
    expect(worker).toEqual(otherWorker);
    expect(worker.inbound.map(describeRule).filter((rule) => /^(2379|6443|80)\//.test(rule))).toEqual([
      "80/tcp from anywhere",
    ]);
    expect(control.inbound.map(describeRule).filter((rule) => rule.startsWith("2380/"))).toEqual([
      "2380/tcp from 198.51.100.11",
      "2380/tcp from 192.0.2.11",
    ]);
  });

  test("open the port that sshd really has", () => {
    expect(rulesFor(plan, plan.nodes[0], 2222).inbound.map(describeRule)).toContain("2222/tcp from anywhere");
  });

  test("keep a departed peer only on a port that is still open to peers", () => {
    const etcd = (source) => ({ protocol: "tcp", ports: "2380", source });
    const old = [
      etcd("192.0.2.99"),
      { protocol: "udp", ports: "8472", source: "192.0.2.99" },
      { protocol: "tcp", ports: "80" },
    ];
    expect(withDepartedPeers([etcd("192.0.2.11")], old)).toEqual([etcd("192.0.2.11"), etcd("192.0.2.99")]);
  });
});

describe("ufw", () => {
  const usersFile = [
    "*filter",
    "### RULES ###",
    "",
    "### tuple ### limit tcp 22 0.0.0.0/0 any 0.0.0.0/0 in",
    "-A ufw-user-input -p tcp --dport 22 -j ufw-user-limit-accept",
    "",
    "### END RULES ###",
    "COMMIT",
    "",
  ].join("\n");
  const render = (present, rules, family = 4) => ufw.renderUserRules(present, ufw.userRules(rules, family, present));

  test("files", async () => {
    await expect(render(usersFile, control)).toMatchFileSnapshot("golden/user.rules");
    await expect(render("### RULES ###\n", control, 6)).toMatchFileSnapshot("golden/user6.rules");
    const before = "*nat\nCOMMIT\n*filter\n-A ufw-before-input -i lo -j ACCEPT\nCOMMIT\n";
    await expect(ufw.renderBeforeRules(before, control)).toMatchFileSnapshot("golden/before.rules");
  });

  test("any rules can be written, recognised, and taken out again without a trace", () => {
    const ports = fc.integer({ min: 1, max: 65534 }).chain((port) => fc.constantFrom(`${port}`, `${port}-${port + 1}`));
    const rule = fc.record({
      protocol: fc.constantFrom("tcp", "udp"),
      ports,
      source: fc.option(fc.ipV4(), { nil: undefined }),
    });
    const property = fc.property(fc.array(rule), (inbound) => {
      const written = render(usersFile, { inbound });
      expect(ufw.holdsRules(written, ufw.userRules({ inbound }, 4, written))).toBe(true);
      expect(render(written, { inbound })).toBe(written);
      expect(render(written, { inbound: [] })).toBe(usersFile);
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ['POLICY="REJECT"\n', 'POLICY="REJECT"\n'],
    ['# POLICY=DROP\nPOLICY="ACCEPT"\n', "# POLICY=DROP\nPOLICY=DROP\n"],
    ["OTHER=1", "OTHER=1\nPOLICY=DROP\n"],
  ])("a setting in %j", (present, wanted) => {
    expect(ufw.withSetting(present, "POLICY", "DROP", "REJECT")).toBe(wanted);
  });
});

describe("firewalld", () => {
  const zone = (name, fields) => ({ name, target: "default", interfaces: [], sources: [], richRules: [], ...fields });
  const state = (zones, ledger = { zones: [], inbound: [], pods: [] }) => {
    const all = [...zones, zone("trusted", { target: "ACCEPT" })];
    return { devices: ["ens192"], defaultZone: "public", runtime: all, permanent: all, ledger };
  };

  test("calls on a new node", async () => {
    const calls = planFirewalld(control, state([zone("public")])).changes.map(({ args }) => args.join("\n  "));
    await expect(`${calls.join("\n")}\n`).toMatchFileSnapshot("golden/firewall-cmd.txt");
  });

  test("rules go to the card's zone, and to a zone that claims a peer", () => {
    const zones = [
      zone("public"),
      zone("dmz", { interfaces: ["ens192"] }),
      zone("internal", { sources: ["ipset:staff", "198.51.100.0/24"] }),
      zone("drop", { sources: ["203.0.113.7"] }),
    ];
    expect(planFirewalld(control, state(zones)).ledger.zones).toEqual(["dmz", "internal"]);
  });

  test("only a rule on our record is removed", () => {
    const [ours, theirs] = ["7000", "7001"].map((ports) => ({ protocol: "tcp", ports }));
    const zones = [zone("public", { richRules: [ours, theirs].map(richRule) })];
    const { changes } = planFirewalld({ inbound: [] }, state(zones, { zones: ["public"], inbound: [ours], pods: [] }));
    expect(changes.map(({ args }) => args.at(-1))).toEqual(Array(2).fill(`--remove-rich-rule=${richRule(ours)}`));
  });

  test("listings are read", () => {
    const listing = `block\n  target: %%REJECT%%\n  interfaces: \n  sources: \n  rich rules: \n\t\n\npublic (default, active)\n  target: default\n  interfaces: ens192 ens224\n  sources: 10.0.0.0/8\n  source-ports: \n  rich rules: \n\trule protocol value="4" accept\n`;
    expect(parseZones(listing)).toEqual([
      zone("block", { target: "%%REJECT%%" }),
      zone("public", {
        interfaces: ["ens192", "ens224"],
        sources: ["10.0.0.0/8"],
        richRules: ['rule protocol value="4" accept'],
      }),
    ]);
    const addresses = "2: ens192    inet 192.0.2.11/24 scope global\n3: ens224    inet 192.0.2.110/24 scope global\n";
    expect(devicesWith(["192.0.2.11"], addresses)).toEqual(["ens192"]);
  });
});
