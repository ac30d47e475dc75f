// What the exercises do on clusters that the rig cannot run. test/matrix/exercises.test.js makes each fault for real.
import { expect, test } from "vitest";
import { loadDistro } from "../../../engine/catalogue.js";
import { named } from "../../../engine/doctor/exercises/index.js";
import { planOf, VSPHERE } from "../spec/labs.js";

const planWith = (kind, settings) => planOf({ ...VSPHERE, cluster: { kind, settings } });

test("the overlay's device is not taken down under Calico, whose VXLAN has no flannel.1", () => {
  const lacks = (kind, settings) => named("overlay-down").lacks(planWith(kind, settings));
  expect(lacks("rke2", { cni: "canal" })).toBeUndefined();
  expect(lacks("rke2", { cni: "calico" })).toBe("the VXLAN of Canal or Flannel");
  expect(lacks("rke", { network: { plugin: "calico" } })).toBe("the VXLAN of Canal or Flannel");
});

test("cri-dockerd is restarted with kubelet, so that it forgets the CNI settings that were taken away", async () => {
  const scriptsOf = async (plan) => {
    const scripts = [];
    const host = { run: async (command) => (scripts.push(command[2]), { exitCode: 0, stdout: "", stderr: "" }) };
    const fleet = { plan, hosts: { get: () => host } };
    await named("cni-settings-missing").inject({ fleet, distro: await loadDistro("rke"), node: plan.nodes[0] });
    return scripts.join("\n");
  };
  expect(await scriptsOf(planWith("rke", {}))).toMatch(
    /mv \/etc\/cni[^]*docker stop .*kubelet[^]*docker start .*kubelet/,
  );
  expect(await scriptsOf(planWith("rke", { enable_cri_dockerd: false }))).not.toContain("kubelet");
});
