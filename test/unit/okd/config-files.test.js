import { expect, test } from "vitest";
import { parse } from "yaml";
import { renderConfigFiles } from "../../../engine/distros/okd/config-files.js";
import { AWKWARD_TEXTS } from "../../support/awkward-texts.js";
import { refusal } from "../spec/labs.js";
import { planFor } from "./labs.js";

const render = (changes) => renderConfigFiles(planFor("okd", changes), "ssh-ed25519 AAAA lab");
const installConfig = (changes) => parse(render(changes)["install-config.yaml"], { version: "1.1" });

test.for(["install-config.yaml", "agent-config.yaml"])("%s", async (name) => {
  await expect(render()[name]).toMatchFileSnapshot(`golden/${name}.txt`);
});

test.for(AWKWARD_TEXTS)("%j stays text in a pull secret, and as a registry's password", (text) => {
  const own = { "a.test": { auth: "YWRhOnNlY3JldA==", email: text } };
  const { pullSecret } = installConfig({
    cluster: { pullSecret: { value: JSON.stringify({ auths: own }, null, 2) } },
    registry: { url: "b.test:5000/okd", user: "ada", password: { value: text } },
  });
  const auth = Buffer.from(`ada:${text}`).toString("base64");
  expect(JSON.parse(pullSecret)).toEqual({ auths: { ...own, "b.test:5000": { auth } } });
});

test("a pull secret that is not JSON is refused without being quoted", () => {
  const fields = refusal(() => render({ cluster: { pullSecret: { value: '{"auths": hunter2' } } }));
  expect(fields.code).toBe("okd.pull-secret");
  expect(JSON.stringify(fields)).not.toContain("hunter2");
});

test("the user's fields are merged in, and their key is added to the lab's", () => {
  const own = { sshKey: "ssh-ed25519 AAAAC3 ada", platform: { vsphere: {} } };
  const { sshKey, platform } = installConfig({ cluster: { settings: { installConfig: own } } });
  expect(sshKey.split("\n")).toEqual(["ssh-ed25519 AAAA lab", own.sshKey]);
  expect(platform).toEqual({ vsphere: { apiVIPs: [expect.any(String)], ingressVIPs: [expect.any(String)] } });
});
