import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Tile } from "../api.js";
import { call, useTry } from "./http.js";
import { copy, Dialog, duration, Health, isRunning, moment, Problem, Said, score } from "./parts.js";

interface Props {
  tile: Tile;
  isTicked: boolean;
  onTick: () => void;
  onCode: () => void;
}

export function SeatTile({ tile, isTicked, onTick, onCode }: Props): VNode {
  const { seat, owner, state, trouble, lesson, helpSeconds, job, expires, inExercise } = tile;
  const step = lesson?.steps[lesson.step - 1];
  return (
    <li id={`seat-${seat}`} class={`tile ${state} ${helpSeconds === undefined ? "" : "calls"}`}>
      <header>
        <input type="checkbox" aria-label={`Choose seat ${seat}`} checked={isTicked} onChange={onTick} />
        <a href={`#seat=${seat}`} title="Open this seat">
          <span class="faint">{seat}</span> <bdi>{owner ?? "Spare"}</bdi>
        </a>
        <Health seat={tile} />
      </header>
      {helpSeconds !== undefined && <p class="call">Calls for help · {duration(helpSeconds)}</p>}
      {job && isRunning(job) ? (
        <p class="working">
          {job.title}: {job.state === "waiting" ? "waiting for its turn" : job.progress || "running"}
        </p>
      ) : (
        trouble &&
        state !== "stopped" && (
          <p class={state === "building" ? "working" : "trouble"} title={trouble}>
            {state === "building" ? "Now: " : inExercise && "Exercise: "}
            <Said text={trouble} />
          </p>
        )
      )}
      {job?.error && (
        <p class="trouble" title={job.error.message}>
          {job.title} failed. <Said text={job.error.message} />
        </p>
      )}
      {job?.state === "done" && job.warnings.length > 0 && (
        <p class="trouble faint" title={job.warnings.join("\n")}>
          <Said text={job.warnings.at(-1) ?? ""} />
        </p>
      )}
      {lesson ? (
        <>
          <div class="bar" role="img" aria-label={score(lesson)}>
            {lesson.steps.map(({ status }, at) => (
              <span class={`${status} ${at + 1 === lesson.step && !lesson.finished ? "here" : ""}`} />
            ))}
          </div>
          <p>
            {lesson.finished || !step ? (
              `Finished, with ${score(lesson)}`
            ) : (
              <>
                {[...new Set([`Step ${lesson.step}`, step.title])].join(": ")}{" "}
                <span class="faint">· {duration(lesson.seconds)}</span>
              </>
            )}
          </p>
        </>
      ) : (
        <p class="faint">No lesson</p>
      )}
      <footer>
        <span class="faint gap">{expires && `Until ${moment(expires)}`}</span>
        <button class="quiet" aria-label={`Show the code of seat ${seat}`} onClick={onCode}>
          Code
        </button>
      </footer>
    </li>
  );
}

export function CodeOf({ tile, onClose }: { tile: Tile; onClose: () => void }): VNode {
  const [card, setCard] = useState<{ code: string; link: string; qr: string }>();
  const [isSure, setSure] = useState(false);
  const { failure, attempt } = useTry();
  const load = (revoke: boolean): void =>
    attempt(async () => setCard(await call("POST", `/codes/${tile.seat}`, { revoke })));
  useEffect(() => load(false), []);
  return (
    <Dialog title={`The code of ${tile.owner ?? `seat ${tile.seat}`}`} onClose={onClose}>
      <Problem failure={failure} />
      {card && (
        <div class="card">
          <img src={card.qr} alt="The link as a QR code" />
          <code>{card.code}</code>
          <div class="row">
            <button type="button" onClick={() => copy(card.link)}>
              Copy the link
            </button>
            <button
              type="button"
              class={isSure ? "danger" : ""}
              onClick={() => (isSure && load(true), setSure(!isSure))}
            >
              {isSure ? "Yes, sign the student out" : "Replace the code"}
            </button>
          </div>
        </div>
      )}
    </Dialog>
  );
}
