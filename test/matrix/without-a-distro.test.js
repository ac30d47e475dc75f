import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../dist/engine/workstation/paths.js";

const { include } = JSON.parse(readFileSync(packagePath("tsconfig.json"), "utf8"));
const SOURCE = [...include, "package.json", "tsconfig.json"];

test.for(["okd", "okd3", "rke2"])(
  "without the folder of %s and its entry in the catalogue, the source compiles",
  async (kind) => {
    const copy = mkdtempSync(join(tmpdir(), "without-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const name of SOURCE) cpSync(packagePath(name), join(copy, name), { recursive: true });
    symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
    rmSync(join(copy, "engine", "distros", kind), { recursive: true });
    const catalogue = join(copy, "engine", "catalogue.ts");
    const entry = new RegExp(`^import \\{ ${kind} \\}.*\n| ${kind},`, "gm");
    writeFileSync(catalogue, readFileSync(catalogue, "utf8").replace(entry, ""));

    const { exitCode, stdout } = await execa("tsc", ["--noEmit"], { cwd: copy, preferLocal: true, reject: false });
    expect(exitCode, stdout).toBe(0);
  },
);
