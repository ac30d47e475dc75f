// One healthy lab, with a node that is slow in one way or another.
import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { execute } from "../../dist/engine/targets/local/docker.js";
import { causesNow, lab, useSharedLab } from "../support/ill-lab.js";
import { withGuests } from "../support/local-lab.js";

useSharedLab();

const onSecondNode = (script, ...args) =>
  withGuests("ill", async (guests) => {
    const { ok, output } = await execute(guests["ill-2"], script, args, AbortSignal.timeout(60_000));
    expect(ok, output).toBe(true);
  });

test.for([
  ...Array(5).fill("/usr/bin/docker"),
  ...["/usr/bin/date", "/usr/bin/python3", "/usr/bin/cat", "/usr/bin/printenv", "/usr/lib/openssh/sshd-session"],
])("with %s delayed by 10 s, the doctor names only that node's slowness", async (program) => {
  const delay = `mv "$1" "$1.real"; printf '#!/bin/bash\\nsleep 10; exec -a "$0" %s.real "$@"\\n' "$1" >"$1"; chmod 755 "$1"`;
  await onSecondNode(delay, program);
  try {
    const causes = await causesNow();
    expect(causes, JSON.stringify(causes, null, 1)).toMatchObject([{ id: "node.slow", nodes: ["ill-2"] }]);
  } finally {
    await onSecondNode('mv "$1.real" "$1"', program);
  }
});

test("a node whose own processes crowd it is starved, and no more than that", { timeout: 40 * 60_000 }, async () => {
  await onSecondNode(
    'systemd-run --unit crowd --property RuntimeMaxSec=600 --slice=-.slice sh -c "$1"',
    `for n in $(seq ${30 * availableParallelism()}); do while :; do :; done & done; wait`,
  );
  try {
    const named = async () => {
      const { json } = await lab.labwright(["doctor", "--json"]);
      expect(
        json.causes.filter(({ id }) => !id.endsWith(".starved")),
        JSON.stringify(json.causes, null, 1),
      ).toEqual([]);
      return json.checks.find(({ id }) => id === "doctor.load").summary;
    };
    let summary = "";
    for (let run = 0; run < 8 && !summary.includes("[node.starved]"); run++) summary = await named();
    expect(summary).toMatch(/ill-2.*\[node\.starved\]/);
  } finally {
    await onSecondNode("systemctl stop crowd");
  }
});
