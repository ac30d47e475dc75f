import { once } from "node:events";
import { createServer } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { connectEngine } from "../../../engine/targets/local/engine/index.js";
import { choosePorts } from "../../../engine/targets/local/ports.js";
import { testContext } from "../../support/context.js";

afterEach(() => vi.unstubAllEnvs());

test("a lab gets the same ports each time, and moves on when one is taken", async () => {
  const ports = await choosePorts("ports-test", {});
  expect(await choosePorts("ports-test", {})).toEqual(ports);
  const squatter = createServer().listen(ports.api, "127.0.0.1");
  await once(squatter, "listening");
  try {
    expect(Object.values(await choosePorts("ports-test", {}))).not.toContain(ports.api);
    await expect(choosePorts("ports-test", { http: ports.api })).rejects.toThrow(`Port ${ports.api} of 127.0.0.1`);
  } finally {
    squatter.close();
  }
});

test.for([
  ["a socket that is not there", "unix:///nonexistent/docker.sock", "does not answer"],
  ["a remote engine", "tcp://docker.example.test:2375", "remote engine"],
])("DOCKER_HOST naming %s is an error, not a reason to start a private engine", async ([, host, cause]) => {
  vi.stubEnv("LABWRIGHT_ENGINE");
  vi.stubEnv("DOCKER_HOST", host);
  await expect(connectEngine(testContext())).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining(cause),
  });
});
