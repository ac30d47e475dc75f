// Markdown with Killercoda's marks: `{{exec}}` and the like after code, and `<details>` around what is folded.
import { Marked, type Token, type Tokens } from "marked";

export interface Fold {
  type: "fold";
  summary: string;
  isSolution: boolean;
  blocks: Block[];
}

export type Block = Token | Fold;

export interface Command {
  text: string;
  /** Ctrl-C comes first. */
  interrupts: boolean;
  /** 0 is the lesson's first machine. */
  host: number;
}

const FENCE =
  /^([ \t>]*(?:[-*+] +|\d+\. +)?)(`{3,}|~{3,})([^`\n]*)\n([^]*?)^([ \t>]*)\2[`~]*[ \t]*(\{\{[^}\n]*\}\}.*)?$/.source;
const DETAILS = /<details\b[^>]*>\s*(?:<summary\b[^>]*>([^]*?)<\/summary>)?|<\/details>/.source;
const PARTS = new RegExp(`${FENCE}|\`[^\`\\n]+\`|${DETAILS}`, "gim");
const MARKS = /\{\{((?:exec|copy|open)[^}\n]*)?\}\}/.source;

const lexer = new Marked({
  extensions: [
    {
      name: "codespan",
      level: "inline",
      tokenizer(source) {
        const [raw, , text, mark = ""] = new RegExp(`^(\`+)([^\`]+)\\1${MARKS}`).exec(source) ?? [];
        return raw ? { type: "codespan", raw, text: text?.trim(), mark } : undefined;
      },
    },
  ],
});

export function parsePage(markdown: string): Block[] {
  const open: Block[][] = [[]];
  let [pending, from] = ["", 0];
  const flush = (): void => {
    open.at(-1)?.push(...lexer.lexer(pending));
    pending = "";
  };
  for (const found of markdown.matchAll(PARTS)) {
    const [whole, before, fence, language, code, indent, mark, summary] = found;
    pending += withoutBreaks(markdown.slice(from, found.index));
    from = found.index + whole.length;
    // A fence right after a line of HTML would be a part of that. Its mark moves to where Markdown keeps it.
    if (fence)
      pending += `${/^[ \t]*$/.test(before ?? "") ? "\n" : ""}${before}${fence}${language?.trim() || "plain"} ${mark ?? ""}\n${code}${indent}${fence}`;
    else if (whole.startsWith("`")) pending += whole;
    else if (whole.startsWith("</")) {
      flush();
      if (open.length > 1) open.pop();
    } else {
      flush();
      const title = summary?.replace(/<[^>]*>/g, "").trim() || "Details";
      const fold: Fold = { type: "fold", summary: title, isSolution: /solution|answer|solve/i.test(title), blocks: [] };
      open.at(-1)?.push(fold);
      open.push(fold.blocks);
    }
  }
  pending += withoutBreaks(markdown.slice(from));
  flush();
  return open[0] ?? [];
}

/** A line that is only a break would turn the Markdown below it into HTML. */
function withoutBreaks(text: string): string {
  return text.replace(/(?<=\n)[ \t]*(<br ?\/?>[ \t]*)+(?=\n)/gi, "");
}

export function isFold(block: Block): block is Fold {
  return block.type === "fold";
}

/** Undefined unless a click runs it. */
export function commandOf(token: Token): Command | undefined {
  if (token.type !== "code" && token.type !== "codespan") return undefined;
  const { text, lang = "", mark = new RegExp(MARKS).exec(lang)?.[1] } = token as Tokens.Code & { mark?: string };
  if (!mark?.startsWith("exec")) return undefined;
  return { text, interrupts: mark.includes("interrupt"), host: Number(/HOST(\d)/.exec(mark)?.[1] ?? 1) - 1 };
}

/** In their order, each with the token that holds it. */
export function commandsIn(blocks: Block[], opens: (fold: Fold) => boolean = () => true): Map<Token, Command> {
  const found = new Map<Token, Command>();
  for (const block of blocks) {
    if (isFold(block)) for (const entry of opens(block) ? commandsIn(block.blocks, opens) : []) found.set(...entry);
    else
      void lexer.walkTokens([block], (token) => {
        const command = commandOf(token);
        if (command) found.set(token, command);
      });
  }
  return found;
}
