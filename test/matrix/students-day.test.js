// A student's day on a real lab: what works, what does not, and none of it the lab's fault.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { kubectl, labwright, on, useSharedLab } from "../support/ill-lab.js";

useSharedLab();

const LINES = {
  "Deployment/account": /refused: .*serviceaccount "nobody" not found/,
  "Deployment/image": /image images.invalid\/ngnix:1 cannot be pulled/,
  "Ingress/port": /port 8080 of the Service typo, which has only 80/,
  "PersistentVolumeClaim/data": /no storage class fast/,
  "Pod/config": /ConfigMap settings, which does not exist/,
  "Pod/crash": /keeps crashing, with exit code 3/,
  "Pod/greedy": /cannot be scheduled: .*Insufficient cpu/,
  "Pod/liveness": /liveness probe fails \(port 81: connection refused\)/,
  "Pod/memory": /more memory than its limit of 32Mi/,
  "Pod/readiness": /readiness probe fails \(HTTP 404\)/,
  "Pod/secret": /Secret login, which does not exist/,
  "Service/target": /port 80, and its pods declare 8080/,
  "Service/typo": /selects no pod: none has app=imgae/,
};

test("each broken application gets its line, and those that work get none", async () => {
  await kubectl("apply", "-f", fileURLToPath(new URL("../support/homework/students-day.yaml", import.meta.url)));
  const expected = Object.entries(LINES).map(([object, line]) => {
    return { namespace: "broken", object, summary: expect.stringMatching(line), fix: expect.stringMatching(/\w/) };
  });
  await expect.poll(async () => (await labwright(0, "doctor")).workloads, { timeout: 90_000 }).toEqual(expected);
});

test("after a stop and a start, the doctor lists the day's changes, and names no cause", async () => {
  await kubectl("label", "node", "ill-1", "disk=ssd");
  await kubectl("taint", "node", "ill-2", "role=db:NoSchedule");
  await kubectl("cordon", "ill-3");
  await on("ill-1", "echo '192.0.2.7 git.shop.test' >>/etc/hosts; useradd ada; cp /bin/true /usr/local/bin/mine");
  await on(
    "ill-2",
    "docker run -d --name mine images.invalid/labwright/busybox:1 sleep 1d --password hunter2; ufw allow 9999/tcp",
  );
  await labwright(0, "stop");
  await labwright(0, "start");
  const diagnosis = await labwright(0, "doctor");
  expect(diagnosis.causes).toEqual([]);
  expect(diagnosis.changes).toEqual(
    expect.arrayContaining([
      { nodes: ["ill-1"], summary: expect.stringMatching(/^\/etc\/hosts has a new line \d+$/) },
      { nodes: ["ill-1"], summary: "the Node ill-1 now has metadata.labels.disk: ssd" },
      { nodes: [], summary: "the ClusterRole dns-reader is new" },
    ]),
  );
  expect(diagnosis.changes.filter(({ summary }) => /KUBE-|CNI-|veth|route|neighbour|device/.test(summary))).toEqual([]);
  expect(diagnosis.workloads.filter(({ namespace }) => namespace === "shop")).toEqual([]);
  expect(JSON.stringify(diagnosis)).not.toContain("hunter2");
});

test("beside a real fault, none of that work is the cause", async () => {
  await on("ill-1", "docker stop -t 1 kubelet");
  expect((await labwright(6, "doctor")).causes).toMatchObject([{ id: "kubelet.stopped", nodes: ["ill-1"] }]);
});
