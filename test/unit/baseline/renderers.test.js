import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { enforcing } from "../../../engine/baseline/steps/selinux.js";
import { withBlock } from "../../../engine/baseline/blocks.js";
import { systems } from "../../../engine/baseline/os/descriptions.js";
import { SYSTEMS } from "../../../engine/baseline/os/index.js";
import { dnf } from "../../../engine/baseline/packages/dnf.js";
import { upstreamVersion } from "../../../engine/baseline/packages/operations.js";
import { bypassesProxy, proxyUrl } from "../../../engine/workstation/proxy.js";
import { dockerProxyFiles, registryFiles } from "../../../engine/baseline/steps/docker-service.js";
import { withoutSwap } from "../../../engine/baseline/steps/kernel.js";
import { renderHosts } from "../../../engine/baseline/steps/names.js";
import { neededOverrides, renderSshdConfig } from "../../../engine/baseline/steps/sshd.js";
import { runsSystem } from "../../../engine/baseline/subject.js";

const proxy = {
  url: "http://proxy.example.test:3128",
  user: "corp\\ann",
  password: { value: 'p@ss "w$rd' },
  noProxy: ["192.0.2.0/24", ".inside.test", "host.test:8080"],
};
const routes = { proxy, mirrors: { os: "http://mirror.inside.test/os", docker: "https://mirror.example.test/docker" } };
const show = ({ path, mode = "", content }) =>
  `==> ${[path, mode].join(" ").trim()}\n${typeof content === "string" ? content : content("[main]\ngpgcheck=1\n")}`;

describe("systems", () => {
  test("each one that a lab file may name has a baseline, but for the one that OKD brings", () => {
    expect([...SYSTEMS.map(({ name }) => name), "scos"]).toEqual(systems.map(({ name }) => name));
  });

  test.each(SYSTEMS)("the package sources of $name", async ({ name, packages, sources, dockerRepository: docker }) => {
    const files = [
      packages.proxyFile(routes),
      { path: sources.file, content: sources.render(routes.mirrors.os, routes) },
      { path: docker.file, content: docker.render(`${routes.mirrors.docker}/linux/${docker.folder}`, routes) },
    ];
    await expect(files.map(show).join("\n")).toMatchFileSnapshot(`golden/${name}.txt`);
  });

  test.each([
    ["rocky", "9.4", ["rocky-9"]],
    ["centos", "9", ["centos-stream-9"]],
    ["centos", "7", ["centos-7"]],
    ["ubuntu", "24.10", []],
    ["debian", "130", []],
  ])("%s %s is recognised as %j", (id, version, names) => {
    expect(
      SYSTEMS.filter((system) => runsSystem({ release: { id, version } }, system)).map(({ name }) => name),
    ).toEqual(names);
  });
});

describe("marked blocks", () => {
  test("are written once, and leave the file as it was when they go", () => {
    const text = fc.array(fc.string()).map((lines) => lines.map((line) => `${line}\n`).join(""));
    const property = fc.property(text, fc.array(fc.string(), { minLength: 1 }), (present, body) => {
      const written = withBlock(present, "x", body);
      expect(withBlock(written, "x", body)).toBe(written);
      expect(withBlock(written, "x", [])).toBe(present);
    });
    fc.assert(property, { seed: 1 });
  });

  test("take no line of the user's with them when a marker is lost", () => {
    expect(withBlock("# BEGIN labwright x\nmine\n", "x", [])).toBe("mine\n");
  });
});

test("/etc/hosts", async () => {
  const nodes = ["a", "b"].map((name, index) => ({ name, internalAddress: `198.51.100.1${index}` }));
  const plan = { nodes, network: { domain: "lab.test" } };
  const present = [
    "127.0.0.1\tlocalhost A # mine",
    "127.0.1.1 a.localdomain a",
    "192.0.2.7   printer  a.example.test",
    "192.0.2.8 b b.lab.test",
    "# 192.0.2.9 b",
  ].join("\n");
  const written = renderHosts(present, plan);
  await expect(written).toMatchFileSnapshot("golden/hosts");
  expect(renderHosts(written, plan)).toBe(written);
});

