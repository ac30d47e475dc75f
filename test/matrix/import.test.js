// The real `rke` and `ansible-inventory` say what a file means.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { readInventory } from "../../dist/engine/import/index.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { ansible } from "../support/import/ansible.js";
import { makeLab } from "../support/lab.js";
import { expectExit } from "../support/local-lab.js";
import { makeKeyFile } from "../support/ssh/workstation.js";

const SAMPLES = join(import.meta.dirname, "../support/import");

async function scratchLab() {
  const lab = await makeLab();
  onTestFinished(lab.remove);
  const rke = async (args, input) =>
    execa(await ensureProgram("rke", testContext()), args, { cwd: lab.folder, input: input ?? "" });
  const listing = async (file, env) => {
    const options = { cwd: lab.folder, env: { HOME: lab.home, ANSIBLE_INVENTORY_UNPARSED_FAILED: "1", ...env } };
    return JSON.parse((await execa(ansible.path("ansible-inventory"), ["--list", "-i", file], options)).stdout);
  };
  /** With rke's defaults filled in. An empty state keeps rke from dialling the nodes. */
  const meaningOf = async (name) => {
    writeFileSync(join(lab.folder, `${name}.rkestate`), "");
    await rke(["up", "--init", "--config", `${name}.yml`]);
    return JSON.parse(readFileSync(join(lab.folder, `${name}.rkestate`), "utf8")).desiredState.rkeConfig;
  };
  const thereAndBack = async (from, to) => {
    expect(expectExit(await lab.labwright(["import", from, "-o", "lab.yaml", "--json"])).json.complete).toBe(true);
    expectExit(await lab.labwright(["export", "-o", to]));
  };
  return { ...lab, rke, listing, meaningOf, thereAndBack };
}

const comparable = ({ clusterName, addonJobTimeout, sshKeyPath, bastionHost, nodes, ...rest }) => ({
  ...rest,
  // Labwright spells out the home folder and the order of roles.
  nodes: nodes.map((node) => ({
    ...node,
    role: node.role.toSorted(),
    sshKeyPath: node.sshKeyPath.replace(/.*\/\.ssh/, ""),
  })),
  bastion: [bastionHost.address, bastionHost.user, bastionHost.port],
});

test("a hand-written cluster file means the same to rke after import and export", async () => {
  const lab = await scratchLab();
  // rke reads the bastion's key at once.
  const { file } = makeKeyFile({ folder: lab.folder });
  writeFileSync(
    join(lab.folder, "own.yml"),
    readFileSync(join(SAMPLES, "cluster.yml"), "utf8").replace("~/.ssh/lab", file),
  );
  await lab.thereAndBack("own.yml", "back.yml");
  expect(comparable(await lab.meaningOf("back"))).toEqual(comparable(await lab.meaningOf("own")));
});

test("so does one from `rke config`, but for its version, which needs a subscription", async () => {
  const lab = await scratchLab();
  const answers = ["", "1", "10.7.0.11", "", "", "", "ubuntu", "y", "y", "y", "first", ...Array(20).fill("")];
  await lab.rke(["config", "--name", "own.yml"], answers.join("\n"));
  await lab.thereAndBack("own.yml", "back.yml");
  const [own, back] = [await lab.meaningOf("own"), await lab.meaningOf("back")].map(comparable);
  expect([own.kubernetesVersion, back.kubernetesVersion]).toEqual(["v1.32.13-rancher1-3", "v1.32.6-rancher1-1"]);
  const versionless = ({ kubernetesVersion, systemImages, ...rest }) =>
    JSON.parse(JSON.stringify(rest, (key, value) => (/image$|^dockerSocket$/i.test(key) ? undefined : value)));
  expect(versionless(back)).toEqual(versionless(own));
});

test("ansible-inventory reads an exported inventory's groups and logins", async () => {
  const lab = await scratchLab();
  await lab.thereAndBack(join(SAMPLES, "hosts.ini"), "back.yml");
  const { masters, nodes, _meta } = await lab.listing("back.yml");
  expect([masters.hosts, nodes.hosts.length]).toEqual([["master.school.test"], 4]);
  expect(_meta.hostvars["router.school.test"]).toMatchObject({
    ansible_host: "10.7.0.12",
    ansible_port: 2222,
    ansible_user: "centos",
    openshift_ip: "10.8.0.12",
    openshift_node_group_name: "node-config-infra",
  });
});

