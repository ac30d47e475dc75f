import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { planFromFile } from "../../../engine/lab/load.js";
import { expectOnly, labFile, planOfText, problemsOfText, refusal, scratchFolder } from "./labs.js";

const METAL = `name: metal
target: {kind: existing, user: ubuntu}
os: ubuntu-22.04
docker: 20.10
cluster: {version: 1.30}
nodes:
  - {name: 007, address: 192.0.2.11, port: "2222"}
`;

describe("reading", () => {
  test("a number keeps its spelling where text is meant, and digits are a number where one is", () => {
    expect(planOfText(METAL)).toMatchObject({
      docker: "20.10.24",
      cluster: { version: "1.30.14" },
      nodes: [{ name: "007", ssh: { port: 2222 } }],
    });
  });

  test.each([
    ["a byte order mark", `\uFEFF${METAL}`],
    ["CRLF", METAL.replaceAll("\n", "\r\n")],
    ["CR", METAL.replaceAll("\n", "\r")],
    ["document markers", `---\n${METAL}...\n`],
    ["a version behind an alias", `x-docker: &docker 20.10\n${METAL.replace("20.10", "*docker")}`],
    [
      "JSON with tabs",
      `{\n\t"$schema": "lab.schema.json", "name": "metal", "target": {"kind": "existing", "user": "ubuntu"},
      \t"os": "ubuntu-22.04", "docker": 20.10, "cluster": {"version": 1.30},
      \t"nodes": [{"name": "007", "address": "192.0.2.11", "port": 2222}]\n}`,
    ],
  ])("%s changes nothing", (_, text) => {
    expect(planOfText(text)).toEqual(planOfText(METAL));
  });

  test("hundreds of nodes can merge one anchor", () => {
    const plan = planOfText(`name: a\nx-w: &w {roles: [worker]}\nnodes:\n- {}\n${"- {<<: *w}\n".repeat(200)}`);
    expect(plan.nodes.at(-1)).toMatchObject({ name: "a-201", roles: ["worker"] });
  });

  test("paths start at the file's folder or at home", () => {
    const file = labFile(`name: a
target: {kind: existing, keyFile: ~/key, passphrase: {file: pass}, bastion: {address: b.test, keyFile: ../b}}
nodes: [{address: 192.0.2.11, keyFile: keys/a}]
registry: {url: r.test, caFile: ca.pem}
proxy: {url: "http://p.test", user: u, password: {file: proxy}}
cluster:
  settings:
    addons_include: [app.yaml, "https://example.test/a.yaml"]
    private_registries: [{password: {file: pull}}]
    cloud_provider: {certFile: on/the/node}`);
    const beside = (path) => join(dirname(file), path);
    expect(planFromFile(file)).toMatchObject({
      target: {
        keyFile: join(homedir(), "key"),
        passphrase: { file: beside("pass") },
        bastion: { keyFile: beside("../b") },
      },
      nodes: [{ ssh: { keyFile: beside("keys/a") } }],
      registry: { caFile: beside("ca.pem") },
      proxy: { password: { file: beside("proxy") } },
      cluster: {
        settings: {
          addons_include: [beside("app.yaml"), "https://example.test/a.yaml"],
          private_registries: [{ password: { file: beside("pull") } }],
          cloud_provider: { certFile: "on/the/node" },
        },
      },
    });
  });
});