describe("sshd", () => {
  test("needs nothing by default", () => {
    const effective =
      "allowtcpforwarding yes\npermitopen any\nauthorizedkeysfile .ssh/authorized_keys .ssh/authorized_keys2";
    expect(neededOverrides(effective, "lab")).toEqual([]);
  });

  test("is opened for the lab user alone, ahead of other Match blocks, and keeps what an earlier run added", async () => {
    const first = neededOverrides("allowtcpforwarding no\nallowusers ann\nallowusers bo", "lab");
    const second = neededOverrides("authorizedkeysfile /etc/ssh/keys/%u", "lab");
    const present = "AllowTcpForwarding no\nMatch Group staff\n  X11Forwarding yes\n";
    const written = renderSshdConfig(renderSshdConfig(present, "lab", first), "lab", second);
    await expect(written).toMatchFileSnapshot("golden/sshd_config");
  });
});

test("swap leaves fstab, and nothing else does", () => {
  const kept = "UUID=1 /swap ext4 defaults 0 1\n#/dev/sdb none swap sw 0 0\n";
  const written = withoutSwap(`${kept}/swap.img\tnone\tswap\tsw\t0\t0\n`);
  expect(written).toBe(`${kept}# Turned off by Labwright: /swap.img\tnone\tswap\tsw\t0\t0\n`);
  expect(withoutSwap(written)).toBe(written);
});

describe("Docker", () => {
  test.each([
    ["5:26.1.4-1~ubuntu.22.04~jammy", "26.1.4"],
    ["5:20.10.20~3-0~ubuntu-jammy", "20.10.20"],
    ["3:19.03.15-3.el7", "19.03.15"],
    ["26.1.5+dfsg1-9+b9", "26.1.5"],
  ])("%s is %s", (packaged, version) => expect(upstreamVersion(packaged)).toBe(version));

  test("dnf's hold keeps the user's own exclusions, inside [main]", () => {
    const [{ content }] = dnf.hold(["docker-ce"]).files;
    expect(content("[main]\nexclude=kernel*,php\n[extra]\nexclude=other\n")).toBe(
      "[main]\nexclude=kernel*,php\n# BEGIN labwright hold\nexclude=kernel* php docker-ce\n# END labwright hold\n[extra]\nexclude=other\n",
    );
  });

  test("its proxy", async () => {
    await expect(dockerProxyFiles({ proxy }).map(show).join("\n")).toMatchFileSnapshot("golden/docker-proxy.txt");
  });

  test("a CA file with no certificate is the user's mistake", () => {
    expect(() => registryFiles({ url: "registry.test", caFile: import.meta.filename })).toThrow(
      expect.objectContaining({ code: "registry.ca", exitCode: 2 }),
    );
  });
});

describe("the proxy", () => {
  test("keeps a default port, which curl would take for 1080", () => {
    expect(proxyUrl({ url: "http://proxy.test:80" })).toBe("http://proxy.test:80");
  });

  test.each([
    ["http://192.0.2.9/x", true],
    ["http://192.0.3.9/x", false],
    ["http://a.inside.test", true],
    ["http://notinside.test", false],
    ["http://host.test:8080", true],
    ["http://host.test", false],
  ])("is bypassed for %s: %s", (url, direct) => expect(bypassesProxy(url, proxy)).toBe(direct));

  test("cannot add a line to dnf.conf through its password", () => {
    const { content } = dnf.proxyFile({ proxy: { ...proxy, password: { value: "x\ngpgcheck=0" } } });
    expect(() => content("[main]\n")).toThrow(/line break/);
  });
});

test("SELinux's file keeps its comments, and gains what it lacks", () => {
  const wanted = "# SELINUX=disabled is one choice\nSELINUX=enforcing\nSELINUXTYPE=targeted\n";
  expect(enforcing("# SELINUX=disabled is one choice\nSELINUX=permissive")).toBe(wanted);
  expect(enforcing(wanted)).toBe(wanted);
});
