// One lab: its lesson on the left, and its tools on the right.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Me, SeatState } from "../api.js";
import { Apps } from "./apps.js";
import { Files } from "./files.js";
import { call, session, usePoll, useTry } from "./http.js";
import { Lab } from "./lab.js";
import { Lesson, type Command } from "./lesson.js";
import { Empty, Health, isRunning, Notice, Problem, Said } from "./parts.js";
import { Terminal, type Keyboard } from "./terminal.js";

const TOOLS = { files: "Files", apps: "Applications", lab: "Lab" };

/** What each part of the workspace is given. */
export interface Desk {
  me: Me;
  seat: SeatState;
  /** Of the seat's routes. */
  path: string;
  act: (action: string, given?: object) => void;
}

export function Workspace({ me, number }: { me: Me; number: number }): VNode {
  const path = `/seats/${number}`;
  const { value: seat, failure, refresh } = usePoll<SeatState>(path, (now) => (isRunning(now?.job) ? 400 : 2000));
  const trying = useTry();
  const [chosen, setChosen] = useState(sessionStorage.getItem(path) ?? "");
  const [mayType, setMayType] = useState(false);
  const keyboards = useRef(new Map<string, Keyboard>()).current;
  const waiting = useRef(new Map<string, Command>()).current;
  const isInstructor = me.isClass && me.isManager;

  const choose = (tab: string): void => (sessionStorage.setItem(path, tab), setChosen(tab));
  const change = (method: string, below: string, body?: object): void =>
    trying.attempt(() => call(method, path + below, body).finally(refresh));
  const openTerminal = (node: string, command?: Command): void =>
    trying.attempt(async () => {
      const { id } = await call<{ id: string }>("POST", `${path}/terminals`, { node });
      if (command) waiting.set(id, command);
      choose(id);
      refresh();
    });
  const first = seat?.nodes[0]?.name;
  useEffect(() => void (first && !isInstructor && seat.terminals.length === 0 && openTerminal(first)), [first]);

  if (!seat || (failure && failure.status >= 400 && failure.status < 500))
    return (
      <Empty title={failure?.message ?? "Opening the lab…"}>
        <p>{failure?.fix}</p>
        {failure &&
          (isInstructor ? <a href="#">Back to the class</a> : <button onClick={() => session.end()}>Sign out</button>)}
      </Empty>
    );

  const { terminals, nodes, job } = seat;
  const tab = chosen in TOOLS || terminals.some(({ id }) => id === chosen) ? chosen : (terminals[0]?.id ?? "");
  const desk: Desk = { me, seat, path, act: (action, given = {}) => change("POST", `/actions/${action}`, given) };
  function run(command: Command): void {
    const node = nodes[command.host]?.name ?? "";
    const [terminal] = [...terminals.filter(({ id }) => id === tab), ...terminals].filter((one) => one.node === node);
    if (!terminal) return openTerminal(node, command);
    choose(terminal.id);
    keyboards.get(terminal.id)?.(command);
  }
  const watcher =
    terminals.find(({ instructor }) => instructor === "typing") ?? terminals.find(({ instructor }) => instructor);
  const isCalling = seat.helpSeconds !== undefined;
  const tabButton = (id: string, label: string): VNode => (
    <button aria-pressed={id === tab} onClick={() => choose(id)}>
      {label}
    </button>
  );

  return (
    <div class="page">
      <header class="top">
        {isInstructor ? <a href="#">← Class</a> : <span class="brand">Labwright</span>}
        <h1>
          {me.isClass ? `Seat ${seat.seat}` : me.name} {seat.owner && <bdi class="faint">{seat.owner}</bdi>}
        </h1>
        <button class="quiet" title="Show the lab" onClick={() => choose("lab")}>
          <Health seat={seat} />
        </button>
        <span class="gap" />
        {me.isClass && (isCalling || !isInstructor) && (
          <button class={isCalling ? "calling" : ""} onClick={() => change(isCalling ? "DELETE" : "PUT", "/help")}>
            {!isCalling ? "Call for help" : isInstructor ? "Mark as helped" : "Help is called · cancel"}
          </button>
        )}
        <button class="quiet" onClick={() => session.end()}>
          Sign out
        </button>
      </header>
      <div class="notices">
        {failure && <Notice tone="warn">{failure.message} Trying again…</Notice>}
        <Problem failure={trying.failure} onClose={trying.clear} />
        {!isInstructor && watcher && (
          <Notice tone="warn">
            The instructor {watcher.instructor === "typing" ? "can type in" : "is watching"} your terminal on{" "}
            {watcher.node}.
          </Notice>
        )}
        {job && isRunning(job) && job.action !== "lesson-check" && (
          <Notice tone="busy">
            <strong>{job.title}</strong> {job.state === "waiting" ? "Waiting for other seats…" : job.progress}
          </Notice>
        )}
        {job?.error && (
          <Problem
            failure={{ ...job.error, message: `${job.title} failed. ${job.error.message}` }}
            onClose={() => change("DELETE", "/job")}
          />
        )}
        {job?.state === "done" && job.warnings.length > 0 && (
          <Notice tone="warn" onClose={() => change("DELETE", "/job")}>
            {job.warnings.map((text) => (
              <p>
                <Said text={text} />
              </p>
            ))}
          </Notice>
        )}
        {!isRunning(job) && <Idle {...desk} />}
      </div>
      <main class={`split ${seat.lesson || seat.lessonError ? "" : "alone"}`}>
        {(seat.lesson ?? seat.lessonError) && <Lesson {...desk} onRun={run} onApps={() => choose("apps")} />}
        <section class="tools" aria-label="Tools">
          <nav class="tabs">
            {terminals.map(({ id, node }, at) => (
              <span class="tab" key={id}>
                {tabButton(id, terminals.findIndex((one) => one.node === node) < at ? `${node} (${at + 1})` : node)}
                <button
                  class="close"
                  aria-label={`Close the terminal on ${node}`}
                  onClick={() => change("DELETE", `/terminals/${id}`)}
                >
                  ×
                </button>
              </span>
            ))}
            <select
              aria-label="Open a terminal"
              value=""
              onChange={({ currentTarget }) => (openTerminal(currentTarget.value), (currentTarget.value = ""))}
            >
              <option value="" disabled>
                + Terminal
              </option>
              {nodes.map(({ name }) => (
                <option>{name}</option>
              ))}
            </select>
            {isInstructor && terminals.length > 0 && (
              <label>
                <input type="checkbox" checked={mayType} onChange={() => setMayType(!mayType)} /> Let me type
              </label>
            )}
            <span class="gap" />
            {Object.entries(TOOLS).map(([id, label]) => tabButton(id, label))}
          </nav>
          {terminals.map(({ id }) =>
            // An instructor watches only the one that is shown.
            isInstructor && id !== tab ? null : (
              <Terminal
                key={`${id}${mayType}`}
                path={`${path}/terminals/${id}`}
                isShown={id === tab}
                watches={isInstructor && !mayType}
                follows={isInstructor}
                onReady={(keyboard) => {
                  keyboards.set(id, keyboard);
                  const command = waiting.get(id);
                  if (waiting.delete(id) && command) keyboard(command);
                }}
              />
            ),
          )}
          {tab === "" && (
            <Empty title="No terminal is open">
              <p>{nodes.length > 0 ? "Choose a node under “+ Terminal”." : "The lab has no nodes yet."}</p>
            </Empty>
          )}
          <div class="panel" hidden={tab !== "files"}>
            {first && <Files {...desk} isShown={tab === "files"} />}
          </div>
          {tab === "apps" && (
            <div class="panel">
              <Apps {...desk} />
            </div>
          )}
          {tab === "lab" && (
            <div class="panel">
              <Lab {...desk} />
            </div>
          )}
        </section>
      </main>
    </div>
  );
}

function Idle({ me, seat: { state, trouble }, act }: Desk): VNode | null {
  if (state === "building")
    return (
      <Notice tone="busy">
        <strong>The lab is being built</strong> {trouble}
      </Notice>
    );
  if (state === "missing") return <Notice tone="warn">The lab has no machines yet.</Notice>;
  if (state !== "stopped") return null;
  return (
    <Notice tone="warn">
      The lab is stopped.{" "}
      {me.isManager ? <button onClick={() => act("start")}>Start it</button> : "Your instructor can start it."}
    </Notice>
  );
}
