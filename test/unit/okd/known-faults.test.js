// Faults of upstream's installers that we work round.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PIN_ARCHITECTURE } from "../../../engine/distros/okd/build-iso.js";
import { allImages } from "../../../engine/distros/okd3/images.js";
import { playbookVariablesOf } from "../../../engine/distros/okd3/variables.js";
import { POSIX } from "../../support/platform.js";
import { scratchFolder } from "../spec/labs.js";
import { planFor } from "./labs.js";

const okd3 = (settings) => planFor("okd3", { cluster: { settings } });

test("the check package_update is left out, beside the user's own", () => {
  expect(playbookVariablesOf(okd3({})).openshift_disable_check).toBe("package_update");
  expect(playbookVariablesOf(okd3({ openshift_disable_check: "docker_storage" })).openshift_disable_check).toBe(
    "docker_storage,package_update",
  );
});

test("logging takes its proxy from Docker Hub, and its images are tried first", () => {
  const [plan, proxy] = [okd3({ openshift_logging_install_logging: true }), "docker.io/openshift/oauth-proxy:v1.1.0"];
  expect(playbookVariablesOf(plan)).toMatchObject({ openshift_logging_kibana_proxy_image: proxy });
  expect(allImages(plan)).toEqual(expect.arrayContaining([proxy, expect.stringContaining("origin-logging-kibana5")]));
  expect(allImages(okd3({}))).not.toContain(proxy);
});

test.runIf(POSIX).for([
  ["", `quay.io/okd/scos-release@sha256:${"64".padStart(64, "0")}`],
  ["a.test/okd:1", "a.test/okd:1"],
])("a release for several architectures is pinned to amd64, unless the lab names an image: %j", async ([own, used]) => {
  const bin = join(scratchFolder(), "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "openshift-install"), "#!/bin/sh\necho release image quay.io/okd/scos-release@sha256:0", {
    mode: 0o755,
  });
  const env = {
    PATH: `${bin}:${resolve("test/support/okd/tools")}:${process.env.PATH}`,
    OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE: own,
  };
  const input = `${PIN_ARCHITECTURE}\necho $OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE`;
  expect((await execa("sh", ["-s"], { env, input })).stdout).toBe(used);
});
