// take-slot.js LAB_FILE SLOTS: one job of a race. It says "ready", starts at the first line of input, prints its slot,
// and gives that back at the second.
import { createInterface } from "node:readline";
import { openInventory, openTarget } from "../../../dist/engine/catalogue.js";
import { secondsAfter } from "../../../dist/engine/contracts/inventory.js";
import { readPattern } from "../../../dist/engine/lab/pattern.js";
import { newLabels } from "../../../dist/engine/lab/new-labels.js";
import { slotsFor, takeSlot } from "../../../dist/stacks/ci/slots.js";
import { testContext } from "../context.js";

const [pattern, context] = [readPattern(process.argv[2]), testContext()];
const orders = createInterface(process.stdin)[Symbol.asyncIterator]();
const inventory = await openInventory(pattern.plan.target);
const mark = { ...newLabels("job"), expires: secondsAfter(await inventory.now(context), 3600) };

console.log("ready");
await orders.next();
const isQueued = ({ type }) => type === "progress" && console.log("queued");
console.log(
  (
    await takeSlot(inventory.leases, slotsFor(pattern, Number(process.argv[3])), mark, { ...context, emit: isQueued })
  ).join(" "),
);
await orders.next();
const target = await openTarget(pattern.plan.target, mark);
await target.sweep(context);
await Promise.all([target.close(), inventory.close()]);
