import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadLab, lockVersions, planFromFile } from "../../../engine/lab/load.js";
import { EXISTING, expectOnly, labFile, planOf, problemsOf, refusal } from "./labs.js";

const existing = (version, rest) => ({ ...EXISTING, cluster: { version }, ...rest });

test.each([
  [{ cluster: { version: "1.31" } }, "v1.31.4-rancher1-1", "26.1.5"],
  [existing(undefined), "v1.30.14-rancher1-1", "26.1.4"],
  [existing("1.31"), "v1.31.10-rancher1-1", "26.1.4"],
  [existing("v1.32", { docker: "28" }), "v1.32.6-rancher1-1", "28.3.3"],
  [existing("1.30.3", { docker: "26.1.3" }), "v1.30.3-rancher1-1", "26.1.3"],
  [existing("v1.27.8-rancher2-1"), "v1.27.8-rancher2-1", "26.1.4"],
  [existing("1.27.8", { os: "debian-13" }), "v1.27.8-rancher2-2", "26.1.5"],
  [existing("1.24", { os: "centos-7" }), "v1.24.17-rancher1-1", "24.0.9"],
])("%# resolves to %s and Docker %s", (args, release, docker) => {
  expect(planOf(args)).toMatchObject({ cluster: { release }, docker });
});

test.each([
  [existing("1.32.13"), "cluster.version", /subscription.*Use 1\.32\.6/],
  [existing("v1.31.11-rancher1-1"), "cluster.version", /subscription.*Use 1\.31\.10/],
  [{ cluster: { version: "1.32.7" } }, "cluster.version", /subscription.*Use 1\.32\.3/],
  [{ cluster: { version: "1.30.14" } }, "cluster.version", /local target has no images.*Use 1\.30\.3/],
  [existing("1.3"), "cluster.version", /1\.3 is not a version.*1\.31 or 1\.32/],
  [existing("1"), "cluster.version", /1 is not a version/],
  [existing("1.26"), "cluster.version", /ubuntu-24\.04 has no Docker version/],
  [existing("1.27", { docker: "27.5" }), "docker", /1\.27\.16 with rke does not accept Docker 27\.5.*27\.4\.$/],
  [existing("1.30", { docker: "20.10" }), "docker", /no Docker 20\.10 for ubuntu-24\.04/],
  [existing("1.30", { docker: "26.1.5" }), "docker", /Use 26\.1\.4/],
  [existing("1.30", { docker: "27.0", os: "centos-7" }), "docker", /no Docker 27\.0 for centos-7/],
  [{ docker: "20.10" }, "docker", /no Docker 20\.10 for the local target.*26\.1/],
  [{ docker: "none" }, "docker", /needs Docker/],
])("%# is refused", (args, path, pattern) => {
  expectOnly(problemsOf(args), path, pattern);
});

describe("the lock file", () => {
  const text = (rest) => JSON.stringify({ name: "a", ...EXISTING, ...rest });
  const versionsOf = (file) => [planFromFile(file).cluster.version, planFromFile(file).docker];

  /** A lab that was locked when these were the newest patches. */
  function lockedLab(docker = "26.1.1") {
    const file = labFile(text(), "class.yaml");
    const { lock } = loadLab(file);
    [lock.kubernetes.exact, lock.docker.exact] = ["v1.30.5-rancher1-1", docker];
    lockVersions({ file, lock });
    return { file, lock: join(dirname(file), "class.lock.json") };
  }

  test("holds what was asked for and what it meant", () => {
    const { file, lock } = lockedLab();
    expect(readdirSync(dirname(file)).sort()).toEqual(["class.lock.json", "class.yaml"]);
    expect(JSON.parse(readFileSync(lock, "utf8"))).toEqual({
      version: 1,
      kubernetes: { asked: { version: "1.30", cluster: "rke", target: "existing" }, exact: "v1.30.5-rancher1-1" },
      docker: { asked: { version: "26.1", os: "ubuntu-24.04", target: "existing" }, exact: "26.1.1" },
    });
  });

  test.each([
    [{ user: "student", docker: "26.1" }, ["1.30.5", "26.1.1"]],
    [{ cluster: { version: "1.31" } }, ["1.31.10", "26.1.1"]],
    [{ docker: "27.5" }, ["1.30.5", "27.5.1"]],
    [{ os: "rocky-9" }, ["1.30.5", "26.1.4"]],
    [{ target: "local", nodes: 1 }, ["1.30.3", "26.1.5"]],
  ])("after the change %j gives %j", (change, expected) => {
    const { file } = lockedLab();
    writeFileSync(file, text(change));
    expect(versionsOf(file)).toEqual(expected);
  });

  test("is rewritten only when it differs", () => {
    const { file, lock } = lockedLab();
    const { ino } = statSync(lock);
    lockVersions(loadLab(file));
    expect(statSync(lock).ino).toBe(ino);
    writeFileSync(file, text({ cluster: "none" }));
    lockVersions(loadLab(file));
    expect(Object.keys(JSON.parse(readFileSync(lock, "utf8")))).toEqual(["version", "docker"]);
  });

  test("never pairs a new request with an older plan's version", () => {
    const { file } = lockedLab();
    const read = loadLab(file);
    writeFileSync(file, text({ cluster: { version: "1.31" } }));
    lockVersions(read);
    expect(versionsOf(file)).toEqual(["1.31.10", "26.1.1"]);
  });

  test("is refused if it holds a version that cannot be had", () => {
    const { file } = lockedLab("26.1.99");
    expectOnly(refusal(() => planFromFile(file)).problems, "docker", /lock file holds Docker 26\.1\.99/);
  });

  test.each(["<<<<<<< ours", '{"version": 2}'])("is refused if it reads %s", (content) => {
    const { file, lock } = lockedLab();
    writeFileSync(lock, content);
    expect(refusal(() => planFromFile(file))).toMatchObject({ code: "lock.invalid", subject: lock });
  });
});
