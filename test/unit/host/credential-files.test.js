import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { readCredentials } from "../../../engine/kubernetes/credential-files.js";
import { startSshServer } from "../../support/ssh/server.js";
import { connectTo, failureOf, scratchFolder } from "../../support/ssh/workstation.js";

const TEXTS = { ca: "first\nauthority\n", cert: "second, with no newline", key: "hunter2\n" };

let host, files;
const read = () => readCredentials(host, files, new AbortController().signal);

beforeEach(async () => {
  host = connectTo((await startSshServer()).login);
  const folder = scratchFolder();
  files = { caFile: join(folder, "it's a $ca"), certFile: join(folder, "cert"), keyFile: join(folder, "key") };
  for (const [name, text] of Object.entries(TEXTS)) writeFileSync(files[`${name}File`], text);
});

test("all three come whole, and take one place in the connection's queue", async () => {
  const run = vi.spyOn(host, "run");
  expect(await read()).toEqual(TEXTS);
  expect(run).toHaveBeenCalledOnce();
});

test("one file may hold both the certificate and the key", async () => {
  files.certFile = files.keyFile;
  expect(await read()).toEqual({ ...TEXTS, cert: TEXTS.key });
});

test.each(["caFile", "certFile", "keyFile"])("a %s that is empty or missing is named", async (name) => {
  writeFileSync(files[name], "");
  await expect(read()).rejects.toThrow(`${files[name]} is missing or empty`);
  rmSync(files[name]);
  await expect(read()).rejects.toThrow(`${files[name]} is missing or empty`);
});

test("one that cannot be read is named, without what was read before it", async () => {
  writeFileSync(files.certFile, TEXTS.key);
  rmSync(files.keyFile);
  mkdirSync(files.keyFile);
  const { message } = await failureOf(read());
  expect(message).toContain(files.keyFile);
  expect(message).not.toContain("hunter2");
});
