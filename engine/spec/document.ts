// Reads YAML, and so JSON too, and remembers where everything is.
import { type Alias, type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter } from "yaml";
import { type ErrorCode, type Node, type Pair, parseDocument, visit, type YAMLMap } from "yaml";
import type { Path } from "../contracts/description.js";
import { messageOf, type Problem } from "../contracts/error.js";

export interface Position {
  line: number;
  column: number;
}

export interface LabDocument {
  /** Absent if the problems leave nothing to read. */
  content?: { value: unknown };
  problems: Problem[];
  sourceAt(path: Path): string | undefined;
  /** Where the value is, or else the nearest key on the way to it. */
  locate(path: Path, atKey?: boolean): Position;
}

const QUOTE = "Put the value in quotes if it has a colon or starts with a sign such as * & ! | > @ or %.";
const ALIGN = "Line up the keys of each map, and close every bracket and quote on this line and those above.";

// The parser's messages for these quote the text at fault, which may be a password.
const QUOTING_CODES = new Set<ErrorCode>(["UNEXPECTED_TOKEN", "TAG_RESOLVE_FAILED", "BAD_DIRECTIVE"]);

const SYNTAX: Partial<Record<ErrorCode, { message?: string; fix: string }>> = {
  TAB_AS_INDENT: { message: "A tab is used for indentation.", fix: "Indent with spaces." },
  MULTIPLE_DOCS: { message: "A second YAML document starts here.", fix: "Keep one lab in each file." },
  BAD_DQ_ESCAPE: {
    message: "A backslash between double quotes starts an escape, and this one is not valid.",
    fix: "Use single quotes in YAML, or write each backslash twice.",
  },
  BAD_SCALAR_START: { fix: QUOTE },
  TAG_RESOLVE_FAILED: { message: "A value that starts with ! is a YAML tag, and this one is unknown.", fix: QUOTE },
  BLOCK_AS_IMPLICIT_KEY: { fix: `${ALIGN} ${QUOTE}` },
};

// Room for every node of the largest lab to use a few anchors, but not for aliases that multiply.
const MOST_ALIASES = 50_000;

export function readDocument(text: string): LabDocument {
  const lines = new LineCounter();
  const options = {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: "error",
  } as const;
  const document = parseDocument(text.replace(/^\uFEFF/, ""), options);
  const positionOf = (offset = 0): Position => {
    const { line, col } = lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const problemAt: ProblemAt = (offset, message, fix) => ({ ...positionOf(offset), path: "", message, fix });

  const syntax = syntaxProblems(document, problemAt);
  const { anchored, unusable } = resolveAliases(document, problemAt);
  const fatal = syntax.length > 0 ? syntax : unusable;
  const { content, problem } = fatal.length > 0 ? {} : contentOf(document, problemAt);
  const find = (path: Path): Place => findPlace(document.contents, path, anchored);
  return {
    content,
    problems: [...fatal, ...(problem ? [problem] : []), ...duplicateKeys(document, problemAt, positionOf)],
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

type ProblemAt = (offset: number | undefined, message: string, fix: string) => Problem;

function syntaxProblems(document: Document, problemAt: ProblemAt): Problem[] {
  const unknownTags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
  const problems = [...document.errors, ...unknownTags].map(({ code, pos, message }) => {
    const cause = QUOTING_CODES.has(code) ? "something unexpected is here" : message;
    return problemAt(pos[0], SYNTAX[code]?.message ?? `This is not valid YAML: ${cause}.`, SYNTAX[code]?.fix ?? ALIGN);
  });
  // One slip often trips the parser several times on its line.
  return problems.filter((problem, index) => problem.line !== problems[index - 1]?.line);
}

function resolveAliases(document: Document, problemAt: ProblemAt): { anchored: Map<Alias, Node>; unusable: Problem[] } {
  const anchors = new Map<string, Node>();
  const anchored = new Map<Alias, Node>();
  const unusable: Problem[] = [];
  visit(document, {
    Value(_, node) {
      if (node.anchor) anchors.set(node.anchor, node);
    },
    Alias(_, alias, ancestors) {
      const node = anchors.get(alias.source);
      if (node && !ancestors.includes(node)) return void anchored.set(alias, node);
      const message = "A value that starts with * is a YAML alias, and no finished anchor of this name is above it.";
      unusable.push(problemAt(alias.range?.[0], message, `Define the anchor with & first. ${QUOTE}`));
    },
  });
  return { anchored, unusable };
}

function contentOf(document: Document, problemAt: ProblemAt): Pick<LabDocument, "content"> & { problem?: Problem } {
  try {
    return { content: { value: document.toJS({ maxAliasCount: MOST_ALIASES }) } };
  } catch (error) {
    const message = `The file's aliases cannot be expanded: ${messageOf(error)}.`;
    return { problem: problemAt(0, message, "Merge only maps with <<, and nest fewer aliases.") };
  }
}

function duplicateKeys(document: Document, problemAt: ProblemAt, positionOf: (offset?: number) => Position): Problem[] {
  const problems: Problem[] = [];
  visit(document, {
    Map(_, map) {
      const seen = new Map<unknown, number | undefined>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          const message = `The key "${key.source}" is a duplicate of the one on line ${positionOf(seen.get(key.value)).line}.`;
          problems.push(problemAt(key.range?.[0], message, "Keep one of the two."));
        } else seen.set(key.value, key.range?.[0]);
      }
    },
  });
  return problems;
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
