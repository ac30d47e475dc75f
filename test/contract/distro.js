// What holds for every distro. A cluster takes minutes to make, so each distro's own suite calls this on its lab.
import { beforeAll, describe, expect, test, vi } from "vitest";
import { TYPES } from "../../dist/components/resource-types.js";
import { unwrapSecrets } from "../../dist/components/secret-values.js";
import { loadDistro } from "../../dist/engine/catalogue.js";
import { askEtcd } from "../../dist/engine/kubernetes/etcd.js";
import { apiPortOf, clusterNodes, nodesIn } from "../../dist/engine/contracts/plan.js";
import { runScript } from "../../dist/engine/host/commands.js";
import { checkLab } from "../../dist/engine/gates/check-lab.js";
import { diagnose } from "../../dist/engine/doctor/diagnose.js";
import { withFleet } from "../../dist/engine/lab/fleet.js";
import { testContext } from "../support/context.js";
import { expectExit } from "../support/local-lab.js";

/** `getLab` returns one from `makeLab` on which `pulumi up` has succeeded. It is left as it is. */
export function distroContract(kind, getLab) {
  describe(`the distro contract, on ${kind}`, () => {
    let distro, installed;
    const onFleet = (work) => withFleet(installed, work);
    const onEachNode = (work) =>
      onFleet((fleet) => Promise.all(clusterNodes(fleet.plan).map((node) => work(fleet.hosts.get(node.name), node))));
    const inspect = (fleet) => distro.install.inspect({ ...fleet, state: installed.state }, testContext());
    const listServices = () => onEachNode((host) => runScript(host, distro.connect.layout.listServices));

    beforeAll(async () => {
      const { stdout } = expectExit(await getLab().pulumi(["stack", "export", "--show-secrets"]));
      const { outputs } = unwrapSecrets(JSON.parse(stdout)).deployment.resources.find(
        ({ type }) => type === TYPES.installation,
      );
      installed = { ...outputs, machines: outputs.pinned ?? outputs.machines };
      distro = await loadDistro(kind);
      for (const variable of Object.entries({ LABWRIGHT_HOME: getLab().home, ...getLab().secrets }))
        vi.stubEnv(...variable);
      return () => vi.unstubAllEnvs();
    });

    test("its gates pass with its kubeconfig, and cover every area", async () => {
      const results = await checkLab(installed, 60, testContext());
      expect(results.filter(({ status }) => !["pass", "skipped"].includes(status))).toEqual([]);
      const areas = new Set(results.filter(({ status }) => status === "pass").map(({ id }) => id.split(".")[0]));
      const ofServices = ["storage", "metrics"].filter((name) => installed.plan.services?.[name]);
      expect([...areas].sort()).toEqual(
        ["api", "dns", "etcd", "ingress", "network", "nodes", "workload", ...ofServices].sort(),
      );
    });

    test("every machine's host key is pinned", () => {
      expect(installed.machines.map(({ login }) => login.hostKey)).toEqual(
        installed.plan.nodes.map(() => expect.stringMatching(/^\S+ AAAA/)),
      );
    });

    test("its port table has the API's port and etcd's, and it names its images", async () => {
      const ports = installed.plan.ports.map(({ port }) => port);
      expect(ports).toEqual(expect.arrayContaining([apiPortOf(installed.plan), 2379, 2380, 10250, 443]));
      expect(await distro.install.images(installed.plan, testContext())).toContainEqual(
        expect.stringMatching(/\/.+:.+/),
      );
    });

    test("each node runs the services that its layout names, and each has a log", async () => {
      await onEachNode(async (host, node) => {
        const listed = await runScript(host, distro.connect.layout.listServices);
        expect(distro.connect.layout.servicesOn(node).map(({ part }) => part)).toContain("kubelet");
        for (const { name } of distro.connect.layout.servicesOn(node)) {
          expect(listed).toMatch(new RegExp(`^${name} running \\d+ \\d+ \\S+$`, "m"));
          await runScript(host, `${distro.connect.layout.showLog(name)} >/dev/null 2>&1`);
        }
      });
    });

    test("each etcd member answers for itself, and can be saved", async () => {
      const members = nodesIn(installed.plan, "etcd");
      await onFleet(async ({ hosts }) => {
        for (const { name, internalAddress } of members) {
          const view = await askEtcd(hosts.get(name), internalAddress, distro.connect.etcd, testContext().signal);
          expect(view).toMatchObject({ health: { health: "true" }, alarms: [], members: { length: members.length } });
          expect(view.members.map(({ ID }) => ID)).toContain(view.leader);
        }
        const [{ name, internalAddress }] = members;
        const save = `{ ${distro.connect.layout.snapshotEtcd("/root/etcd.db", internalAddress)}; } >&2 && stat -c %s /root/etcd.db && rm /root/etcd.db`;
        expect(Number(await runScript(hosts.get(name), save))).toBeGreaterThan(100_000);
      });
    });

    test("it has no drift, and the doctor sees everything and finds nothing", async () => {
      expect(await onFleet(inspect)).toEqual([]);
      const { causes, checks } = await diagnose(installed, undefined, testContext());
      expect(causes).toEqual([]);
      expect(checks.filter(({ status }) => !["pass", "warn"].includes(status))).toEqual([]);
    });

    test("a second install runs no installer, restarts nothing, and returns the same kubeconfig", async () => {
      const before = await listServices();
      const request = { identity: installed.identity, previous: installed.state, preflight: vi.fn(), prove: vi.fn() };
      const again = await onFleet((fleet) => distro.install.run(fleet, request, testContext()));
      expect(again.kubeconfig === installed.kubeconfig).toBe(true);
      expect([request.preflight.mock.calls, request.prove.mock.calls]).toEqual([[], []]);
      expect(await listServices()).toEqual(before);
    });

    test("inspecting and removing need no living node", async () => {
      const closedPort = ({ name, login }) => ({ name, login: { ...login, host: "127.0.0.1", port: 1 } });
      await withFleet({ ...installed, machines: installed.machines.map(closedPort) }, async (fleet) => {
        expect(await inspect(fleet)).toEqual([]);
        await expect(distro.remove(fleet, testContext())).resolves.toBeUndefined();
      });
    });
  });
}
