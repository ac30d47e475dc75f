import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { planFromFile } from "../../../engine/lab/load.js";
import { packagePath } from "../../../engine/workstation/paths.js";
import { listPresets } from "../../../scripts/init/presets.js";
import { writeLab } from "../../../scripts/init/write-lab.js";
import { labFile, refusal, scratchFolder } from "./labs.js";

describe("init", () => {
  test("has the presets that the docs name", () => {
    const names = [
      "desktop",
      "existing",
      "local",
      "okd-3.11",
      "okd-compact",
      "rke2-rancher",
      "vsphere-centos",
      "vsphere-ubuntu",
    ];
    expect(listPresets().map(({ name }) => name)).toEqual(names);
  });

  test.each(listPresets().map(({ name }) => name))("writes a valid %s lab, as YAML and as JSON", (preset) => {
    const folder = scratchFolder();
    const [yaml, json] = ["lab.yaml", "lab.json"].map((name) => join(folder, name));
    for (const file of [yaml, json]) writeLab({ file, preset, name: "007" });
    const kind = /^(okd|rke2)-/.test(preset) ? "vsphere" : preset.split("-")[0];
    expect(planFromFile(yaml)).toMatchObject({ name: "007", target: { kind } });
    // That one depends on whether this machine has VMware.
    expect(planFromFile(yaml).warnings.filter((text) => !text.startsWith("VMware's NAT network"))).toEqual([]);
    expect(planFromFile(json)).toEqual(planFromFile(yaml));
    const schema = /\$schema=(.*)/.exec(readFileSync(yaml, "utf8"))[1];
    expect(resolve(folder, decodeURI(schema))).toBe(packagePath("lab.schema.json"));
  });

  test("writes nothing for a wrong preset or name, or over a file unasked", () => {
    const folder = scratchFolder();
    const file = join(folder, "lab.yaml");
    writeFileSync(join(folder, "package.json"), "mine");
    expect(refusal(() => writeLab({ file, preset: "locl" })).fix).toMatch(/Did you mean "local"/);
    expect(refusal(() => writeLab({ file, name: "My Lab" })).problems).toMatchObject([{ path: "name" }]);
    expect(refusal(() => writeLab({ file, pulumi: true, force: true })).message).toMatch(/package\.json: .*JSON/);
    expect(readdirSync(folder)).toEqual(["package.json"]);
    writeFileSync(file, "mine");
    expect(refusal(() => writeLab({ file })).message).toMatch(/lab\.yaml already exists/);
    writeLab({ file, force: true });
    expect(readFileSync(file, "utf8")).not.toBe("mine");
  });

  test("--pulumi writes a project and the preset's stack", () => {
    const folder = join(scratchFolder(), "new");
    writeLab({ file: join(folder, "class.yaml"), preset: "vsphere-ubuntu", pulumi: true });
    const read = (name) => parse(readFileSync(join(folder, name), "utf8"));
    expect(read("Pulumi.yaml")).toMatchObject({
      runtime: { name: "nodejs", options: { typescript: false } },
      plugins: { providers: [{ name: "labwright", path: "./node_modules/labwright/bin" }] },
      config: { "labwright:file": { value: "class.yaml" } },
    });
    expect(existsSync(join(folder, read("Pulumi.yaml").main))).toBe(true);
    expect(read("Pulumi.course.yaml")).toEqual({ config: { "labwright:file": "class.yaml" } });
    expect(read("package.json").dependencies).toEqual({
      "@pulumi/pulumi": expect.stringMatching(/^\d+\.\d+\.\d+$/),
      labwright: `file:${packagePath().replaceAll(sep, "/")}`,
    });
  });

  test("--pulumi alone keeps the lab that is there", () => {
    const file = labFile("name: mine\n");
    expect(writeLab({ file, pulumi: true }).files).toHaveLength(3);
    expect(readFileSync(file, "utf8")).toBe("name: mine\n");
  });
});

describe("the command", () => {
  /** Also checks, from Node's own trace, that the run loaded neither Pulumi, SSH nor Docker. */
  async function labwright(text, ...args) {
    const cwd = resolve(labFile(text), "..");
    const env = { NODE_DEBUG: "esm,module" };
    const result = await execa(process.execPath, [packagePath("bin/labwright"), ...args], { cwd, env, reject: false });
    const packages = new Set(result.stderr.match(/(?<=node_modules[/\\]+)[@\w.-]+/g));
    expect(packages).toContain("commander");
    expect(["@pulumi", "ssh2", "dockerode"].filter((name) => packages.has(name))).toEqual([]);
    return result;
  }

  test("plan prints tables, and warnings apart from them", async () => {
    const { stdout, stderr, exitCode } = await labwright("name: a\nnodes: 2", "plan");
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(
      /Kubernetes +1\.30\.3.*a-2 +172\.28\.0\.12 +etcd,controlplane,worker.*2380\/tcp +etcd +etcd/s,
    );
    expect(stderr).toContain("etcd has 2 members");
  });

  test("plan --json is the plan, and --request adds the page for vCenter's administrator", async () => {
    const file = packagePath("stacks/labs/vsphere-ubuntu.yaml");
    const { stdout } = await labwright("", "plan", "--json", "--request", "-f", file);
    expect(JSON.parse(stdout)).toEqual({
      ok: true,
      ...planFromFile(file),
      request: expect.stringContaining("192.0.2.13"),
    });
  });

  test("validate exits 2 with the mistakes as JSON", async () => {
    const { stdout, exitCode } = await labwright("name: a\nnods: 3", "validate", "--json");
    expect(exitCode).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, error: { problems: [{ file: "lab.yaml", line: 2 }] } });
  });

  test("init keeps a lab file, and --help lists the verbs", async () => {
    const [init, help] = await Promise.all([labwright("name: a", "init", "--json"), labwright("", "--help")]);
    expect(JSON.parse(init.stdout).error.code).toBe("init.exists");
    expect(help.stdout).toMatch(
      /Start here:\n {2}init .* up .* kubectl .* doctor .* destroy .*Write a lab file:\n {2}validate /s,
    );
  });
});
