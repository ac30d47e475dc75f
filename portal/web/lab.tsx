// The lab's picture, its doctor and its checkpoints.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Diagnosis, Finding } from "../api.js";
import { LessonChoice } from "./choices.js";
import { Dialog, duration, isRunning, moment, Notice, Said } from "./parts.js";
import type { Desk } from "./workspace.js";

const NODE_STATES = { running: "Running", stopped: "Stopped", faulty: "At fault", unknown: "Not seen yet" };
const SIGNS: Record<string, string> = { pass: "✓", fail: "✕", warn: "!" };

export function Lab({ me, seat, act }: Desk): VNode {
  const { nodes, gates, checkpoints, diagnosis, checkedSeconds, job } = seat;
  const [asking, setAsking] = useState<"save" | "lesson" | { name: string; savedAt: string }>();
  const [isBusy, close] = [isRunning(job), (): void => setAsking(undefined)];
  return (
    <>
      <div class="row">
        <h2 class="gap">Nodes</h2>
        {me.isManager && (
          <button disabled={isBusy} onClick={() => setAsking("lesson")}>
            Start a lesson
          </button>
        )}
        <button disabled={isBusy} onClick={() => act("check")}>
          Check now
        </button>
        <button class="primary" disabled={isBusy} onClick={() => act("doctor")}>
          Ask the doctor
        </button>
      </div>
      <ul class="nodes">
        {nodes.map(({ name, roles, state }) => (
          <li class={state} key={name}>
            <strong>{name}</strong>
            <span class={`badge ${state}`}>{NODE_STATES[state]}</span>
            <span class="faint">{roles.join(" · ") || "no role"}</span>
          </li>
        ))}
      </ul>
      {diagnosis ? (
        <Doctor {...diagnosis} />
      ) : (
        seat.trouble &&
        seat.state !== "building" &&
        seat.state !== "stopped" && (
          <Notice tone="warn">
            <Said text={seat.trouble} />
          </Notice>
        )
      )}

      <h2>
        Health gates{" "}
        {checkedSeconds !== undefined && <small class="faint">checked {duration(checkedSeconds)} ago</small>}
      </h2>
      {gates.length === 0 && (
        <p class="faint">{checkedSeconds === undefined ? "They have not run yet." : "They cannot run now."}</p>
      )}
      <ul class="gates">
        {gates.map(({ id, status, summary }) => (
          <li class={status} key={id} title={summary}>
            <span role="img" aria-label={status}>
              {SIGNS[status] ?? "–"}
            </span>{" "}
            {id}
          </li>
        ))}
      </ul>
      {gates
        .filter(({ status }) => status === "fail")
        .map(({ id, summary }) => (
          <p>
            <code>{id}</code> {summary}
          </p>
        ))}

      {checkpoints && (
        <>
          <div class="row">
            <h2 class="gap">Checkpoints</h2>
            <button disabled={isBusy} onClick={() => setAsking("save")}>
              Save a checkpoint
            </button>
          </div>
          <ul class="list">
            {checkpoints.toReversed().map((checkpoint) => (
              <li key={checkpoint.name}>
                {checkpoint.name} <span class="faint gap">{moment(checkpoint.savedAt)}</span>
                <button
                  class="quiet"
                  disabled={isBusy}
                  aria-label={`Reset to ${checkpoint.name}`}
                  onClick={() => setAsking(checkpoint)}
                >
                  Reset to this
                </button>
              </li>
            ))}
            {checkpoints.length === 0 && <li class="faint">None yet. Save one before you try something bold.</li>}
          </ul>
        </>
      )}
      {seat.expires && <p class="faint">This seat expires on {moment(seat.expires)}.</p>}

      {asking === "lesson" && (
        <LessonChoice whom="this lab" onChoose={(given) => act("lesson-start", given)} onClose={close} />
      )}
      {asking === "save" && (
        <Dialog title="Save a checkpoint?" action="Save" onAgree={() => act("checkpoint")} onClose={close}>
          <p>It takes the place of your earlier one, called “mine”. The nodes may restart, which ends your shells.</p>
        </Dialog>
      )}
      {typeof asking === "object" && (
        <Dialog
          title="Reset the lab?"
          action="Reset"
          isDangerous
          onAgree={() => act("reset", { name: asking.name })}
          onClose={close}
        >
          <p>
            It goes back to “{asking.name}” of {moment(asking.savedAt)}. All that was done since is lost, your steps in
            the lesson too.
          </p>
        </Dialog>
      )}
    </>
  );
}

function Doctor({ ok, hints, causes, workloads, changes }: Diagnosis): VNode {
  const finding =
    (tone: "bad" | "warn") =>
    ({ summary, evidence = [], fix }: Finding): VNode => (
      <Notice tone={tone}>
        <strong>
          <Said text={summary} />
        </strong>
        {evidence.map((line) => (
          <p class="faint">{line}</p>
        ))}
        {fix && (
          <p>
            <Said text={fix} />
          </p>
        )}
      </Notice>
    );
  return (
    <section aria-label="The doctor's findings">
      {ok && <Notice tone="good">The doctor finds no fault in the lab{workloads.length > 0 && " itself"}.</Notice>}
      {!ok && hints && (
        <Notice>
          <strong>This is an exercise, so the doctor only gives hints.</strong>
          {hints.map((hint) => (
            <p>
              <Said text={hint} />
            </p>
          ))}
        </Notice>
      )}
      {causes.map(finding("bad"))}
      {workloads.map(finding("warn"))}
      {changes.length > 0 && (
        <details>
          <summary>What has changed since the lab was healthy</summary>
          <ul>
            {changes.map((change) => (
              <li>{change}</li>
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}
