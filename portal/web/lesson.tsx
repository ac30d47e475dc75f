import purify from "dompurify";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { LessonPage, LessonState, PageBlock } from "../api.js";
import { call, usePoll, useTry } from "./http.js";
import { copy, Dialog, isRunning, Notice, Problem, score } from "./parts.js";
import type { Desk } from "./workspace.js";

export interface Command {
  text: string;
  interrupts: boolean;
  host: number;
}

// No style and no class but ours, so that a page can hide no part of a command.
const ALLOWED = {
  ALLOWED_TAGS:
    "a b i u em strong del span div p br hr img pre code kbd sub sup ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td blockquote button".split(
      " ",
    ),
  ALLOWED_ATTR: ["href", "src", "alt", "start", "class", "data-run", "data-copy", "data-interrupt"],
  ALLOW_DATA_ATTR: false,
};

purify.addHook("afterSanitizeAttributes", (element) => {
  if (element.className !== "code") element.removeAttribute("class");
  if (!element.hasAttribute("href") || element.getAttribute("href") === "#apps") return;
  if (!/^(https?|mailto):/i.test(element.getAttribute("href") ?? "")) element.removeAttribute("href");
  element.setAttribute("target", "_blank");
  element.setAttribute("rel", "noopener noreferrer");
});

type Props = Desk & { onRun: (command: Command) => void; onApps: () => void };

export function Lesson(props: Props): VNode {
  const { lesson, lessonError } = props.seat;
  return (
    <section class="lesson" aria-label="Lesson">
      {lesson ? (
        <Steps key={`${lesson.lesson} ${lesson.step} ${lesson.finished}`} {...props} lesson={lesson} />
      ) : (
        <Problem failure={lessonError} />
      )}
    </section>
  );
}

