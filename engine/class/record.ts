// Who sits where. The file lies beside the lab file and holds no secret, so that a second instructor can be given both.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { LabError } from "../contracts/error.js";
import type { Pattern } from "../lab/pattern.js";
import { writePrivate } from "../workstation/private-file.js";
import { readText } from "../workstation/user-text.js";

const seatSchema = z.object({
  number: z.int().positive(),
  /** Absent on a spare. */
  owner: z.object({ name: z.string(), email: z.string().optional() }).optional(),
  /** By the node's name in the lab file. A node that has left keeps its own, as its machine may still be up. */
  addresses: z.record(z.string(), z.ipv4()),
  expires: z.iso.datetime().optional(),
});

/** A stored format. */
const recordSchema = z.object({
  format: z.literal(1),
  id: z.string(),
  seats: z.array(seatSchema),
  /** The address of its image cache, if it has one. */
  cache: z.ipv4().optional(),
});

export type Seat = z.output<typeof seatSchema>;
export type ClassRecord = z.output<typeof recordSchema>;

/** Named after the lab and not its file, so that the files of a course's chapters share it. */
export function classFileOf({ file, plan }: Pattern): string {
  return join(dirname(file), `${plan.name}.class.json`);
}

export function readClassRecord(pattern: Pattern): ClassRecord | undefined {
  const path = classFileOf(pattern);
  if (!existsSync(path)) return undefined;
  try {
    return recordSchema.parse(JSON.parse(readText(path)));
  } catch (cause) {
    const message = `The list of seats, ${path}, is damaged or from a newer version of Labwright.`;
    throw new LabError(
      { category: "input", code: "class.damaged", subject: path, message, fix: "Restore it." },
      { cause },
    );
  }
}

/** A class ends with its last seat. */
export function writeClassRecord(pattern: Pattern, record: ClassRecord): void {
  if (record.seats.length === 0) rmSync(classFileOf(pattern), { force: true });
  else writePrivate(classFileOf(pattern), `${JSON.stringify(record, null, 2)}\n`);
}
