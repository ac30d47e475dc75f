import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { writeWhole } from "./busy-files.js";

/** A small file of the cache. It appears whole or not at all. */
export async function readOrMake(path: string, make: () => Promise<string>): Promise<string> {
  if (existsSync(path)) return readFile(path, "utf8");
  const text = await make();
  await mkdir(dirname(path), { recursive: true });
  writeWhole(path, text);
  return text;
}
