import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { hostBuilder } from "../../dist/engine/targets/local/images/builder.js";
import { packagePath } from "../../dist/engine/workstation/paths.js";
import { testContext } from "../support/context.js";
import { DEBIAN_RELEASES } from "../support/engines/files.js";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "image-build-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("the kit is built from releases as the projects pack them for arm64: bare programs, and archives", async () => {
  const cwd = scratch();
  const bare = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubectl"];
  mkdirSync(join(cwd, "usr/bin"), { recursive: true });
  copyFileSync("/usr/bin/true", join(cwd, "usr/bin/busybox"));
  for (const name of [...bare, "coredns", "traefik"]) copyFileSync("/usr/bin/echo", join(cwd, name));
  // A download cannot be run.
  for (const name of bare) chmodSync(join(cwd, name), 0o644);
  const run = execa({ cwd });
  await run`tar -cf base.tar ./usr`;
  await run`tar -czf coredns.tgz coredns`;
  await run`tar -czf traefik.tar.gz traefik`;
  const [kit, ...inputs] = ["kit.tar", "base.tar", ...bare, "coredns.tgz", "traefik.tar.gz"].map((name) =>
    join(cwd, name),
  );
  await hostBuilder.run("build-kit.sh", [kit, "images.invalid/test", "1.30.3", ...inputs], testContext());

  await run`tar -xf kit.tar`;
  for (const layer of ["kubernetes", "coredns", "traefik"]) await run`tar -xf ${layer}.tar`;
  for (const name of [...bare, "coredns", "traefik"])
    expect((await run`./usr/local/bin/${name} ran`).stdout).toBe("ran");
});

test.for(Object.keys(DEBIAN_RELEASES))(
  "the keys that we ship are enough for %s, whatever this system knows",
  async (suite) => {
    const cwd = scratch();
    const armored = readFileSync(packagePath("images", "debian-13-keys.asc"));
    await execa({ cwd, input: armored })`gpg --homedir . --output keys.gpg --dearmor`;
    // It fails for the signature of an older release's key, as apt does not.
    const { stdout } = await execa({
      cwd,
      reject: false,
    })`gpgv --homedir . --status-fd 1 --keyring ./keys.gpg ${DEBIAN_RELEASES[suite]}`;
    expect(stdout).toMatch(/GOODSIG \w+ Debian .*13\/trixie/);
  },
);
