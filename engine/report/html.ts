import { escape } from "es-toolkit/string";
import { printable } from "./text.js";

export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

// Even text that slipped through could neither run nor fetch anything.
export const CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** A template in which every value is text, unless it is the result of another. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.map((text, index) => text + render(parts[index])).join(""));
}

/** Sets what a message has between backticks as code. It masks first, since a secret may hold one. */
export function withCode(message: string): Part {
  const pieces = printable(message).split(/`([^`]+)`/);
  return pieces.map((piece, index) => (index % 2 === 0 ? piece : html`<code>${piece}</code>`));
}

/** One file that needs no other. `style` is ours, and is not escaped. */
export function page({ title, style, head }: { title: string; style: string; head?: Part }, body: Markup): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}" />
        ${head}
        <title>${title}</title>
        ${new Markup(`<style>${style}</style>`)}
      </head>
      <body>
        ${body}
      </body>
    </html>`.text;
}

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join("");
  if (part instanceof Markup) return part.text;
  return part === undefined || part === false ? "" : escape(printable(String(part)));
}
