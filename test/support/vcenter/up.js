// Brings up the machines of the plan on standard input, in a process of its own that a test can kill.
import { json } from "node:stream/consumers";
import { open } from "../../../dist/engine/targets/vsphere/index.js";
import { drive } from "./driver.js";

const { plan, identity } = await json(process.stdin);
await drive(open, plan, identity).up();