const GROUPS = ["OSEv3", "masters", "nodes", "etcd", "zone_a", "Zone_b"];
const HOSTS = [
  "a",
  "a:2222",
  "b.lab.test",
  "web[1:3]",
  "web2:22",
  "db[08:12:2]-[a:c]",
  "n[:2]",
  "10.7.0.[9:11]:2200",
  "r[y:B]",
];
const INI_VALUES = [
  ...["plain", "7", "007", "-1.50", "1e3", "0x1f", "True", "false", "None", "3.10", "1.2.3", "a=b", "1,2", "ü"],
  ...[
    "'a b'",
    '"it\'s"',
    "\"'7'\"",
    "\"{'region': 'infra', 'n': [1, None]}\"",
    "'[\"a\", true]'",
    '"a\\"b"',
    "a\\ b",
    "'#1'",
  ],
];
const GROUP_VALUES = [
  ...INI_VALUES,
  "[{'a': True, 'b': ('c',)},]",
  "two words",
  "'a\\nb\\d'",
  "'x' # a comment",
  "{{ other }}",
];
const YAML_VALUES = ["plain", "no", "007", 7, 1.5, true, false, null, ["a", { b: 1 }]];

function inventories(values, groupValues) {
  const variables = (from) =>
    fc.dictionary(fc.constantFrom("v", "w", "ansible_port"), fc.constantFrom(...from), { maxKeys: 2 });
  const group = (name, index) =>
    fc.record({
      name: fc.constant(name),
      hosts: fc.dictionary(fc.constantFrom(...HOSTS), variables(values), { maxKeys: 3 }),
      vars: variables(groupValues),
      children: fc.subarray(name === "all" ? [] : GROUPS.slice(index + 1)),
      beside: fc.option(variables(YAML_VALUES), { freq: 2 }),
    });
  return fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6], { minLength: 7 }).chain((order) => {
    const groups = [...GROUPS, "all"].map(group);
    return fc.tuple(...order.map((index) => groups[index]));
  });
}

const assignments = (variables) => Object.entries(variables).map(([name, value]) => `${name}=${value}`);
const asIni = (groups) =>
  groups
    .flatMap(({ name, hosts, vars, children }) => [
      ...[
        `[${name}:vars] # first`,
        ...assignments(vars),
        `[${name}:children]`,
        ...children,
        "; a comment",
        `[${name}]`,
      ],
      ...Object.entries(hosts).map(([host, own]) => [host, ...assignments(own), "# it's here"].join("  ")),
    ])
    .join("\n");
const asYaml = (groups) => {
  const entry = ({ name, hosts, vars, children }) => [
    name,
    { hosts, vars, children: Object.fromEntries(children.map((child) => [child, null])) },
  ];
  return stringify(Object.fromEntries(groups.map(entry)), { version: "1.1" });
};

test.for([
  ["hosts.ini", inventories(INI_VALUES, GROUP_VALUES), asIni],
  ["hosts.yml", inventories(YAML_VALUES, YAML_VALUES), asYaml],
])("hosts, groups and variables of a generated %s agree with ansible-inventory", async ([name, generated, render]) => {
  for (const groups of fc.sample(generated, { seed: 10, numRuns: 20 })) {
    const lab = await scratchLab();
    writeFileSync(join(lab.folder, name), render(groups));
    mkdirSync(join(lab.folder, "group_vars"));
    for (const { name, beside } of groups.filter(({ beside }) => beside))
      writeFileSync(join(lab.folder, "group_vars", `${name}.yml`), stringify(beside, { version: "1.1" }));

    const { _meta, ...listed } = await lab.listing(name);
    const membersOf = (group) => [
      ...(listed[group]?.hosts ?? []),
      ...(listed[group]?.children ?? []).flatMap(membersOf),
    ];
    const theirs = membersOf("all").map((host) => [
      host,
      [
        [...GROUPS, "all", "ungrouped"].filter((group) => membersOf(group).includes(host)).sort(),
        _meta.hostvars[host] ?? {},
      ],
    ]);
    const inventory = readInventory(join(lab.folder, name));
    const ours = [...inventory.hosts.values()].map((host) => [
      host.name,
      [
        inventory
          .groupsOf(host)
          .map(({ name }) => name)
          .sort(),
        Object.fromEntries([...inventory.variablesOf(host)].map(([name, { value }]) => [name, value])),
      ],
    ]);
    expect(Object.fromEntries(ours), render(groups)).toEqual(Object.fromEntries(theirs));
  }
});
