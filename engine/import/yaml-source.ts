import type { Tags } from "yaml";
import type { Path } from "../contracts/description.js";
import { readDocument } from "../spec/document.js";
import type { At, Notes } from "./notes.js";

/** Text that only Ansible's vault can read. */
export class Encrypted {}

export interface YamlSource {
  value: unknown;
  at(path: Path, atKey?: boolean): At;
  /** A scalar as it is spelt, which is what Go reads into text. */
  spelling(path: Path): string | undefined;
}

// rke and Ansible read YAML 1.1, where these words are flags.
const TAGS: Tags = [
  {
    tag: "tag:yaml.org,2002:bool",
    default: true,
    test: /^(?:[Yy]es|YES|[Oo]n|ON|[Nn]o|NO|[Oo]ff|OFF)$/,
    resolve: (word: string) => /^(?:yes|on)$/i.test(word),
  },
  { tag: "!unsafe", resolve: (text: string) => (/\{[{%#]/.test(text) ? `{% raw %}${text}{% endraw %}` : text) },
  { tag: "!vault", resolve: () => new Encrypted() },
];

/** Throws for a mistake in the YAML itself. */
export function readYaml(file: string, text: string, notes: Notes): YamlSource {
  const document = readDocument(text, TAGS);
  const problems = document.curlyQuotes.length > 0 ? document.curlyQuotes : document.problems;
  if (notes.isLenient && document.content)
    for (const { message, fix, ...place } of problems) notes.doubt(() => ({ file, ...place }), message, fix);
  else if (problems.length > 0) notes.throwProblems(problems.map((problem) => ({ file, ...problem })));
  return {
    value: document.content?.value,
    at: (path, atKey) => () => ({ file, ...document.locate(path, atKey) }),
    spelling: (path) => document.sourceAt(path),
  };
}
