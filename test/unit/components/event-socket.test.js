import { expect, onTestFinished, test, vi } from "vitest";
import { receiveEvents, sendEvents } from "../../../components/event-channel.js";

test("a flood of progress is thinned, and every other event arrives", async () => {
  const heard = [];
  const receiver = await receiveEvents((event) => heard.push(event));
  onTestFinished(() => receiver.close());
  const send = sendEvents(receiver.address, () => {});
  const warning = { type: "warning", text: "the last" };
  for (let count = 0; count < 20_000; count++) send({ type: "progress", text: "x".repeat(200) });
  send(warning);
  await vi.waitFor(() => expect(heard.at(-1)).toEqual(warning), 10_000);
  expect(heard[0].type).toBe("progress");
  expect(heard.length).toBeLessThan(2000);
});
