// The side to beat: `rke up` on nodes that are already prepared.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { omit } from "es-toolkit";
import { execa } from "execa";
import { applyBaseline } from "../../dist/engine/baseline/index.js";
import { openTarget } from "../../dist/engine/catalogue.js";
import { gateError } from "../../dist/engine/gates/run.js";
import { clusterSettings, renderClusterFile } from "../../dist/engine/distros/rke/cluster-file.js";
import { kubeconfigOf } from "../../dist/engine/distros/rke/kubeconfig.js";
import { deriveKeyPair, newSeed } from "../../dist/engine/host/keys.js";
import { checkLab } from "../../dist/engine/gates/check-lab.js";
import { planFromFile } from "../../dist/engine/lab/load.js";
import { ensureProgram } from "../../dist/engine/workstation/programs.js";
import { testContext } from "../support/context.js";
import { makeLab } from "../support/lab.js";
import { readJson, secondsOf } from "./measure.js";

/** Unless it `isTuned`, the file is ours without what only saves time, as a user would write it. */
export async function plainRke({ isTuned }) {
  const context = testContext();
  const lab = await makeLab({ name: "plain", services: false, tools: false });
  process.env.LABWRIGHT_HOME = lab.home;
  const plan = planFromFile(lab.file);
  const target = await openTarget(plan.target, { labId: `bench${process.pid}`, lab: plan.name, owner: "bench" });
  try {
    const { site, machines, key } = await prepareNodes(plan, target, context);
    const ssh_key_path = join(lab.folder, "key");
    writeFileSync(ssh_key_path, key.privateKey, { mode: 0o600 });
    const nodes = Object.fromEntries(plan.nodes.map(({ name }) => [name, { user: plan.user, port: 22, ssh_key_path }]));
    const bastion_host = { address: site.bastion.host, port: site.bastion.port, user: site.bastion.user, ssh_key_path };
    const tuned = clusterSettings(plan);
    const settings = isTuned ? tuned : { ...tuned, services: omit(tuned.services, ["etcd"]) };
    writeFileSync(join(lab.folder, "cluster.yml"), renderClusterFile(settings, { nodes, bastion_host }));

    const rke = await ensureProgram("rke", context);
    const rkeUp = () => execa(rke, ["up"], { cwd: lab.folder, env: { NO_PROXY: "*" } });
    const fresh = await secondsOf(async () => {
      await rkeUp();
      const fleet = { plan, machines, endpoints: site.endpoints };
      const kubeconfig = kubeconfigOf(readJson(join(lab.folder, "cluster.rkestate")), fleet);
      const failure = gateError(await checkLab({ ...fleet, kubeconfig }, plan.gates.timeoutSeconds, context));
      if (failure) throw failure;
    });
    return { fresh, repeated: await secondsOf(rkeUp) };
  } finally {
    await target.sweep(context);
    await target.close();
    lab.remove();
  }
}

async function prepareNodes(plan, target, context) {
  const seed = newSeed();
  const keys = { loginKey: deriveKeyPair(seed, "login"), hostKey: deriveKeyPair(seed, "host") };
  const site = await target.ensureSite({ plan, ...keys }, context);
  const create = (node) => target.ensureMachine({ node, os: plan.os, network: plan.network, site, ...keys }, context);
  const booted = await Promise.all(plan.nodes.map(create));
  const machines = await applyBaseline({ plan, machines: booted, userKey: keys.loginKey }, context);
  return { site, machines, key: keys.loginKey };
}
