import { stripVTControlCharacters } from "node:util";
import { cloneDeepWith } from "es-toolkit";
import { isSecret, redact, reveal } from "../../workstation/secrets.js";

const MASK = "[secret]";
const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|secret|token|credentials?|auth|api[_-]?key|(?:access|private)[_-]?key|key-data)`;

// Each keeps its first group. Every repetition before a match is bounded, so that a huge line costs linear time.
const PATTERNS = [
  /(:\/\/)[^\s/]{1,512}(?=@)/g,
  /(\b(?:Bearer|Basic) +)[\w+/.~=-]{8,}/g,
  new RegExp(
    String.raw`(${SECRET_NAME}(?:\\?["'])?(?:=|: {0,4}(?=\\?["']))\s{0,4})(?:\\?"[^"\n]*"|'[^'\n]*'|[^\s,&]+)`,
    "gi",
  ),
  /((?:passw(?:or)?d|passphrase|token|key-data): +|--(?:password|token) +)\S+/gi,
  /()\beyJ[\w-]{8,}(?:\.[\w-]+){0,2}/g,
  // A line of a key whose first line was cut off. A hexadecimal ID has no capitals, and a path has no digit among them.
  /()(?<![\w+/.-])(?=[A-Za-z\d+/]{0,60}[A-Z])(?=[A-Za-z\d+/]{0,60}\d)[A-Za-z\d+/]{60,}={0,2}/g,
];

/** Makes the secrets that a plan refers to known, so that they are masked wherever they turn up. */
export function learnSecrets(settings: unknown): void {
  cloneDeepWith(settings, (value) => {
    try {
      if (isSecret(value)) reveal(value);
    } catch {
      // One that cannot be read here is left to the patterns.
    }
    return undefined;
  });
}

/** A copy in which no text holds a secret or a control character. */
export function scrub<T>(evidence: T): T {
  return cloneDeepWith(evidence, (value) => (typeof value === "string" ? scrubText(value) : undefined));
}

function scrubText(text: string): string {
  const plain = stripVTControlCharacters(redact(text)).replace(/[^\P{Cc}\n\t]/gu, "");
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), redact(plain));
}
