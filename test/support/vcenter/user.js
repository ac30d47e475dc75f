import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { makeLab } from "../lab.js";
import { expectExit } from "../local-lab.js";
import { PASSWORD } from "./simulator.js";

/** A home and a lab file on that vCenter, for the running test. `verb` asserts the exit code, and returns the JSON. */
export async function userOf(vcenter, changes = {}) {
  const lab = await makeLab();
  onTestFinished(lab.remove);
  lab.env.VSPHERE_PASSWORD = PASSWORD;
  const settings = (more) =>
    vcenter.args({
      ...changes,
      ...more,
      target: { ...changes.target, ...more?.target, password: { env: "VSPHERE_PASSWORD" } },
    });
  const edit = (more) => lab.write(settings(more));
  edit();
  const verb = async (exitCode, ...args) => expectExit(await lab.labwright([...args, "--json"]), exitCode).json;
  /** Returns the question and the warnings. `meanwhile` is an edit that is saved while the question is open. */
  async function machinesUp({ meanwhile, cwd = lab.folder } = {}) {
    const args = [
      join(import.meta.dirname, "machines-up.js"),
      ...(meanwhile ? [JSON.stringify(settings(meanwhile))] : []),
    ];
    return expectExit(await execa(process.execPath, args, { cwd, env: lab.env, reject: false, all: true })).stdout;
  }
  return Object.assign(lab, { settings, edit, verb, machinesUp });
}
