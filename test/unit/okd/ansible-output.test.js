import { expect, test } from "vitest";
import { OutputReader } from "../../../engine/distros/okd3/playbook.js";

function failureIn(...lines) {
  const reader = new OutputReader();
  for (const line of lines) reader.read(line);
  return reader.failure();
}

const task = (name) => `TASK [${name}] ****`;
const fatal = (host, result, how = "FAILED!") => `fatal: [${host}]: ${how} => ${JSON.stringify(result)}`;

test("names each host that failed in the last task", () => {
  const lines = [
    task("one"),
    fatal("a", { msg: "old" }),
    task("role : two"),
    fatal("b", {}),
    fatal("c", { msg: "no" }),
  ];
  expect(failureIn(...lines)).toEqual({ hosts: ["b", "c"], task: "role : two", reason: "no", unreachable: false });
});

test("passes over a failure that the playbook ignores", () => {
  const lines = [task("one"), fatal("a", { attempts: 80 }), task("two"), fatal("b", { msg: "no" }), "...ignoring"];
  expect(failureIn(...lines)).toMatchObject({ hosts: ["a"], task: "one", reason: "still not so after 80 tries" });
});

test("tells a host that does not answer from one that fails", () => {
  expect(failureIn(task("one"), fatal("a", { msg: "timed out" }, "UNREACHABLE!")).unreachable).toBe(true);
});

test("keeps Ansible's own error, and not the hints after it", () => {
  expect(failureIn("ERROR! no action detected", "", "The offending line is:").reason).toBe("ERROR! no action detected");
});
