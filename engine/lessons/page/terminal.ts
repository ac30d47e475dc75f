// Draws a page for a terminal. Only our own colours reach it.
import { unescape } from "es-toolkit/string";
import type { Token, Tokens } from "marked";
import wrapAnsi from "wrap-ansi";
import { formatTable } from "../../report/format.js";
import { printable, type Paint } from "../../report/text.js";
import { isFold, type Block, type Fold } from "./parse.js";

// Any other is text, such as <pod-name>.
const TAGS =
  /<!--[^]*?-->|<\/?(a|b|i|u|em|strong|span|div|p|center|font|pre|code|kbd|sub|sup|ul|ol|li|h[1-6]|hr|table|thead|tbody|tr|td|th)(\s[^>]*)?\/?>/gi;

export interface Canvas {
  columns: number;
  paint: Paint;
  opens(fold: Fold): boolean;
  /** Of a command that `lesson run` can run. */
  numberOf(token: Token): number | undefined;
}

export function drawPage(blocks: Block[], canvas: Canvas): string {
  return blocks
    .map((block) => draw(block, canvas))
    .filter((text) => text.trim() !== "")
    .join("\n\n");
}

function draw(block: Block, canvas: Canvas): string {
  const { paint, columns } = canvas;
  const within = (first: string, rest: string, blocks: Block[]): string =>
    first + drawPage(blocks, { ...canvas, columns: Math.max(columns - 3, 20) }).replaceAll("\n", `\n${rest}`);
  if (isFold(block)) {
    const title = paint("bold", printable(block.summary));
    if (canvas.opens(block)) return `▾ ${title}\n${within("  ", "  ", block.blocks)}`;
    return `▸ ${title} ${paint("dim", `(labwright lesson show --${block.isSolution ? "solution" : "hint"})`)}`;
  }
  const token = block as Tokens.Generic;
  switch (token.type) {
    case "heading":
      return paint("bold", inline(token.tokens, canvas));
    case "code": {
      // Not wrapped, so that it can be copied.
      const lines = printable((token as Tokens.Code).text.replaceAll("\t", "    ")).split("\n");
      const number = canvas.numberOf(token);
      return [...(number ? [paint("dim", `[${number}]`)] : []), ...lines.map((line) => paint("green", line))].join(
        "\n",
      );
    }
    case "blockquote":
      return within(paint("dim", "│ "), paint("dim", "│ "), token.tokens ?? []);
    case "list": {
      const { items, ordered, start } = token as Tokens.List;
      const bullet = (at: number): string => (ordered ? `${(start || 1) + at}. ` : "• ");
      return items.map((item, at) => within(bullet(at), " ".repeat(bullet(at).length), item.tokens)).join("\n");
    }
    case "table": {
      const { header, rows } = token as Tokens.Table;
      return formatTable([header, ...rows].map((row) => row.map(({ tokens }) => inline(tokens, canvas))));
    }
    case "hr":
      return paint("dim", "─".repeat(columns));
    case "space":
    case "def":
      return "";
    default:
      return wrapAnsi(inline(token.tokens ?? [token], canvas).trim(), columns);
  }
}

function inline(tokens: Token[] = [], canvas: Canvas): string {
  const { paint } = canvas;
  const one = (token: Tokens.Generic & { text?: string; href?: string }): string => {
    const [text, href] = [printable(token.text ?? token.raw), printable(token.href ?? "")];
    const inner = (): string => inline(token.tokens, canvas);
    switch (token.type) {
      case "codespan": {
        const number = canvas.numberOf(token);
        return paint("green", `\`${text}\``) + (number ? paint("dim", ` [${number}]`) : "");
      }
      case "strong":
        return paint("bold", inner());
      case "link":
        return text === href ? href : `${inner()} (${href})`;
      case "image":
        return paint("dim", `[picture: ${text || href}]`);
      case "br":
        return "\n";
      case "html":
        return plain(
          text
            .replace(/<br ?\/?>/gi, "\n")
            .replace(/<img [^>]*?src="([^"]*)"[^>]*>/gi, "[picture: $1]")
            .replace(TAGS, ""),
        );
      default:
        return token.tokens ? inner() : plain(text.replaceAll("\n", " "));
    }
  };
  return tokens.map(one).join("");
}

function plain(text: string): string {
  return unescape(text.replaceAll("&nbsp;", " "));
}
