// What happens when a page is reached: its checkpoint, its fault and its scripts. Each page is opened once.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { LabError } from "../../engine/contracts/error.js";
import { runTask, warn, type Context } from "../../engine/contracts/events.js";
import { injectedInto, saveInjected } from "../../engine/doctor/exercises/record.js";
import { isOurs } from "../../engine/lessons/format/find.js";
import { pagesOf, type Lesson, type Page, type Step } from "../../engine/lessons/lesson.js";
import { hostNamed, prepareNodes } from "../../engine/lessons/node/prepare.js";
import { runOnNode, startOnNode } from "../../engine/lessons/node/scripts.js";
import { fillNames } from "../../engine/lessons/page/placeholders.js";
import { changeProgress, changeStep, progressOf } from "../../engine/lessons/progress.js";
import type { Confirm } from "../confirm.js";
import type { Session } from "./session.js";

const SECONDS = { foreground: 600, background: 3600, awaited: 20 };

export interface Manner {
  confirm: Confirm;
  skipsCheckpoints?: boolean;
}

/** Returns the digest of what was agreed to. It asks again once a script has changed. */
export async function agreeToScripts(lesson: Lesson, agreed: string | undefined, confirm: Confirm): Promise<string> {
  const scripts = pagesOf(lesson).flatMap(({ background }) => background ?? []);
  const digest = createHash("sha256").update(JSON.stringify(scripts)).digest("hex");
  if (scripts.length > 0 && digest !== agreed && !isOurs(lesson)) {
    const paths = [...new Set(scripts.map(({ path }) => path))].join(", ");
    await confirm(
      `This lesson runs scripts that you do not see, as root on the lab's first node: ${paths}. They are in ${lesson.folder}.`,
    );
  }
  return digest;
}

/** Up to the page that the record has reached. Returns what their foreground scripts have printed. */
export async function openPages(session: Session, manner: Manner, context: Context): Promise<string> {
  const { name, lesson } = session;
  const { step, opened, agreed } = progressOf(name, lesson.folder);
  if (opened >= step) return "";
  const digest = await agreeToScripts(lesson, agreed, manner.confirm);
  const printed: string[] = [];
  for (let number = opened + 1; number <= step; number++) {
    const own = lesson.steps[number - 1];
    if (number === 0) await prepareNodes(lesson, session.fleet, context);
    if (own?.checkpoint && !manner.skipsCheckpoints) await saveStep(session, number, context);
    const page = number === 0 ? lesson.intro : (own ?? lesson.finish);
    if (page) printed.push(await runScripts(session, page, number, context));
    if (own?.fault) await injectFault(session, own.fault, context);
    changeProgress(name, lesson.folder, (progress) => Object.assign(progress, { opened: number, agreed: digest }));
  }
  return printed.filter(Boolean).join("\n");
}

/** A fault that the student has mended is only forgotten. */
export async function endFault(
  { file, name }: Session,
  { fault }: Step,
  isMended: boolean,
  context: Context,
): Promise<void> {
  const others = injectedInto(name).filter(({ id }) => id !== fault?.id);
  if (others.length === injectedInto(name).length) return;
  if (isMended) saveInjected(name, others);
  else await (await import("../faults.js")).undoFaults(file, fault?.id, context);
}

async function injectFault(
  session: Session,
  { id, node }: NonNullable<Step["fault"]>,
  context: Context,
): Promise<void> {
  if (injectedInto(session.name).some((injected) => injected.id === id)) return;
  const wish = { id, node: node && hostNamed(session.fleet, node).name };
  const faults = await import("../faults.js");
  await runTask(context, { phase: "command", title: "Break the lab" }, (context) =>
    faults.injectFault(session.file, wish, context),
  );
}

/** Before the step's scripts and its fault, so that a retry has them anew. */
async function saveStep({ file, name, lesson }: Session, number: number, context: Context): Promise<void> {
  if (progressOf(name, lesson.folder).steps[number - 1]?.checkpoint) return;
  const checkpoint = `lesson-${basename(lesson.folder)
    .replace(/[^\w.-]/g, "")
    .slice(0, 40)}-${number}`;
  // The checkpoint's copy of the record must name it too.
  changeStep(name, lesson.folder, number, { checkpoint });
  try {
    await (await import("../checkpoints.js")).saveCheckpoint(file, checkpoint, () => Promise.resolve(), context);
  } catch (error) {
    changeStep(name, lesson.folder, number, { checkpoint: undefined });
    if (!(error instanceof LabError) || error.fields.category !== "input") throw error;
    warn(context, `Step ${number} cannot be retried from a checkpoint. ${error.message}`);
  }
}

async function runScripts({ fleet }: Session, page: Page, number: number, context: Context): Promise<string> {
  const { background, foreground } = page;
  if (!background && !foreground) return "";
  return runTask(context, { phase: "command", title: `Set up ${page.title || "the lesson"}` }, async (context) => {
    const [host, log] = [hostNamed(fleet), `background${number}`];
    const ended =
      background &&
      (await startOnNode(
        host,
        { text: fillNames(background.text, fleet.plan), log, seconds: SECONDS.background },
        context,
      ));
    const ran =
      foreground && (await runOnNode(host, fillNames(foreground.text, fleet.plan), SECONDS.foreground, context));
    if (ran?.stoppedAt) warn(context, `${foreground?.path} was stopped after ${ran.stoppedAt} s.`);
    const failure = await ended?.(SECONDS.awaited);
    if (failure) warn(context, `${background?.path} failed on ${host.name}, with ${failure}`);
    return ran?.output ?? "";
  });
}