describe("a wrong file", () => {
  test("has all its mistakes listed at once, in order, each with its place, cause and fix", () => {
    const file = labFile(`name: Demo
netwrok: {}
docker: 29
nodes:
  - {name: a, size: {memory: 4096}}
  - {name: a, adress: 172.28.0.5}
nodes: [{name: b}, {name: b, roles: [wroker]}]
`);
    const { problems } = refusal(() => planFromFile(file));
    const problem = (line, column, path, cause, fix) => {
      return { file, line, column, path, message: expect.stringMatching(cause), fix: expect.stringMatching(fix) };
    };
    expect(problems).toEqual([
      problem(1, 7, "name", /"Demo"/, /lower-case/),
      problem(2, 1, "netwrok", /no key "netwrok"/, /Did you mean "network"/),
      problem(3, 9, "docker", /does not accept Docker 29/, /26\.1/),
      problem(7, 1, "", /"nodes" is a duplicate of the one on line 4/, /Keep one/),
      problem(7, 27, "nodes[1].name", /duplicate/, /own name/),
      problem(7, 38, "nodes[1].roles[0]", /"wroker"/, /Did you mean "worker"/),
    ]);
  });

  test("has a missing key shown at the map that lacks it", () => {
    const problems = problemsOfText("name: a\ntarget: existing\nnodes:\n  - address: 192.0.2.1\n  - name: b\n");
    expect(problems).toMatchObject([{ line: 5, column: 5, path: "nodes[1].address" }]);
  });

  test("has a mistake under an anchor shown there, once", () => {
    const problems = problemsOfText("name: a\nx-big: &big\n  size: {cpus: many}\nnodes:\n- <<: *big\n- <<: [*big]\n");
    expect(problems).toMatchObject([{ line: 3, column: 16, path: "nodes[0].size.cpus" }]);
  });

  test.each([
    ["", 1, /empty/],
    ["# nothing yet\n", 1, /empty/],
    ["- name: a\n", 1, /must be a map/],
    ["name: a\nnetwork:\n\tdhcp: true\n", 3, /tab/],
    ["name: a\nnodes: [{}\nos: debian-13\n", 3, /not valid YAML/],
    ["name: a\n---\nname: b\n", 2, /second YAML document/],
    ["name: a\nnodes:\u00A03\n", 2, /no-break space/],
    ['name: a\ntarget: {kind: existing, keyFile: "C:\\keys\\id"}\n', 2, /backslash/],
    ["name: a\nnodes: *missing\n", 2, /alias/],
    ["name: a\nsize: &self {etcd: *self}\n", 2, /alias/],
    ["name: a\nsize: {<<: 3}\n", 1, /aliases cannot be expanded/],
    ["name: a\nnodes:\n", 2, /empty/],
    ["name: a\nos: “rocky-9”\n", 2, /curly quote/],
    ["```yaml\nname: a\n```\n", 1, /fence/],
  ])("%j is refused at line %i", (text, line, cause) => {
    expect(problemsOfText(text)[0]).toMatchObject({ line, message: expect.stringMatching(cause) });
  });

  test("is refused if its aliases multiply", () => {
    const levels = [..."bcdefghij"].map(
      (name, index) => `x-${name}: &${name} [${`*${"abcdefghi"[index]},`.repeat(9)}]`,
    );
    expectOnly(problemsOfText(["name: a", "x-a: &a [1]", ...levels].join("\n")), "", /aliases/);
  });

  test("is named if it is missing, a folder, or not UTF-8", () => {
    const folder = scratchFolder();
    expect(refusal(() => planFromFile(join(folder, "lab.yaml"))).fix).toMatch(/labwright init/);
    expect(refusal(() => planFromFile(folder)).message).toContain(folder);
    expect(refusal(() => planFromFile(labFile(Buffer.from("name: a\n# é", "latin1")))).message).toMatch(
      /UTF-8.*line 2/,
    );
    expect(refusal(() => planOfText("#".repeat(10_000_001))).message).toMatch(/10 MB/);
  });

  test.each([
    ["UTF-16", Buffer.from("\uFEFFname: a\r\nnodes: 2", "utf16le")],
    ["UTF-16 with the high byte first", Buffer.from("\uFEFFname: a\nnodes: 2", "utf16le").swap16()],
    ["empty values", "name: a\nnodes: 2\nnetwork:\ndocker: ~\ncluster: {kind: rke, version: }\ngates:\n  skip:\n"],
    ["a number in quotes", 'name: a\nnodes: "2"'],
  ])("means the same with %s", (_, content) => {
    expect(planOfText(content)).toEqual(planOfText("name: a\nnodes: 2"));
  });
});

describe("a secret that is written out", () => {
  const key = '"-----BEGIN OPENSSH PRIVATE KEY-----\\nhunter2"';
  test.each([
    "registry: {url: r.test, user: u, password: hunter2}",
    "registry: {url: r.test, user: u, password: {value: hunter2}}",
    "registry: {url: r.test, user: u, password: {hunter2}}",
    "registry: {url: r.test, user: u, password: {env: hunter2!}}",
    "registry: {url: r.test, user: u, pasword: hunter2}",
    "registry: {url: r.test, user: u, password:hunter2}",
    "registry: {url: r.test, user: u, password: *hunter2}",
    "registry: {url: r.test, user: u, password: !hunter2 }",
    "registry:\n  password: |hunter2",
    "registry: u:hunter2@r.test",
    "proxy: http://u:hunter2@p.test:3128",
    "proxy: {url: 'http://u:hunter2@p.test'}",
    "mirrors: {os: 'https://u:hunter2@m.test'}",
    "gates: {timeout: 'https://u:hunter2@m.test'}",
    `registry: {url: r.test, caFile: ${key}}`,
    "cluster: {settings: {private_registries: [{password: hunter2}]}}",
    "cluster: {settings: {private_registries: [{password: {value: hunter2}}]}}",
    "cluster: {settings: {services: {etcd: {backup_config: {s3backupconfig: {secret_key: hunter2}}}}}}",
    "cluster: {settings: {cloud_provider: {azureCloudProvider: {aadClientSecret: hunter2}}}}",
    `cluster: {settings: {services: {etcd: {key: ${key}}}}}`,
  ])("is refused and not echoed: %s", (text) => {
    const fields = refusal(() => planOfText(`name: a\n${text}\n`));
    expect(fields.problems).toHaveLength(1);
    expect(JSON.stringify(fields)).not.toContain("hunter2");
  });
});
