// Ansible takes an INI value for a Python literal if it is one, and else for text.

const TOKEN = /\s*(?:#.*|([uU]?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|[-+]?[\w.]+|\S))/gy;
const WORDS = new Map<string, unknown>([
  ["True", true],
  ["False", false],
  ["None", null],
]);
const NUMBER = /^[-+]?(0+|[1-9]\d*|(\d+\.\d*|\.\d+)(e\d+)?|\d+e\d+|0x[\da-f]+|0o[0-7]+)$/i;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };
const DEEPEST = 50;

class NotALiteral extends Error {}

export function readLiteral(text: string): unknown {
  // Reversed, so that the next one is cheap to take.
  const tokens = [...text.matchAll(TOKEN)].flatMap(([, token]) => token ?? []).reverse();
  const takes = (token: string): boolean => tokens.at(-1) === token && Boolean(tokens.pop());

  function itemsUntil<Item>(end: string | undefined, read: () => Item): { items: Item[]; hasComma: boolean } {
    const ends = (): boolean => (end === undefined ? tokens.length === 0 : takes(end));
    const items: Item[] = [];
    while (!ends()) {
      items.push(read());
      if (takes(",")) continue;
      if (ends()) return { items, hasComma: items.length > 1 };
      throw new NotALiteral();
    }
    return { items, hasComma: true };
  }

  function tuple(end: string | undefined, depth: number): unknown {
    const { items, hasComma } = itemsUntil(end, () => value(depth));
    return hasComma ? items : items[0];
  }

  function entry(depth: number): [string, unknown] {
    const key = value(depth);
    if (!takes(":")) throw new NotALiteral();
    return [String(key), value(depth)];
  }

  function value(depth: number): unknown {
    const token = tokens.pop() ?? "";
    if (depth > DEEPEST) throw new NotALiteral();
    if (token === "[") return itemsUntil("]", () => value(depth + 1)).items;
    if (token === "(") return tuple(")", depth + 1);
    if (token === "{") return Object.fromEntries(itemsUntil("}", () => entry(depth + 1)).items);
    if (WORDS.has(token)) return WORDS.get(token);
    if (NUMBER.test(token)) return (token.startsWith("-") ? -1 : 1) * Number(token.replace(/^[-+]/, ""));
    const [, , quoted] = /^u?(['"])(.*)\1$/is.exec(token) ?? [];
    if (quoted === undefined) throw new NotALiteral();
    return quoted.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/g, (all, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? all),
    );
  }

  try {
    return tokens.length === 0 ? text : tuple(undefined, 0);
  } catch (error) {
    if (error instanceof NotALiteral) return text;
    throw error;
  }
}
