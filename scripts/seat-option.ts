// `--seat` points a single lab's verb at one seat of the lab file's class.
import type { Command } from "commander";
import { refusal } from "../engine/contracts/error.js";
import type { CommonOptions } from "./verb.js";

// The others have a `class` verb, which keeps the list of seats in step.
const VERBS = [
  "preflight",
  "check",
  "doctor",
  "repair",
  "bundle",
  "status",
  "ssh",
  "exec",
  "load",
  "forward",
  "lesson",
  "kubeconfig",
  "kubectl",
  "logins",
  "etcd",
  "certificates",
];

export function addSeatOption(program: Command): void {
  const verbs = program.commands.filter((verb) => VERBS.includes(verb.name()));
  const leaves = verbs.flatMap((verb) => (verb.commands.length > 0 ? verb.commands : verb));
  for (const verb of leaves.filter(({ options }) => options.some(({ long }) => long === "--file")))
    verb.option("--seat <seat>", "a seat of the lab file's class: its number, or its owner").hook("preAction", useSeat);
}

async function useSeat(verb: Command): Promise<void> {
  const { file, seat: only } = verb.opts<CommonOptions & { seat?: string }>();
  if (only === undefined) return;
  const { fileOf, openClass } = await import("../stacks/class/classroom.js");
  const room = openClass({ file, only, parallel: 1 });
  const [seat, other] = room.seats;
  if (!seat || other) {
    const message = `"${only}" names ${room.seats.length} seats, and --seat takes one.`;
    throw refusal("usage", message, "Give its number. `labwright class` works on many.");
  }
  verb.setOptionValue("file", fileOf(room, seat));
}
