// A bundle is a tar.gz with a JSON file for each part of the evidence, so that what is whole of a cut-off one still counts.
import { readFile, stat } from "node:fs/promises";
import { buffer, text } from "node:stream/consumers";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { extract, pack } from "tar-stream";
import { z } from "zod";
import { LabError, messageOf, refusal } from "../contracts/error.js";
import { unseen } from "../kubernetes/observation.js";
import { writeWhole } from "../workstation/busy-files.js";
import type { Evidence } from "./evidence/evidence.js";
import { fromFormat1 } from "./evidence/format-1.js";

const INDEX = "bundle.json";
const LARGEST = 256 * 2 ** 20;

const indexSchema = z.object({
  format: z.number(),
  purpose: z.enum(["admission", "preflight", "doctor"]),
  takenAt: z.iso.datetime(),
  lab: z.looseObject({ name: z.string(), nodes: z.array(z.object({}).loose()), skip: z.array(z.string()) }),
  workstation: z.object({ cpus: z.number(), average: z.number().optional(), slowdown: z.number() }).optional(),
  parts: z.array(z.string()),
});
const gatesSchema = z.array(
  z.looseObject({ id: z.string(), status: z.string(), nodes: z.array(z.string()), summary: z.string() }),
);

/** `report` is for people, and is not read back. */
export async function writeBundle(path: string, evidence: Evidence, report: string): Promise<void> {
  const { format, purpose, takenAt, lab, workstation, nodes, ...shared } = evidence;
  const parts = [
    ...Object.entries(nodes).map(([name, node]) => [`nodes/${name}.json`, node] as const),
    ...Object.entries(shared).flatMap(([name, part]) => (part ? [[`${name}.json`, part] as const] : [])),
  ];
  const index = { format, purpose, takenAt, lab, workstation, parts: parts.map(([name]) => name) };
  const archive = pack();
  for (const [name, content] of [[INDEX, index] as const, ...parts])
    archive.entry({ name }, JSON.stringify(content, null, 1));
  archive.entry({ name: "report.txt" }, `${report}\n`);
  archive.finalize();
  try {
    writeWhole(path, gzipSync(await buffer(archive)), 0o600);
  } catch (error) {
    throw refusal("bundle.unwritable", `Cannot write ${path}: ${messageOf(error)}`, "Name another file with -o.", path);
  }
}

/** A part that is missing or damaged comes back as something that could not be seen. */
export async function readBundle(path: string): Promise<Evidence> {
  const files = await unpack(path).catch((error: unknown) => {
    throw unreadable(path, messageOf(error));
  });
  const { data: index } = indexSchema.safeParse(files.get(INDEX));
  if (!index) throw unreadable(path, `it has no whole ${INDEX}`);
  if (![1, 2].includes(index.format))
    throw unreadable(path, `it has the format ${index.format}`, "Use the version of Labwright that wrote it.");
  if (!gatesSchema.safeParse(files.get("gates.json")).success) files.delete("gates.json");

  const { parts, ...head } = index;
  const shared = parts
    .filter((name) => /^\w+\.json$/.test(name))
    .map((name) => [
      name.replace(".json", ""),
      files.get(name) ?? unseen("this part of the bundle is cut off or damaged"),
    ]);
  const nodes = [...files].flatMap(([name, content]) => {
    const node = /^nodes\/(.+)\.json$/.exec(name)?.[1];
    return node ? [[node, content]] : [];
  });
  const evidence = { ...Object.fromEntries(shared), ...head, nodes: Object.fromEntries(nodes) as unknown } as Evidence;
  return index.format === 1 ? fromFormat1(evidence) : evidence;
}

/** The JSON files that are whole. */
async function unpack(path: string): Promise<Map<string, object>> {
  if ((await stat(path)).size > LARGEST) throw new Error("it is too large");
  const tar = gunzipSync(await readFile(path), { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LARGEST });
  const files = new Map<string, object>();
  const entries = extract();
  // Zeros let the entry that was cut run to its end, where it is no JSON.
  const reading = (async () => {
    for await (const entry of entries) {
      if ((entry.header.size ?? 0) > tar.length) return;
      const content = parse(await text(entry));
      if (content) files.set(entry.header.name, content);
    }
  })();
  entries.end(Buffer.concat([tar, Buffer.alloc(tar.length + 1024)]));
  await reading.catch(() => {});
  return files;
}

function parse(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function unreadable(
  path: string,
  why: string,
  fix = "Make it again with `labwright bundle`, and copy all of it.",
): LabError {
  const message = `Cannot read ${path} as a bundle: ${why}.`;
  return refusal("bundle.unreadable", message, fix, path);
}
