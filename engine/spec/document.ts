// Reads YAML, and so JSON too, and remembers where everything is.
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { Alias, Node, Pair, Tags, YAMLMap } from "yaml";
import type { Path } from "../contracts/description.js";
import type { Problem } from "../contracts/error.js";
import {
  codeFences,
  contentOf,
  curlyQuotes,
  duplicateKeys,
  falseSpaces,
  mergeDuplicates,
  resolveAliases,
  syntaxProblems,
} from "./syntax.js";
import type { ProblemAt } from "./syntax.js";

interface Position {
  line: number;
  column: number;
}

export interface LabDocument {
  /** Absent if the problems leave nothing to read. */
  content?: { value: unknown };
  problems: Problem[];
  /** YAML has nothing against them. */
  curlyQuotes: Problem[];
  sourceAt(path: Path): string | undefined;
  /** Where the value is, or else the nearest key on the way to it. */
  locate(path: Path, atKey?: boolean): Position;
}

export function readDocument(source: string, customTags: Tags = []): LabDocument {
  const lines = new LineCounter();
  const options = {
    lineCounter: lines,
    customTags,
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: "error",
  } as const;
  const document = parseDocument(source, options);
  const positionOf = (offset = 0): Position => {
    const { line, col } = lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const problemAt: ProblemAt = (offset, message, fix) => ({ ...positionOf(offset), path: "", message, fix });

  const syntax = syntaxProblems(document, problemAt);
  const duplicates = duplicateKeys(document, problemAt, positionOf);
  mergeDuplicates(document);
  // The first of several documents is whole.
  const isWhole = document.errors.length > 0 && document.errors.every(({ code }) => code === "MULTIPLE_DOCS");
  const { anchored, unusable } = resolveAliases(document, problemAt);
  const pasted = [...codeFences(source, problemAt), ...falseSpaces(source, problemAt)];
  const fatal = [pasted, isWhole ? [] : syntax, unusable].find((problems) => problems.length > 0) ?? [];
  const { content, problem } = fatal.length > 0 ? {} : contentOf(document, problemAt);
  const find = (path: Path): Place => findPlace(document.contents, path, anchored);
  return {
    content,
    problems: [...fatal, ...(isWhole ? syntax : []), ...(problem ? [problem] : []), ...duplicates],
    curlyQuotes: curlyQuotes(document, problemAt),
    sourceAt(path) {
      const { value } = find(path);
      return isScalar(value) ? value.source : undefined;
    },
    locate(path, atKey) {
      const { key, value } = find(path);
      const shown = !atKey && isScalar(value) && value.value !== null ? value : (key ?? document.contents);
      return positionOf(shown?.range?.[0]);
    },
  };
}

interface Place {
  /** The last key or list item that was found on the way. */
  key?: Node;
  /** Absent unless the whole path was found. */
  value?: unknown;
}

function findPlace(root: unknown, path: Path, anchored: Map<Alias, Node>): Place {
  const follow = (node: unknown): unknown => (isAlias(node) ? anchored.get(node) : node);
  const findPair = (map: YAMLMap, name: string): Pair | undefined =>
    map.items.findLast(({ key }) => isScalar(key) && String(key.value).split(/[:=]/)[0] === name) ??
    map.items
      .filter(({ key }) => isScalar(key) && key.source === "<<")
      .map(({ value }) => follow(value))
      .flatMap((merged) => (isSeq(merged) ? merged.items.map(follow) : [merged]))
      .map((merged) => (isMap(merged) ? findPair(merged, name) : undefined))
      .find((pair) => pair !== undefined);

  let place: Place = { value: root };
  for (const part of path) {
    const item: unknown = isSeq(place.value) && typeof part === "number" ? place.value.items[part] : undefined;
    const pair = isMap(place.value) ? findPair(place.value, String(part)) : { key: item, value: item };
    if (!pair || !isNode(pair.key)) return { key: place.key };
    place = { key: pair.key, value: follow(pair.value) };
  }
  return place;
}
