import { once } from "node:events";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { JobPacing } from "../../../dist/engine/distros/rke/job-pacing.js";

const job = (uid, ...types) => ({ metadata: { uid }, status: { conditions: types.map((type) => ({ type })) } });

/** Each look finds the next of `seen`. `reply` returns how many of them were left when rke got it. */
function paced(...seen) {
  async function list(path) {
    expect(path).toMatch(/=rke-user-addon-deploy-job$/);
    if (seen[0] instanceof Error) throw seen.shift();
    return { items: [seen.shift() ?? []].flat() };
  }
  const pacing = new JobPacing(() => ({ reach() {}, list }));
  const connection = pacing.pace(new PassThrough());
  pacing.hear("[addons] Executing deploy job rke-user-addon");
  async function reply() {
    connection.write("reply");
    expect(String(await once(connection, "data"))).toBe("reply");
    return seen.length;
  }
  return { pacing, reply };
}

test.each(["Complete", "Failed"])("the first reply after a new Job waits until it is %s, and no other", async (end) => {
  const { reply } = paced(null, null, job("new"), job("new"), job("new", end), job("new"));
  expect([await reply(), await reply(), await reply()]).toEqual([4, 1, 1]);
});

test("an earlier run's Job holds nothing back, even if it has not ended", async () => {
  const { reply } = paced(job("old"), job("old"), null, job("new"), job("new", "Complete"));
  expect([await reply(), await reply(), await reply()]).toEqual([3, 2, 0]);
});

test("after a look that fails, or rke's next line, nothing is asked", async () => {
  const failing = paced(new Error("no API"), job("new"));
  expect([await failing.reply(), await failing.reply()]).toEqual([1, 1]);
  const { pacing, reply } = paced(job("new"));
  pacing.hear("[addons] User addons deployed successfully");
  expect(await reply()).toBe(1);
});
