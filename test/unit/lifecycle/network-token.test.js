import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { hasAgedToken } from "../../../engine/lifecycle/network-token.js";
import { scratchFolder } from "../spec/labs.js";

test.for([
  [-1, true],
  [2, true],
  [18, false],
  [undefined, false],
])("Calico's token with %s hours left", async ([hours, isAged]) => {
  const file = join(scratchFolder(), "calico-kubeconfig");
  const claims = Buffer.from(
    JSON.stringify({ aud: ["a"], exp: Math.round(Date.now() / 1000 + hours * 3600) }),
  ).toString("base64url");
  if (hours) writeFileSync(file, `users:\n- name: calico\n  user:\n    token: "e30.${claims}.signature"\n`);
  const printed = [];
  const host = {
    run: ([program, ...args]) => execa(program, args).then((result) => (printed.push(result.stdout), result)),
  };
  expect(await hasAgedToken(host, new AbortController().signal, file)).toBe(isAged);
  expect(printed.join()).not.toContain("signature");
});
