import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Parser, type ReadEntry } from "tar";
import { LabError, messageOf, refusal } from "../../../contracts/error.js";
import { parseDocument } from "../client/xml.js";

const MANIFEST_LINE = /^(SHA1|SHA256|SHA512) ?\((.+)\) ?= ?([0-9a-f]+)\s*$/gim;

/** A tar file that holds an OVF descriptor, disks and perhaps a manifest. */
export interface Ova {
  file: string;
  descriptor: string;
  /** The names that the descriptor gives its networks. */
  networks: string[];
}

export interface Member {
  size: number;
  content: Readable;
}

export async function readOva(file: string): Promise<Ova> {
  const member = await openMember(file, (name) => name.endsWith(".ovf"));
  if (!member) throw badOva(file, "it holds no .ovf descriptor");
  const descriptor = await text(member.content);
  try {
    const elements = [...parseDocument(descriptor).getElementsByTagNameNS("*", "Network")];
    const networks = elements.flatMap((element) => [...element.attributes].filter((key) => key.localName === "name"));
    return { file, descriptor, networks: networks.map(({ value }) => value) };
  } catch (error) {
    throw badOva(file, `its descriptor is not XML: ${messageOf(error)}`);
  }
}

export async function requireMember(file: string, name: string): Promise<Member> {
  const member = await openMember(file, (candidate) => candidate === name);
  if (member) return member;
  throw badOva(file, `it lacks ${name}`);
}

/** Checks each file against the OVA's own manifest. False if it has none. */
export async function verifyManifest(file: string): Promise<boolean> {
  const manifest = await openMember(file, (name) => name.endsWith(".mf"));
  const lines = manifest ? [...(await text(manifest.content)).matchAll(MANIFEST_LINE)] : [];
  for (const [, algorithm = "", name = "", expected = ""] of lines) {
    const actual = await digestOf((await requireMember(file, name)).content, algorithm);
    if (actual !== expected.toLowerCase()) throw badOva(file, `${name} does not match the checksum in its manifest`);
  }
  return lines.length > 0;
}

export async function digestOf(content: Readable, algorithm: string): Promise<string> {
  const hash = createHash(algorithm.toLowerCase());
  for await (const chunk of content) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** Streams the first member with a wanted name. Nothing is unpacked to disk. */
function openMember(file: string, wanted: (name: string) => boolean): Promise<Member | undefined> {
  const source = createReadStream(file, { highWaterMark: 2 ** 20 });
  const parser = new Parser({ strict: true, filter: (path) => wanted(path.replace(/^\.\//, "")) });
  return new Promise((resolve, reject) => {
    let content: Readable | undefined;
    const fail = (error: Error): void => {
      const failure = badOva(file, error.message);
      source.destroy();
      content?.destroy(failure);
      reject(failure);
    };
    parser.once("entry", (entry: ReadEntry) => {
      content = Readable.from(entry, { objectMode: false }).once("close", () => source.destroy());
      resolve({ size: entry.size, content });
    });
    parser.on("error", fail).on("end", () => resolve(undefined));
    source.on("error", fail).pipe(parser);
  });
}

function badOva(file: string, reason: string): LabError {
  const fix = "Name a whole .ova file, such as a cloud image for VMware. If it was downloaded, fetch it again.";
  return refusal("template.ova", `${file} is not a usable OVA: ${reason}.`, fix);
}
