// A lesson's page as HTML, which the browser sanitises before it shows it. What is folded is not sent.
import { readFileSync, statSync } from "node:fs";
import { extname, posix } from "node:path";
import { escape } from "es-toolkit/string";
import { attempt } from "es-toolkit/util";
import { Marked, type Token } from "marked";
import { fileIn } from "../engine/lessons/format/folder.js";
import { commandOf, isFold, type Block } from "../engine/lessons/page/parse.js";
import type { Traffic } from "../engine/lessons/page/placeholders.js";
import { viewOf, type Unfolding, type View } from "../engine/lessons/page/view.js";
import { currentLesson } from "../stacks/lessons/session.js";
import type { LessonPage, PageBlock } from "./api.js";
import type { Seat } from "./seat.js";

const LARGEST_PICTURE = 2e6;
const PICTURES: Record<string, string> = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".gif": "gif",
  ".webp": "webp",
  ".svg": "svg+xml",
};
// Such as <pod-name>, which the author meant as text.
const NO_TAG =
  /<(?!\/?(a|b|i|u|em|strong|span|div|p|br|hr|img|center|pre|code|kbd|su[bp]|[uo]l|li|h[1-6]|table|thead|tbody|t[rdh]|blockquote)[\s/>]|!--)/gi;

export async function lessonPage(seat: Seat, unfolding: Unfolding, traffic: Traffic): Promise<LessonPage> {
  const [{ lesson, progress }, { plan }] = await Promise.all([currentLesson(seat.place.file()), seat.lab()]);
  const { number, step, intro, body, opens } = viewOf({ plan, lesson, progress }, unfolding, traffic);
  function render({ page, blocks }: View["body"]): PageBlock[] {
    const picture = (name: string): string =>
      pictureAt(lesson.folder, posix.join(posix.dirname(page?.path ?? "."), name));
    const marked = new Marked({
      renderer: {
        code: (token) => `<div class="code"><pre><code>${escape(token.text)}</code></pre>${buttonFor(token)}</div>`,
        codespan: (token) =>
          `<span class="code"><code>${escape(token.text)}</code>${commandOf(token) || (token as { mark?: string }).mark ? buttonFor(token) : ""}</span>`,
        html: ({ text }) => text.replace(NO_TAG, "&lt;").replace(/(?<=<img [^>]*src=")[^"]*/gi, picture),
        image: ({ href, text }) => `<img src="${picture(href)}" alt="${escape(text)}">`,
      },
    });
    const draw = (some: Block[]): PageBlock[] =>
      some.map((block) =>
        isFold(block)
          ? {
              summary: block.summary,
              isSolution: block.isSolution,
              blocks: opens(block) ? draw(block.blocks) : undefined,
            }
          : { html: marked.parser([block]) },
      );
    return draw(blocks);
  }
  return { number, title: step?.title ?? "Finished", intro: render(intro), body: render(body) };
}

function buttonFor(token: Token): string {
  const command = commandOf(token);
  if (!command) return '<button data-copy="">Copy</button>';
  return `<button data-run="${command.host}"${command.interrupts ? ' data-interrupt=""' : ""}>Run</button>`;
}

/** Inside the page, since the browser would ask for it without the session's token. */
function pictureAt(folder: string, name: string): string {
  const [, path] = attempt(() => fileIn(folder, decodeURI(name)));
  const type = PICTURES[extname(name).toLowerCase()];
  return path && type && statSync(path).size <= LARGEST_PICTURE
    ? `data:image/${type};base64,${readFileSync(path, "base64")}`
    : "";
}
