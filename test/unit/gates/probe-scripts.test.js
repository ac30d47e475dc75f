import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CGI_SCRIPT, expectedChecksums, START_SCRIPT } from "../../../engine/gates/probe/scripts.js";

// The scripts run under this machine's sh, with stand-ins for the applets that use the network. So this covers the
// guard and the checksums; BusyBox's httpd, wget and nslookup are covered where the gates run on a cluster.

const NONCE = "0123456789ab";
const root = mkdtempSync(join(tmpdir(), "labwright-probe-"));
const [bin, volume] = [join(root, "bin"), join(root, "volume")];
const STAND_INS = {
  httpd: "",
  nslookup: "",
  wget: `case $6 in *.9:*) echo "wget: refused"; exit 1 ;; esac; cp "../\${6##*/}" "$5"`,
};
const env = { PATH: `${bin}:${process.env.PATH}` };

beforeAll(() => {
  for (const folder of [bin, volume]) mkdirSync(folder);
  for (const [name, text] of Object.entries(STAND_INS)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }
  execFileSync("sh", ["-c", START_SCRIPT, "probe", volume, NONCE, CGI_SCRIPT], { env });
});
afterAll(() => rmSync(root, { recursive: true }));

function call(QUERY_STRING) {
  return execFileSync("./probe", { cwd: join(volume, "www/cgi-bin"), env: { ...env, QUERY_STRING }, encoding: "utf8" });
}

test("a fetch prints the checksums that the workstation expects, and leaves no file", () => {
  const checksums = expectedChecksums(NONCE).join("\n");
  expect(call(`${NONCE},fetch,127.0.0.1`)).toBe(`Content-Type: text/plain\r\n\r\n${checksums}\n`);
  expect(statSync(join(volume, "www/payload")).size).toBeGreaterThan(256 * 1024);
  expect(readdirSync(volume)).toEqual(["www"]);
});

test("a failed fetch prints its cause and stops", () => {
  expect(call(`${NONCE},fetch,127.0.0.9`)).toMatch(/\r\n\r\nwget: refused\n$/);
});

test.each([
  "",
  "wrong,fetch,127.0.0.1",
  `${NONCE},other,127.0.0.1`,
  `${NONCE},fetch,localhost`,
  `${NONCE},fetch,127.0.0.1,more`,
  `${NONCE},fetch,127.0.0.1/path`,
  `${NONCE},fetch,127.0.0.1\nmore`,
  `${NONCE},resolve,`,
  `${NONCE},resolve,-debug`,
  `${NONCE},resolve,$(true)`,
  `${NONCE},lookup,-debug`,
])("refuses %j", (query) => expect(call(query)).toBe("Status: 400 Bad Request\r\n\r\n"));

test("the scripts hold nothing that Kubernetes would rewrite in a command", () => {
  expect(START_SCRIPT + CGI_SCRIPT).not.toMatch(/\$\$|\$\(\w+\)/);
});
