// Most users have only cgroup v2. On a hybrid machine its tree has few controllers or none, so no kubelet runs here.
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { PROBE_IMAGE } from "../../dist/engine/targets/local/images/settings.js";
import { makeLab } from "../support/lab.js";
import { leftoversSince, snapshot } from "../support/leftovers.js";
import { expectExit } from "../support/local-lab.js";

test("with only cgroup v2 mounted, the private engine and a guest start, and the guest runs containers", async () => {
  const before = snapshot();
  const lab = await makeLab({ name: "unified", nodes: 1, cluster: "none" });
  // A cgroup namespace of its own, rooted in a group that the test makes, keeps the machine's tree out of reach.
  const group = `labwright-test-${process.pid}`;
  const script = `
    umount --recursive /sys/fs/cgroup; mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/${group}
    sh -ec 'echo $$ >/sys/fs/cgroup/${group}/cgroup.procs; exec unshare --cgroup --mount sh -ec "$INSIDE"' || failed=$?
    find /sys/fs/cgroup/${group} -depth -type d -delete
    exit \${failed:-0}`;
  const inside = `
    umount /sys/fs/cgroup; mount -t cgroup2 cgroup2 /sys/fs/cgroup
    trap '"$LABWRIGHT" destroy --yes' EXIT
    "$LABWRIGHT" up
    "$LABWRIGHT" exec 1 -- docker info --format 'driver {{.CgroupDriver}} v{{.CgroupVersion}}'
    "$LABWRIGHT" exec 1 -- docker run --rm ${PROBE_IMAGE} echo a container ran`;
  const env = { ...lab.env, INSIDE: inside, LABWRIGHT: packagePath("bin", "labwright") };
  const options = { cwd: lab.folder, env, reject: false, all: true, stdin: "ignore" };
  const result = await execa("unshare", ["--mount", "sh", "-ec", script], options);
  lab.remove();
  expect(expectExit(result).stdout).toContain("driver systemd v2\na container ran");
  expect(await leftoversSince(before)).toEqual([]);
});
