// reduce.js FOLDER: makes a recording for each cause that has none, from the evidence that --record has saved there.
// It keeps the fewest differences from the healthy lab with which the doctor says the same words.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { escapeRegExp, isEqual, isPlainObject, sortBy, union } from "es-toolkit";
import { judge } from "../../../dist/engine/doctor/judge.js";
import { allCauses, rulesFor } from "../../../dist/engine/doctor/rules.js";
import { FOLDER, healthyWith, tellingOf } from "./changes.js";

const LONG_TEXT = 300;
const healthy = healthyWith();

/** With the names, addresses and CA of the healthy lab, so that only what matters differs. */
function renamed(text) {
  const { lab } = JSON.parse(text);
  const names = new Map(
    lab.nodes.flatMap(({ name, internalAddress }, index) => {
      const twin = healthy.lab.nodes[index];
      return twin
        ? [
            [name, twin.name],
            [internalAddress, twin.internalAddress],
          ]
        : [];
    }),
  );
  if (lab.issued) names.set(lab.issued.ca.fingerprint, healthy.lab.issued.ca.fingerprint);
  const any = new RegExp(`(?<=\\W|\\\\n)(${[...names.keys()].map(escapeRegExp).join("|")})(?!\\w)`, "g");
  return JSON.parse(text.replace(any, (name) => names.get(name)));
}

function differences(from, to, path = []) {
  if (isEqual(from, to)) return [];
  const isAlike = isPlainObject(from) && isPlainObject(to) && !("error" in to);
  if (!isAlike) return [[path.join("/"), to ?? null]];
  return union(Object.keys(from), Object.keys(to)).flatMap((key) => differences(from[key], to[key], [...path, key]));
}

/** Drops ever smaller runs of items, for as long as the rest will do. */
function fewest(items, willDo) {
  for (let size = items.length; size > 0; size = Math.floor(size / 2)) {
    for (let at = 0; at < items.length;) {
      const rest = items.toSpliced(at, size);
      if (willDo(rest)) items = rest;
      else at += size;
    }
  }
  return items;
}

function shrunk(value, willDo) {
  if (typeof value === "string" && value.length > LONG_TEXT)
    return fewest(value.split("\n"), (lines) => willDo(lines.join("\n"))).join("\n");
  if (JSON.stringify(value).length <= LONG_TEXT) return value;
  const copy = Array.isArray(value) ? fewest(value, willDo).slice() : { ...value };
  for (const key of Object.keys(copy))
    copy[key] = shrunk(copy[key], (part) => willDo(Object.assign(structuredClone(copy), { [key]: part })));
  return copy;
}

function reduce(id, { evidence, rules, diagnosis }) {
  const told = tellingOf(id, diagnosis);
  const willDo = (entries) => {
    try {
      const again = judge(healthyWith(Object.fromEntries(entries)), rules);
      const isNew = (cause) => !diagnosis.causes.some((known) => known.id === cause.id);
      const isBroken = ({ summary }) => summary.includes("the evidence for");
      return isEqual(tellingOf(id, again), told) && !again.causes.some(isNew) && !again.checks.some(isBroken);
    } catch {
      return false;
    }
  };
  const entries = fewest(fewest(differences(healthy, evidence), willDo), willDo);
  for (const [index, [path, value]] of entries.entries())
    entries[index] = [path, shrunk(value, (less) => willDo(entries.with(index, [path, less])))];
  return { distro: evidence.lab.distro, told, changes: Object.fromEntries(fewest(entries, willDo)) };
}

const saved = await Promise.all(
  readdirSync(process.argv[2]).map(async (name) => {
    const evidence = renamed(readFileSync(join(process.argv[2], name), "utf8"));
    const rules = await rulesFor(evidence.lab.distro);
    return { evidence, rules, diagnosis: judge(evidence, rules) };
  }),
);
mkdirSync(FOLDER, { recursive: true });
for (const { id, find, proof } of await allCauses()) {
  const file = new URL(`${id}.json`, FOLDER);
  if (existsSync(file) || proof || (!find && id !== "unknown")) continue;
  const [best] = sortBy(
    saved.filter(({ diagnosis }) => tellingOf(id, diagnosis)),
    [
      ({ diagnosis }) => tellingOf(id, diagnosis).as,
      ({ diagnosis }) => diagnosis.causes.length,
      ({ evidence }) => Number(evidence.lab.distro !== "rke") + Number(evidence.lab.nodes.length !== 3),
    ],
  );
  if (best) writeFileSync(file, `${JSON.stringify(reduce(id, best), null, 1)}\n`);
  console.log(`${id}: ${best ? "recorded" : "not seen"}`);
}
