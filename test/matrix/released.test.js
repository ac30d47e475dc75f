// What the first release has made, in the hands of this one. Each test follows the one before.
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { makeLab } from "../support/lab.js";
import { engineContents, expectExit, withGuests } from "../support/local-lab.js";
import { released } from "../support/released/release.js";

let lab, contents;
const old = async (...args) => expectExit(await released(lab, args));
const withJson = (args) => args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--json");
const verb = async (...args) => expectExit(await lab.labwright(withJson(args))).json;
const on = async (script, ...more) =>
  (await verb("exec", ...more, "1", "--", "sh", "-ec", script)).results[0].stdout.trim();
const bootsOf = (name) =>
  withGuests(name, (guests) =>
    Promise.all(Object.values(guests).map(async (guest) => (await guest.inspect()).State.StartedAt)),
  );

beforeAll(async () => {
  [lab, contents] = [await makeLab(), await engineContents()];
});
afterAll(async () => {
  for (const { name } of (await verb("list")).labs) await verb("destroy", "--name", name, "--yes");
  lab.remove();
});

describe("a lab, its checkpoint and its bundle", () => {
  // Every process of the node's Docker and Kubernetes, but those of the two pods whose manifests have changed.
  // The oldest of each name is the service itself: flannel's script forks every minute.
  const PROCESSES = `for name in dockerd containerd etcd kube-apiserver kube-controller kube-scheduler kubelet kube-proxy flanneld coredns
    do ps -o lstart=,pid=,comm= -p "$(pgrep -ox $name)"; done`;

  test("are made by the first release", async () => {
    lab.write({ name: "kept", nodes: 1 });
    await old("up");
    await old("kubectl", "--", "create", "configmap", "saved");
    await old("checkpoint", "save", "monday");
    await old("kubectl", "--", "create", "configmap", "later");
    await old("bundle", "-o", "kept.tar.gz");
  });

  test("are listed and checked, and no other folder destroys them", async () => {
    expect((await verb("list")).labs).toEqual([{ name: "kept", file: null, target: "local", state: "running" }]);
    await verb("check");
    expect((await verb("doctor", "--from", "kept.tar.gz")).causes).toEqual([]);
    const other = join(lab.folder, "other");
    mkdirSync(other);
    cpSync(lab.file, join(other, "lab.yaml"));
    expectExit(await lab.labwright(["destroy", "--yes"], { cwd: other }), 2);
  });

  test("`up` restarts nothing but the ingress controller and the welcome page", async () => {
    const [boots, processes] = [await bootsOf("kept"), await on(PROCESSES)];
    expect(processes).toMatch(/dockerd[^]*kube-apiserver[^]*coredns/);
    const { urls, checks } = await verb("up");
    expect(checks.filter(({ id }) => /storage|metrics|policy|balancer/.test(id))).toEqual([]);
    expect(await on("ls /root/.kube 2>/dev/null || true")).toBe("");
    expect([await bootsOf("kept"), await on(PROCESSES)]).toEqual([boots, processes]);
    await expect.poll(async () => (await fetch(`${urls.http}/nothing`)).status, { timeout: 60_000 }).toBe(404);
    await expect.poll(async () => (await fetch(urls.http)).text(), { timeout: 60_000 }).toContain("The lab kept is up");
    expect((await verb("list")).labs).toMatchObject([{ file: lab.file }]);
  });

  test("kube-router, which its images cannot run, is refused", async () => {
    lab.write({ name: "kept", nodes: 1, services: { networkPolicy: true } });
    const { json } = await lab.labwright(["up", "--json"]);
    lab.write({ name: "kept", nodes: 1 });
    expect(json.error).toMatchObject({ code: "services.no-image", fix: expect.stringContaining("recreate") });
    await verb("up");
  });

  test("`reset` goes back to that checkpoint, `up` forward again, and `destroy` leaves nothing", async () => {
    await verb("reset", "monday", "--yes");
    await verb("up");
    expect((await verb("kubectl", "--", "get", "configmaps", "-o", "name")).stdout).toBe(
      "configmap/kube-root-ca.crt\nconfigmap/saved\n",
    );
    await verb("destroy", "--yes");
    expect(await engineContents()).toEqual(contents);
  });
});

describe("a class", () => {
  test("is made by the first release", async () => {
    lab.write({ name: "room", nodes: 1, cluster: "none" });
    await old("class", "up", "--seats", "2", "--for", "1d");
    await old("class", "checkpoint", "save", "monday");
    await old("class", "exec", "1", "--", "touch", "/root/later");
    await old("class", "extend", "1s", "--from-now", "--only", "2");
  });

  test("is updated without a restart, and reset", async () => {
    const look = async () => [
      await bootsOf("room-01"),
      await on("systemctl show -p MainPID docker ssh", "--seat", "1"),
    ];
    const before = await look();
    await verb("class", "up", "--all", "--only", "1");
    expect(await look()).toEqual(before);
    await verb("class", "reset", "monday", "--only", "1", "--yes");
    expect(await on("ls /root", "--seat", "1")).not.toContain("later");
  });

  test("is reaped and destroyed", async () => {
    expect(await verb("reap", "--yes")).toMatchObject({ labs: [{ lab: "room-02", removed: true }], others: 1 });
    await verb("class", "destroy", "--yes");
    expect([await engineContents(), (await verb("list")).labs]).toEqual([contents, []]);
  });
});
