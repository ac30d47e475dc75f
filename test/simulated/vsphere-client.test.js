import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { failureOf, useVcenter } from "../support/vcenter/fixture.js";
import { startVcenter } from "../support/vcenter/simulator.js";
import { serve } from "../unit/workstation/server.js";

function fileWith(content) {
  const folder = mkdtempSync(join(tmpdir(), "vsphere-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "ca.pem"), content);
  return join(folder, "ca.pem");
}

test("concurrent calls share one login, and closing ends it", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab();
  await lab.run(async (target) => {
    await Promise.all([1, 2, 3].map(() => target.list(lab.context)));
    expect(await vcenter.state()).toMatchObject({ logins: 1 });
  });
  expect(await vcenter.state()).toMatchObject({ logins: 0, calls: { Login: 1, Logout: 1 } });
});

test("a wrong password is tried once, however many calls need it, and is not shown", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab({ target: { password: { value: "not-the-password" } } });
  const failures = await lab.run(async (target) => [
    ...(await Promise.all([1, 2].map(() => failureOf(target.list(lab.context))))),
    await failureOf(target.sweep(lab.context)),
  ]);
  for (const failure of failures) expect(failure).toMatchObject({ code: "vsphere.login", exitCode: 3 });
  expect(JSON.stringify(failures)).not.toContain("not-the-password");
  expect((await vcenter.state()).calls.Login).toBe(1);
});

test.for([
  ["a wrong thumbprint", { thumbprint: "AB".repeat(32) }, "does not match"],
  ["no thumbprint and no CA", { thumbprint: undefined }, "is not trusted"],
])("with %s nothing is sent, and the error gives the server's thumbprint", async ([, target, words]) => {
  const vcenter = await useVcenter();
  const failure = await failureOf(vcenter.lab({ target }).verify());
  expect(failure).toMatchObject({ code: "vsphere.certificate", exitCode: 3, message: expect.stringContaining(words) });
  expect(failure.message).toContain(vcenter.target.thumbprint);
  expect((await vcenter.state()).calls).toEqual({});
});

test("a CA file vouches for its own vCenter, under the name in the certificate only", async () => {
  const [vcenter, other] = [await useVcenter(), await useVcenter()];
  const trusting = (ca, target) => vcenter.lab({ target: { thumbprint: undefined, caFile: fileWith(ca), ...target } });
  const alias = vcenter.target.server.replace("127.0.0.1", "localhost");
  expect(await failureOf(trusting(other.ca).list())).toMatchObject({ code: "vsphere.certificate" });
  expect((await failureOf(trusting(vcenter.ca, { server: alias }).list())).message).toContain("ALTNAME");
  expect((await failureOf(trusting("not PEM").list())).message).toContain("holds no PEM certificate");
  expect((await vcenter.state()).calls).toEqual({});
  expect(await trusting(vcenter.ca).list()).toEqual([]);
});

test("where there is no direct way, vCenter is reached through HTTPS_PROXY", async () => {
  const vcenter = await useVcenter();
  const { server: proxy, origin } = await serve(() => {});
  const asked = [];
  proxy.on("connect", ({ url, headers }, client) => {
    asked.push([url, headers["proxy-authorization"]]);
    const upstream = connect(vcenter.target.server.split(":")[1], "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, upstream, client, () => {});
  });
  vi.stubEnv("HTTPS_PROXY", origin.replace("//", "//ada:p%40ss@"));
  vi.stubEnv("NO_PROXY", "");
  onTestFinished(() => vi.unstubAllEnvs());

  await vcenter.lab().verify();
  expect(asked).toEqual([]);
  await vcenter.lab({ target: { server: "127.0.0.1:1" } }).verify();
  expect(asked[0]).toEqual(["127.0.0.1:1", `Basic ${btoa("ada:p@ss")}`]);
});

test("a closed port is named", async () => {
  const vcenter = await useVcenter();
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const server = `127.0.0.1:${listener.address().port}`;
  await once(listener.close(), "close");
  const failure = await failureOf(vcenter.lab({ target: { server } }).verify());
  expect(failure).toMatchObject({ code: "vsphere.unreachable", exitCode: 3, message: expect.stringContaining(server) });
});

test("listing among 2,000 other VMs costs one more call a page", async () => {
  const vcenter = await useVcenter();
  const lab = vcenter.lab();
  await lab.up();
  const callsToList = async () => {
    await vcenter.control("resetCalls");
    expect((await lab.list()).map(({ name }) => name)).toEqual(["demo-1", "demo-2", "demo-3"]);
    return (await vcenter.state()).calls;
  };
  const alone = await callsToList();
  await vcenter.control("addCrowd", { count: 2000 });
  expect(await callsToList()).toEqual({ ...alone, ContinueRetrievePropertiesEx: 4 });

  await vcenter.control("inject", { method: "ContinueRetrievePropertiesEx", kind: "drop", skip: 1 });
  expect(await lab.list()).toHaveLength(3);
});

test("the simulator rejects elements out of order, so every other test checks ours", async () => {
  const vcenter = await startVcenter();
  const login = `<Login xmlns="urn:vim25"><_this type="SessionManager">SessionManager</_this>
    <password>secret</password><userName>lab</userName></Login>`;
  const options = { method: "POST", ca: vcenter.ca, agent: false, headers: { SOAPAction: "urn:vim25/7.0.0.0" } };
  const body = `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>${login}</Body></Envelope>`;
  const [reply] = await once(request(`https://${vcenter.target.server}/sdk`, options).end(body), "response");
  expect(await text(reply)).toContain("Unexpected element tag");
  await expect(vcenter.stop()).rejects.toThrow("rejected requests");
});
