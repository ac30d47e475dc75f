// The pages' own files. They hold nothing of any lab, so anyone may have them.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { packagePath } from "../engine/workstation/paths.js";

const MODULES = {
  preact: import.meta.resolve("preact"),
  "preact/hooks": import.meta.resolve("preact/hooks"),
  "preact/jsx-runtime": import.meta.resolve("preact/jsx-runtime"),
  dompurify: import.meta.resolve("dompurify"),
  "@xterm/xterm": import.meta.resolve("@xterm/xterm/lib/xterm.mjs"),
  "@xterm/addon-fit": import.meta.resolve("@xterm/addon-fit/lib/addon-fit.mjs"),
};
const IMPORTS = JSON.stringify({
  imports: Object.fromEntries(Object.keys(MODULES).map((name) => [name, `/assets/${name}.js`])),
});

// xterm.js writes styles of its own.
export const CONTENT_POLICY = [
  "default-src 'none'",
  `script-src 'self' 'sha256-${createHash("sha256").update(IMPORTS).digest("base64")}'`,
  "style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'",
  "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
].join("; ");

/** By their paths in a URL. */
export function readAssets(): Map<string, { type: string; content: Buffer | string }> {
  const [built, written] = [packagePath("dist", "portal"), packagePath("portal", "web")];
  const files: (readonly [string, string | URL])[] = [
    ...Object.entries(MODULES).map(([name, url]) => [`${name}.js`, new URL(url)] as const),
    ["xterm.css", new URL(import.meta.resolve("@xterm/xterm/css/xterm.css"))],
    ["style.css", join(written, "style.css")],
    ["api.js", join(built, "api.js")],
    ...readdirSync(join(built, "web"))
      .filter((name) => name.endsWith(".js"))
      .map((name) => [`web/${name}`, join(built, "web", name)] as const),
  ];
  const page = readFileSync(join(written, "index.html"), "utf8").replace(
    "<!-- imports -->",
    `<script type="importmap">${IMPORTS}</script>`,
  );
  return new Map<string, { type: string; content: Buffer | string }>([
    ["/", { type: ".html", content: page }],
    ...files.map(([name, path]) => [`/assets/${name}`, { type: extname(name), content: readFileSync(path) }] as const),
  ]);
}
