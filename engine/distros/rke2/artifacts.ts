// The files of a release, on the workstation: downloaded once or taken from the offline folder, and verified.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { refusal } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Plan } from "../../contracts/plan.js";
import { checksumOf, sha256Of } from "../../workstation/checksums.js";
import { download } from "../../workstation/download.js";
import { getText } from "../../workstation/http.js";
import { cacheFolder } from "../../workstation/paths.js";
import { readOrMake } from "../../workstation/read-or-make.js";
import { readUserText } from "../../workstation/user-text.js";
import { architectureOf, optionsOf } from "./options.js";
import { ingressesOf, pluginsOf, usualIngress } from "./settings.js";

const RELEASES = "https://github.com/rancher/rke2/releases/download";
const IMAGE_ARCHIVE = /\.tar(\.(zst|gz|bz2|lz4))?$/;

export interface Artifact {
  name: string;
  path: string;
  sha256: string;
}

export interface Artifacts {
  program: Artifact;
  images: Artifact[];
}

export async function ensureArtifacts(plan: Plan, context: Context): Promise<Artifacts> {
  const [program, ...images] = await ensureFiles(plan, releaseFiles(plan), context);
  const own = ownImages(plan).map(async ({ name, path }) => ({ name, path, sha256: await sha256Of(path, context) }));
  return { program: program as Artifact, images: [...images, ...(await Promise.all(own))] };
}

/** Changes when the nodes need other files. Reads none of them. */
export function artifactsKey(plan: Plan): string {
  const own = ownImages(plan).map(({ name, path }) => `${name}:${statSync(path).size}`);
  return [plan.cluster.release, ...releaseFiles(plan), ...own].join(" ");
}

export async function listImages(plan: Plan, context: Context): Promise<string[]> {
  const lists = await ensureFiles(
    plan,
    imageSets(plan).map((set) => `${set}.txt`),
    context,
  );
  const texts = await Promise.all(lists.map(({ path }) => readFile(path, "utf8")));
  const prefix = plan.registry ? `${plan.registry.url}/` : "docker.io/";
  return texts.flatMap((text) => text.match(/\S+/g) ?? []).map((image) => image.replace(/^docker\.io\//, prefix));
}

/** The program's archive comes first. */
function releaseFiles(plan: Plan): string[] {
  const { images = plan.registry ? "pull" : "archive" } = optionsOf(plan);
  const archives = images === "archive" ? imageSets(plan).map((set) => `${set}.tar.zst`) : [];
  return [`rke2.linux-${architectureOf(plan)}.tar.gz`, ...archives];
}

/** The set without a suffix is the core with Canal. The core holds the version's usual ingress controller. */
function imageSets(plan: Plan): string[] {
  const plugins = pluginsOf(plan.cluster.settings).filter((name) => name !== "none");
  const others = [
    ...plugins.filter((name) => name !== "canal"),
    ...ingressesOf(plan).filter((name) => name !== usualIngress(plan)),
  ];
  const suffixes = [plugins.includes("canal") ? "" : "-core", ...others.map((name) => `-${name}`)];
  return suffixes.map((suffix) => `rke2-images${suffix}.linux-${architectureOf(plan)}`);
}

/** The user's own archives, such as the gates' BusyBox. No publisher vouches for them. */
function ownImages(plan: Plan): Omit<Artifact, "sha256">[] {
  const { offlineFolder } = optionsOf(plan);
  const folder = offlineFolder && join(offlineFolder, "images");
  if (!folder || !existsSync(folder)) return [];
  const names = readdirSync(folder).filter((name) => IMAGE_ARCHIVE.test(name));
  return names.sort().map((name) => ({ name: `labwright-${name}`, path: join(folder, name) }));
}

function ensureFiles(plan: Plan, names: string[], context: Context): Promise<Artifact[]> {
  const { offlineFolder, releaseUrl = RELEASES } = optionsOf(plan);
  const [release, list] = [String(plan.cluster.release), `sha256sum-${architectureOf(plan)}.txt`];
  return offlineFolder
    ? fromFolder({ from: offlineFolder, release, list }, names, context)
    : fromServer({ from: `${releaseUrl}/${encodeURIComponent(release)}`, release, list }, names, context);
}

interface Source {
  /** A folder or a URL. */
  from: string;
  release: string;
  /** The name of the file with the checksums. */
  list: string;
}

async function fromServer({ from, release, list }: Source, names: string[], context: Context): Promise<Artifact[]> {
  const origin = createHash("sha256").update(from).digest("hex").slice(0, 8);
  const folder = join(cacheFolder(), "downloads", `rke2-${release}-${origin}`);
  const listing = await readOrMake(join(folder, list), async () => {
    const text = await getText(`${from}/${list}`, context);
    // Before it is kept, since a proxy's login page would be kept too.
    for (const name of names) expectedChecksum(name, text, `${from}/${list}`);
    return text;
  });
  const artifacts: Artifact[] = [];
  for (const name of names) {
    const [path, sha256] = [join(folder, name), expectedChecksum(name, listing, `${from}/${list}`)];
    await download({ url: `${from}/${name}`, sha256, to: path }, context);
    artifacts.push({ name, path, sha256 });
  }
  return artifacts;
}

async function fromFolder({ from, release, list }: Source, names: string[], context: Context): Promise<Artifact[]> {
  const origin = `${RELEASES}/${encodeURIComponent(release)}/`;
  const missing = [list, ...names].filter((name) => !statSync(join(from, name), { throwIfNoEntry: false })?.isFile());
  if (missing.length > 0) {
    const message = `The offline folder ${from} lacks ${missing.join(", ")}.`;
    const fix = `Put ${missing.length > 1 ? "them" : "it"} there from ${origin}`;
    throw refusal("offline.missing", message, fix, from);
  }
  const listing = readUserText(join(from, list));
  const verified = names.map(async (name) => {
    const [path, sha256] = [join(from, name), expectedChecksum(name, listing, join(from, list))];
    progress(context, `verifying ${name}`);
    const actual = await sha256Of(path, context);
    if (actual === sha256) return { name, path, sha256 };
    const message = `${path} has the SHA-256 ${actual}, and ${list} says ${sha256}.`;
    const fix = `Copy both files again from ${origin}`;
    throw refusal("offline.checksum", message, fix, path);
  });
  return Promise.all(verified);
}

function expectedChecksum(name: string, listing: string, source: string): string {
  const sha256 = checksumOf(name, listing);
  if (sha256) return sha256.toLowerCase();
  throw refusal(
    "rke2.unlisted-file",
    `${source} has no checksum for ${name}.`,
    "Check that it is the release's own list. If the release has no such archive, set `cluster.images: pull`.",
    source,
  );
}
