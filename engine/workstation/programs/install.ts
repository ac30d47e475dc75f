import { chmod, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { execa } from "execa";
import { unzipSync } from "fflate";
import { decompress } from "fzstd";
import { extract } from "tar";
import { LabError, outage } from "../../contracts/error.js";
import { progress, type Context } from "../../contracts/events.js";
import { moveIntoPlace, WHOLE_TREE } from "../busy-files.js";
import { requireDisk } from "../capacity.js";
import { condaPackage } from "../conda.js";
import { download } from "../download.js";
import { cacheFolder, packagePath } from "../paths.js";
import { checksumFor } from "../pins.js";
import { fileOf, goArch, type Program, type Source } from "./definitions.js";
import { findOnPath } from "./on-path.js";

type SourceOf<Kind> = Extract<Source, { kind: Kind }>;

const LARGEST_PROGRAM = 2 ** 29;

/** Builds with the same settings share Go's cache. The linker drops debug information, so none is compiled. */
export const GO_BUILD = {
  flags: ["-mod=readonly", "-buildvcs=false", "-gcflags=all=-dwarf=false"],
  env: { GOWORK: "off", CGO_ENABLED: "0" },
};

/** Makes `<root>/bin/<program>`, with whatever else its release holds. `root` appears whole or not at all. */
export async function install(program: Program, source: Source, root: string, context: Context): Promise<void> {
  await requireDisk(root, LARGEST_PROGRAM, program.name);
  const draft = `${root}.partial`;
  const executable = join(draft, "bin", fileOf(program));
  await rm(draft, WHOLE_TREE);
  await mkdir(dirname(executable), { recursive: true });
  try {
    if (source.kind === "release") await fromRelease(program, source, executable, context);
    else if (source.kind === "go") await fromGo(program, source, executable, context);
    else await fromConda(program, source, draft, context);
    await chmod(executable, 0o755);
    await rm(root, WHOLE_TREE);
    await moveIntoPlace(draft, root);
  } finally {
    await rm(draft, WHOLE_TREE);
  }
}

async function fromRelease(
  program: Program,
  source: SourceOf<"release">,
  executable: string,
  context: Context,
): Promise<void> {
  const asset = posix.basename(source.url);
  const file = join(cacheFolder(), "downloads", `${source.version}-${program.nodeCpu ?? ""}${asset}`);
  await download({ url: source.url, to: file, ...(await checksumFor(source, context)) }, context);

  // Each archive keeps its programs in one folder.
  const bin = dirname(executable);
  if (asset.endsWith(".tar.gz"))
    await extract({ file, cwd: bin, strip: source.hasNoFolder ? 0 : 1, strict: true, preserveOwner: false });
  else if (asset.endsWith(".zip")) await unzipFlat(file, bin);
  else await moveIntoPlace(file, executable);
  await rm(file, { force: true });
}

async function unzipFlat(file: string, folder: string): Promise<void> {
  const entries = unzipSync(await readFile(file), { filter: ({ name }) => !name.endsWith("/") });
  for (const [name, content] of Object.entries(entries)) {
    await writeFile(join(folder, name.replace(/.*[/\\]/, "")), content);
  }
}

async function fromGo(program: Program, source: SourceOf<"go">, executable: string, context: Context): Promise<void> {
  const [go] = findOnPath("go");
  if (!go) throw failure(program, "Go, which could build it, is not on PATH.");
  const version = source.versionVariable ? ` -X ${source.versionVariable}=v${source.version}` : "";
  const flags = ["-v", ...GO_BUILD.flags, "-ldflags", `-s -w${version}`];
  progress(context, `building ${program.name} with Go, which takes minutes the first time`);
  const build = execa(go, ["build", ...flags, "-o", executable, source.main], {
    cwd: packagePath("pins", source.pins ?? program.name),
    env: { ...GO_BUILD.env, ...(program.nodeCpu && { GOOS: "linux", GOARCH: goArch(program.nodeCpu) }) },
    reject: false,
    cancelSignal: context.signal,
  });
  let reported = Date.now();
  for await (const line of build.iterable({ from: "stderr" })) {
    if (Date.now() - reported < 1000) continue;
    progress(context, `building ${program.name}: ${line}`);
    reported = Date.now();
  }
  const { failed, stderr, shortMessage } = await build;
  if (failed)
    throw failure(program, `Go could not build it: ${stderr.split("\n").slice(-3).join(" ") || shortMessage}`);
}

/** A `.conda` file is a zip that holds the package's files as `pkg-*.tar.zst`. */
async function fromConda(program: Program, source: SourceOf<"conda">, root: string, context: Context): Promise<void> {
  const archive = await readFile(await condaPackage(source.package, source.version, context, program.nodeCpu));
  progress(context, `unpacking ${program.name}`);
  const file = join(root, "package.tar");
  for (const payload of Object.values(unzipSync(archive, { filter: ({ name }) => name.startsWith("pkg-") }))) {
    await writeFile(file, decompress(payload));
  }
  await extract({ file, cwd: root, strict: true, preserveOwner: false }, [`bin/${program.name}`]);
  await rm(file);
}

function failure({ name, advice }: Program, message: string): LabError {
  return outage("program.source", message, advice, name);
}
