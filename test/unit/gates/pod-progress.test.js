import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { podWatcher } from "../../../engine/gates/pod-progress.js";

const NOW = Date.parse("2026-01-01T12:00:00Z");
const IMAGE = "registry.test/ingress:1";
const PATH = "/api/v1/namespaces/ingress-nginx/pods/nginx-ingress-controller-x";
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();

// The kubelet's words, with containerd and with cri-dockerd.
const pulling = (seconds) => ["Pulling", `Pulling image "${IMAGE}"`, seconds];
const failed = (seconds, why) => ["Failed", `Failed to pull image "${IMAGE}": ${why}`, seconds];
const NOT_FOUND = `rpc error: code = NotFound desc = failed to resolve reference "${IMAGE}": ${IMAGE}: not found`;
const UNKNOWN = `Error response from daemon: manifest for ${IMAGE} not found: manifest unknown`;
const SLOW = `failed to do request: Head "https://registry.test/v2/ingress/manifests/1": net/http: TLS handshake timeout`;

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(process, "uptime").mockReturnValue(60);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

async function look(reason, events, options) {
  const name = PATH.split("/").at(-1);
  const pod = {
    metadata: {
      name,
      namespace: "ingress-nginx",
      creationTimestamp: ago(500),
      ownerReferences: [{ kind: "DaemonSet" }],
    },
    spec: { nodeName: "a" },
    status: {
      phase: "Pending",
      containerStatuses: [{ ready: false, restartCount: 0, state: { waiting: { reason } }, lastState: {} }],
    },
  };
  const told = events.map(([reason, message, seconds]) => ({
    involvedObject: { name },
    reason,
    message,
    lastTimestamp: ago(seconds),
  }));
  const seen = { deleted: [], givenUp: [] };
  const api = {
    list: async (path, schema) => ({ items: z.array(schema).parse(path.includes("/events") ? told : [pod]), now: NOW }),
    delete: async (path) => seen.deleted.push(path),
  };
  const host = { name: "a", run: async () => ({ exitCode: 0, stdout: "1048576 4194304\n" }) };
  const fleet = { plan: { cluster: {}, nodes: [{ name: "a" }] }, hosts: { get: () => host } };
  const run = {
    clock: { advance() {} },
    show: (shown) => (seen.shown = shown),
    giveUp: (ids) => seen.givenUp.push(...ids),
  };
  await Promise.all([podWatcher({ fleet, api }, options)(run, new AbortController().signal), vi.runAllTimersAsync()]);
  return seen;
}

test("a pull is shown with how far it is", async () => {
  expect(await look("ContainerCreating", [pulling(90)])).toEqual({
    shown: [`a pulls ${IMAGE} (1.0 of 4.0 MiB)`],
    deleted: [],
    givenUp: [],
  });
});

test.for([
  ["the registry lacks the image", [pulling(3), failed(3, NOT_FOUND)], ["ingress.response"]],
  ["Docker says so", [pulling(3), failed(2, UNKNOWN)], ["ingress.response"]],
  ["the next try has only just begun", [pulling(0), failed(12, NOT_FOUND)], ["ingress.response"]],
  ["the next try is under way", [pulling(10), failed(30, NOT_FOUND)], []],
  ["the registry is slow", [pulling(13), failed(3, SLOW)], []],
  ["it lacked the image before this command began", [pulling(200), failed(200, NOT_FOUND)], []],
])("which gates give up where %s", async ([, events, gates]) => {
  expect(await look("ImagePullBackOff", events)).toMatchObject({ givenUp: gates, deleted: [] });
});

test("`up` has a pod try again whose pull failed before it began", async () => {
  const { deleted } = await look("ImagePullBackOff", [pulling(200), failed(200, NOT_FOUND)], { retriesPulls: true });
  expect(deleted).toEqual([PATH]);
});
