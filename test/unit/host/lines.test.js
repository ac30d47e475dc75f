import { expect, test } from "vitest";
import { streamLines } from "../../../engine/host/lines.js";
import { reveal } from "../../../engine/workstation/secrets.js";

async function linesOf(...chunks) {
  const lines = [];
  async function stream(_command, { stdout }) {
    for (const chunk of chunks) await new Promise((resolve) => stdout.write(chunk, resolve));
    return 0;
  }
  await streamLines({ stream }, [], { signal: AbortSignal.any([]) }, (line) => lines.push(line));
  return lines;
}

test("joins what the chunks cut, and keeps an unfinished last line", async () => {
  const bytes = Buffer.from("für\r\nlast");
  expect(await linesOf(bytes.subarray(0, 2), bytes.subarray(2))).toEqual(["für", "last"]);
});

test("masks a secret that spans two chunks", async () => {
  reveal({ value: "correct horse" });
  expect(await linesOf("it is correct", " horse.\n")).toEqual([expect.stringMatching(/^it is (?!correct).+\.$/)]);
});

test("cuts a huge line, and goes on after it", async () => {
  const lines = await linesOf(...Array(8).fill("x".repeat(2 ** 16)), "\nnext\n");
  expect(lines.map(({ length }) => length)).toEqual([2 ** 16, 4]);
});
