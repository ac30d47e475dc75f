import { expect, test } from "vitest";
import { planFromArgs, planFromFile } from "../../../engine/lab/load.js";
import { formatAdminRequest } from "../../../engine/report/admin-request.js";

const preset = () => planFromFile("stacks/labs/vsphere-ubuntu.yaml");

test("gives each machine, the totals, the open ports and the privileges, and not the password's source", () => {
  const text = formatAdminRequest(preset());
  expect(text).toMatch(/course-2 +2 +4 GiB +40 GiB +192\.0\.2\.12 +course-2\.\S+\n/);
  expect(text).toMatch(/Total +6 +12 GiB +120 GiB\n/);
  expect(text).toMatch(/From workstations .*22\/tcp.*6443\/tcp/);
  expect(text).toMatch(/Network "VM Network" +Network\.Assign/);
  expect(text).not.toContain("VSPHERE_PASSWORD");
});

test("asks for DHCP reservations by MAC address", () => {
  const plan = preset();
  const nodes = [{ ...plan.nodes[0], mac: "00:50:56:00:00:2a" }];
  const text = formatAdminRequest({ ...plan, nodes, network: { ...plan.network, dhcp: true } });
  expect(text).toMatch(/192\.0\.2\.11 .* 00:50:56:00:00:2a\n[^]*DHCP reservation/);
});

test("is refused for another target", () => {
  expect(() => formatAdminRequest(planFromArgs({ name: "demo" }, "."))).toThrow(
    expect.objectContaining({ exitCode: 2 }),
  );
});
