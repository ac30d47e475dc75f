import { execa } from "execa";
import { expect, test } from "vitest";
import { ask } from "../../../engine/doctor/evidence/ask.js";
import { planProbes } from "../../../engine/doctor/evidence/mesh-plan.js";
import { planFromArgs } from "../../../engine/lab/load.js";

const thisMachine = {
  name: "here",
  run: ([program, ...args]) => execa(program, args, { reject: false, stripFinalNewline: false }),
};
const { signal } = new AbortController();

test("a failing, huge, binary or hung command costs only its own answer", async () => {
  const questions = {
    fails: "echo no such thing >&2; exit 3",
    huge: "head -c 30000000 /dev/zero | tr '\\0' x; echo the end",
    binary: "printf '\\0\\377\\376'",
    hangs: "sleep 600",
    hangsToo: "sleep 600",
    last: 'echo "it\'s fine"',
  };
  const answers = await ask(thisMachine, questions, signal, { seconds: 8 });
  expect(answers).toMatchObject({
    fails: { error: "no such thing" },
    binary: expect.any(String),
    hangs: { unseen: true },
    hangsToo: { unseen: true },
    last: "it's fine",
  });
  expect(answers.fails.unseen).toBeUndefined();
  expect([answers.huge.length <= 65536, answers.huge.slice(-10)]).toEqual([true, "xxxthe end"]);
});

test("the mesh tries each port between the pairs that need it, and no other", () => {
  const nodes = [["etcd"], ["etcd"], ["etcd"], ["controlplane"], ["worker"]].map((roles) => ({ roles }));
  const plan = planFromArgs({ name: "n", nodes }, ".");
  const probes = planProbes(plan.nodes, plan.ports);
  const pairsOn = (wanted) =>
    probes
      .filter(({ port }) => port === wanted)
      .map(({ from, to }) => from.at(-1) + to.at(-1))
      .sort();
  expect(pairsOn(2380)).toEqual(["12", "13", "21", "23", "31", "32"]);
  expect(pairsOn(2379)).toEqual([...pairsOn(2380), "41", "42", "43"]);
  expect([pairsOn(8472).length, pairsOn(10250).length, pairsOn(22)]).toEqual([20, 20, []]);
  expect([pairsOn(6443), pairsOn(80)]).toEqual([
    ["14", "54"],
    ["15", "25"],
  ]);
  expect([...new Set(probes.map(({ port }) => port).filter((port) => port >= 30000))]).toEqual([30000, 31383, 32767]);
});
