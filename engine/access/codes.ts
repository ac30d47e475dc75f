// Who may use a portal. Codes, sessions and links all derive from one secret, so a restart loses none of them.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { LabError } from "../contracts/error.js";
import { writePrivate } from "../workstation/private-file.js";

// Crockford's, which has no letter that looks like a digit.
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
// 80 bits.
const CODE_LENGTH = 16;

export const USUAL_URL = "http://127.0.0.1:8421";

/** A stored format. */
const recordSchema = z.object({
  format: z.literal(1),
  secret: z.string().min(32),
  /** Where the portal last listened. */
  url: z.string().optional(),
  /** How often each holder's code was revoked, by seat. */
  revoked: z.record(z.string(), z.number()),
  /** When each seat called for help. */
  calls: z.record(z.string(), z.string()),
});

export type PortalRecord = z.output<typeof recordSchema>;

/** Seat 0 is the instructor, or the owner of a single lab. A seat that changes hands has another code. */
export interface Holder {
  seat: number;
  owner?: string;
  email?: string;
}

export const MANAGER: Holder = { seat: 0 };

/** Makes one if there is none. */
export function readPortal(folder: string): PortalRecord {
  return (
    findPortal(folder) ??
    savePortal(folder, { format: 1, secret: randomBytes(32).toString("hex"), revoked: {}, calls: {} })
  );
}

export function findPortal(folder: string): PortalRecord | undefined {
  const path = join(folder, "record.json");
  if (!existsSync(path)) return undefined;
  try {
    return recordSchema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    // The parser's message could quote the secret.
    const message = `The portal's record, ${path}, is damaged or from a newer version of Labwright.`;
    throw new LabError({
      category: "input",
      code: "portal.damaged",
      message,
      fix: "Restore it, or delete it and hand out new codes.",
    });
  }
}

export function changePortal(folder: string, change: (record: PortalRecord) => unknown): PortalRecord {
  const record = readPortal(folder);
  change(record);
  return savePortal(folder, record);
}

function savePortal(folder: string, record: PortalRecord): PortalRecord {
  writePrivate(join(folder, "record.json"), JSON.stringify(record, null, 2));
  return record;
}

/** Their codes, sessions and links stop working. */
export function revoke(folder: string, seats: number[]): PortalRecord {
  return changePortal(folder, ({ revoked }) => seats.forEach((seat) => (revoked[seat] = (revoked[seat] ?? 0) + 1)));
}

/** 32 characters, fit for a host name. */
export function sign({ secret, revoked }: PortalRecord, { seat, owner, email }: Holder, ...purpose: string[]): string {
  const signed = JSON.stringify([seat, email ?? owner ?? "", revoked[seat] ?? 0, ...purpose]);
  return [...createHmac("sha256", secret).update(signed).digest()]
    .map((byte) => ALPHABET[byte % ALPHABET.length])
    .join("");
}

export function codeOf(record: PortalRecord, holder: Holder): string {
  return sign(record, holder, "code")
    .slice(0, CODE_LENGTH)
    .replace(/.{4}(?!$)/g, "$&-");
}

/** A browser sends no server what follows the #. */
export function linkOf(record: PortalRecord, holder: Holder, url = record.url ?? USUAL_URL): string {
  return `${url}/#code=${codeOf(record, holder)}`;
}

/** Takes a code as people type it. */
export function holderOf(record: PortalRecord, holders: Holder[], typed: string): Holder | undefined {
  const code = typed
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .replaceAll("o", "0")
    .replace(/[il]/g, "1");
  return holders.find((holder) => isSame(sign(record, holder, "code").slice(0, CODE_LENGTH), code));
}

export function isSame(expected: string, given: string): boolean {
  const [one, other] = [Buffer.from(expected), Buffer.from(given)];
  return one.length === other.length && timingSafeEqual(one, other);
}
