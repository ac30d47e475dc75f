import { mapValues, omit, omitBy } from "es-toolkit/object";
import { isPlainObject } from "es-toolkit/predicate";
import type { z } from "zod";
import type {
  Catalogue,
  DistroDescription,
  Finding,
  FoundNetwork,
  Path,
  Settings,
  TargetDescription,
} from "../contracts/description.js";
import { labSchema, type LabSchema } from "./lab-schema.js";
import { salvage, type Reading } from "./salvage.js";
import { findLiteralSecrets, isSecretReference } from "./secrets.js";

type Parsed = z.output<LabSchema>;
type LongForm<Key extends keyof Parsed> = Exclude<Parsed[Key], string>;

/** The sound part of a lab's settings: every key in its long form, every path absolute. */
export interface Draft extends Omit<Parsed, "target" | "cluster" | "proxy" | "registry" | "rancher"> {
  target: TargetDescription;
  targetSettings: Settings;
  /** What the workstation has, for a target that takes its network from there. */
  foundNetwork?: FoundNetwork;
  /** It is a pipeline's, or an earlier release has made it. So it has only the services and tools that it asks for. */
  getsNoDefaults?: boolean;
  distro: DistroDescription;
  cluster: { version?: string; byHand?: boolean; settings: Settings; options: Settings };
  rancher?: Exclude<Parsed["rancher"], boolean>;
  proxy?: LongForm<"proxy">;
  registry?: LongForm<"registry">;
}

export interface DraftReading extends Reading {
  resolvePath(path: string): string;
}

export function readDraft(settings: Settings, catalogue: Catalogue, reading: DraftReading): Draft {
  const resolve = (path: string): string => reading.resolvePath(path);
  const schema = labSchema(catalogue);
  // The copy also parts what YAML aliases share.
  const input = JSON.parse(JSON.stringify(omitBy(settings, (_, key) => /^x-|^\$schema$/.test(key)))) as Settings;
  salvage(schema, input, [], reading);
  const lab = schema.parse({ name: "lab", ...input });

  const { kind, ...targetInput } = expand(lab.target, "kind") ?? { kind: catalogue.defaults.target };
  const target = describe(catalogue.targets, kind);
  salvage(target.settings, targetInput, ["target"], reading);

  const cluster: LongForm<"cluster"> = expand(lab.cluster, "kind");
  const distro = describe(catalogue.distros, cluster?.kind ?? catalogue.defaults.distro);
  const own = cluster?.settings ?? {};
  for (const finding of findLiteralSecrets(own, ["cluster", "settings"])) reading.findings.refuse(finding);

  const rancher = lab.rancher === true ? {} : lab.rancher || undefined;
  const inValues = (lab.charts ?? []).flatMap(({ values }, index) => checkValues(values, ["charts", index, "values"]));
  for (const finding of [...inValues, ...findLiteralSecrets(rancher, ["rancher"])]) reading.findings.refuse(finding);

  return {
    ...lab,
    target: { ...target, images: target.imagesWith?.(targetInput) ?? target.images },
    targetSettings: resolveFiles(target.settings.safeParse(targetInput).data ?? {}, resolve, /File$/),
    distro,
    cluster: {
      version: cluster?.version,
      byHand: cluster?.byHand,
      settings: resolveFiles(distro.kubernetes?.resolvePaths(own, resolve) ?? own, resolve),
      options: resolveFiles(omit(cluster ?? {}, ["kind", "version", "byHand", "settings"]), resolve, /Folder$|^adopt$/),
    },
    rancher: resolveFiles(rancher, resolve),
    register: resolveFiles(lab.register, resolve),
    charts: lab.charts?.map((chart) => ({
      ...resolveFiles(chart, resolve, /^(path|valuesFile)$/),
      values: resolveFiles(chart.values, resolve),
    })),
    manifests: lab.manifests?.map(resolve),
    files: resolveFiles(lab.files, resolve, /^source$/),
    provision: resolveFiles(lab.provision, resolve, /^run$/),
    nodes: resolveFiles(lab.nodes, resolve, /File$/),
    proxy: resolveFiles(expand(lab.proxy, "url"), resolve),
    registry: resolveFiles(expand(lab.registry, "url"), resolve, /File$/),
  };
}

/** A chart may have a key that only looks like a secret's, and a file of values is taken as it is. */
function checkValues(values: unknown, path: Path): Finding[] {
  const otherwise = "If it is no secret, put it in a valuesFile.";
  if (isSecretReference(values))
    return [{ path, message: "These values read as a reference to a secret.", fix: otherwise }];
  return findLiteralSecrets(values, path).map((finding) => ({ ...finding, fix: `${finding.fix} ${otherwise}` }));
}

function expand<Long, Key extends string>(value: string | Long, key: Key): Long | Record<Key, string> {
  return typeof value === "string" ? ({ [key]: value } as Record<Key, string>) : value;
}

function describe<Description extends { kind: string }>(descriptions: Description[], kind: string): Description {
  const found = descriptions.find((description) => description.kind === kind);
  if (!found) throw new Error(`The catalogue has no description of ${kind}.`);
  return found;
}

/** Resolves the files of secrets, and the values of the keys that match `pathKeys`. */
function resolveFiles<Value>(root: Value, resolve: (path: string) => string, pathKeys?: RegExp): Value {
  const visit = (value: unknown, key: string): unknown => {
    if (typeof value === "string") return pathKeys?.test(key) ? resolve(value) : value;
    if (isSecretReference(value)) return "file" in value ? { file: resolve(value.file) } : value;
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    return isPlainObject(value) ? mapValues(value, (item, name) => visit(item, String(name))) : value;
  };
  return visit(root, "") as Value;
}
