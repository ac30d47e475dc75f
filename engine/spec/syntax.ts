// What can be wrong with a file as YAML, before its meaning is looked at.
import { type Alias, type Document, type ErrorCode, isMap, isScalar, type Node, visit, type YAMLMap } from "yaml";
import { messageOf, type Problem } from "../contracts/error.js";

const QUOTE = "Put the value in quotes if it has a colon or starts with a sign such as * & ! | > @ or %.";
const ALIGN = "Line up the keys of each map, and close every bracket and quote on this line and those above.";

// The parser's messages for these quote the text at fault, which may be a password.
const QUOTING_CODES = new Set<ErrorCode>(["UNEXPECTED_TOKEN", "TAG_RESOLVE_FAILED", "BAD_DIRECTIVE"]);

const SYNTAX: Partial<Record<ErrorCode, { message?: string; fix: string }>> = {
  TAB_AS_INDENT: { message: "A tab is used for indentation.", fix: "Indent with spaces." },
  MULTIPLE_DOCS: { message: "A second YAML document starts here.", fix: "Keep one document in each file." },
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

export type ProblemAt = (offset: number | undefined, message: string, fix: string) => Problem;

/** Text copied from a web page looks right, and either trips the parser or ends up inside a key. */
export function falseSpaces(source: string, problemAt: ProblemAt): Problem[] {
  const message = "A no-break space is here, which YAML does not take for a space.";
  return [...source.matchAll(/^([ -]*(?:\w+:)?)\u00A0/gm)].map(({ index, 1: before = "" }) =>
    problemAt(index + before.length, message, "Type ordinary spaces in its place."),
  );
}

/** A forum's code block, pasted whole. It would trip the parser on every line. */
export function codeFences(source: string, problemAt: ProblemAt): Problem[] {
  return [...source.matchAll(/^```/gm)].map(({ index }) =>
    problemAt(index, "This line is the fence of a Markdown code block.", "Remove it."),
  );
}

export const CURLY_QUOTE = {
  message: "A curly quote is here, as forums and word processors write them, and it quotes nothing.",
  fix: "Type straight quotes in their place.",
};

export function curlyQuotes(document: Document, problemAt: ProblemAt): Problem[] {
  const problems: Problem[] = [];
  visit(document, {
    Scalar(_, { type, source = "", range }) {
      if (type !== "PLAIN" || !/^[“”‘’„]/.test(source)) return;
      problems.push(problemAt(range?.[0], CURLY_QUOTE.message, CURLY_QUOTE.fix));
    },
  });
  return problems.filter((problem, index) => problem.line !== problems[index - 1]?.line);
}

export function syntaxProblems(document: Document, problemAt: ProblemAt): Problem[] {
  const unknownTags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
  const problems = [...document.errors, ...unknownTags].map(({ code, pos, message }) => {
    const cause = QUOTING_CODES.has(code) ? "something unexpected is here" : message;
    return problemAt(pos[0], SYNTAX[code]?.message ?? `This is not valid YAML: ${cause}.`, SYNTAX[code]?.fix ?? ALIGN);
  });
  // One slip often trips the parser several times on its line.
  return problems.filter((problem, index) => problem.line !== problems[index - 1]?.line);
}

export function resolveAliases(
  document: Document,
  problemAt: ProblemAt,
): { anchored: Map<Alias, Node>; unusable: Problem[] } {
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

export function contentOf(
  document: Document,
  problemAt: ProblemAt,
): { content?: { value: unknown }; problem?: Problem } {
  try {
    return { content: { value: document.toJS({ maxAliasCount: MOST_ALIASES }) } };
  } catch (error) {
    const message = `The file's aliases cannot be expanded: ${messageOf(error)}.`;
    return { problem: problemAt(0, message, "Merge only maps with <<, and nest fewer aliases.") };
  }
}

export function duplicateKeys(
  document: Document,
  problemAt: ProblemAt,
  positionOf: (offset?: number) => { line: number },
): Problem[] {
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

/** As rke reads them: the later of two values wins, but a later map is read into the earlier one. */
export function mergeDuplicates(document: Document): void {
  visit(document, {
    Map(_, map) {
      const seen = new Map<unknown, YAMLMap>();
      for (const { key, value } of map.items) {
        if (!isScalar(key) || !isMap(value)) continue;
        value.items = [...(seen.get(key.value)?.items.splice(0) ?? []), ...value.items];
        seen.set(key.value, value);
      }
    },
  });
}