function Steps({ seat, path, act, onRun, onApps, lesson }: Props & { lesson: LessonState }): VNode {
  const here = lesson.finished ? lesson.steps.length + 1 : Math.max(lesson.step, 1);
  const [number, setNumber] = useState(here);
  const [asking, setAsking] = useState<"solution" | "skip" | "retry">();
  const {
    value: page,
    failure,
    refresh,
  } = usePoll<LessonPage>(`${path}/page?step=${number}`, (known) => (known ? 600_000 : 3000));
  const trying = useTry();
  const result = useRef<HTMLDivElement>(null);
  const { verdict, job } = seat;
  const isChecking = isRunning(job) && job?.action === "lesson-check";
  useEffect(() => result.current?.scrollIntoView({ block: "nearest" }), [verdict?.output, verdict?.passed, isChecking]);

  const unfold = (what: "hint" | "solution"): void =>
    trying.attempt(() => call("POST", `${path}/page`, { step: number, [what]: true }).then(refresh));
  function onClick(event: MouseEvent): void {
    const target = (event.target as HTMLElement).closest<HTMLElement>("button, a, code");
    if (target?.getAttribute("href") === "#apps") return (event.preventDefault(), onApps());
    const text = target?.closest(".code")?.querySelector("code")?.textContent;
    if (!target || !text || target.matches("a, pre code")) return;
    if (target.dataset.run)
      return onRun({ text, host: Number(target.dataset.run), interrupts: "interrupt" in target.dataset });
    copy(text);
    target.classList.add("copied");
    setTimeout(() => target.classList.remove("copied"), 1200);
  }
  function draw(blocks: PageBlock[]): VNode[] {
    const nextHint = [...(page?.intro ?? []), ...(page?.body ?? [])].find(
      (block) => "summary" in block && !block.isSolution && !block.blocks,
    );
    return blocks.map((block) => {
      if ("html" in block) return <div dangerouslySetInnerHTML={{ __html: purify.sanitize(block.html, ALLOWED) }} />;
      if (block.blocks)
        return (
          <aside class="fold">
            <h4>{block.summary}</h4>
            {draw(block.blocks)}
          </aside>
        );
      return (
        <button
          class="folded"
          disabled={!block.isSolution && block !== nextHint}
          onClick={() => (block.isSolution ? setAsking("solution") : unfold("hint"))}
        >
          {block.summary}
        </button>
      );
    });
  }
  const step = lesson.steps[here - 1];
  const isBusy = isRunning(job);

  return (
    <>
      <header>
        <p>
          <strong>{lesson.lesson}</strong> {lesson.maxPoints > 0 && <span class="faint">{score(lesson)}</span>}
        </p>
        <nav class="steps" aria-label="Steps">
          {lesson.steps.map(({ title, status }, at) => (
            <button
              class={status}
              aria-current={at + 1 === number ? "step" : undefined}
              disabled={at + 1 > here}
              title={title}
              aria-label={`Step ${at + 1}, ${title}: ${status}`}
              onClick={() => setNumber(at + 1)}
            >
              {status === "passed" ? "✓" : at + 1}
            </button>
          ))}
        </nav>
      </header>
      <article onClick={onClick} tabindex={0}>
        <Problem failure={failure ?? trying.failure} />
        {page ? (
          <>
            {draw(page.intro)}
            {lesson.steps.length > 0 && <h2>{page.title}</h2>}
            {number === here && seat.printed && <pre class="output">{seat.printed}</pre>}
            {draw(page.body)}
            {number > lesson.steps.length && lesson.maxPoints > 0 && (
              <Notice tone="good">You have finished, with {score(lesson)}.</Notice>
            )}
          </>
        ) : (
          !failure && <p class="faint">Loading the page…</p>
        )}
        <div ref={result} class="result">
          {number === here && step && verdict && !isChecking && (
            <Notice tone={verdict.passed ? "good" : "warn"}>
              <strong>{verdict.passed ? "Solved." : "Not solved yet."}</strong>
              {verdict.output && <pre class="output">{verdict.output}</pre>}
            </Notice>
          )}
        </div>
      </article>
      {(step ?? number !== here) && (
        <footer>
          {number !== here ? (
            <button class="primary" onClick={() => setNumber(here)}>
              Back to {step ? `step ${here}` : "the end"}
            </button>
          ) : (
            <>
              {step?.status === "open" && (
                <button class="quiet" disabled={isBusy} onClick={() => setAsking("skip")}>
                  Skip
                </button>
              )}
              {lesson.canRetry && (
                <button class="quiet" disabled={isBusy} onClick={() => setAsking("retry")}>
                  Start over
                </button>
              )}
              <span class="gap" />
              <button
                class="primary"
                disabled={isBusy}
                onClick={() => act(step?.status === "open" ? "lesson-check" : "lesson-next")}
              >
                {isChecking
                  ? "Checking…"
                  : step?.status === "open"
                    ? "Check"
                    : here === lesson.steps.length
                      ? "Finish"
                      : "Next step"}
              </button>
            </>
          )}
        </footer>
      )}
      {asking === "solution" && (
        <Dialog
          title="Show the solution?"
          action="Show it"
          onAgree={() => unfold("solution")}
          onClose={() => setAsking(undefined)}
        >
          <p>It costs no points, but the record notes that you have seen it.</p>
        </Dialog>
      )}
      {asking === "skip" && (
        <Dialog
          title="Skip this step?"
          action="Skip it"
          onAgree={() => act("lesson-skip")}
          onClose={() => setAsking(undefined)}
        >
          <p>You get no points for it, and later steps may build on it.</p>
        </Dialog>
      )}
      {asking === "retry" && (
        <Dialog
          title="Start over?"
          action="Start over"
          isDangerous
          onAgree={() => act("lesson-retry")}
          onClose={() => setAsking(undefined)}
        >
          <p>The lab goes back to the lesson’s last checkpoint. All that you have done since is lost.</p>
        </Dialog>
      )}
    </>
  );
}
