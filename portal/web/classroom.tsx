// The instructor's page.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ClassState, Me, Tile } from "../api.js";
import { FaultChoice, LessonChoice } from "./choices.js";
import { call, download, Failed, session, usePoll, useTry } from "./http.js";
import { Dialog, Empty, isRunning, Notice, Problem } from "./parts.js";
import { CodeOf, SeatTile } from "./tile.js";
import { WhereTheyAre } from "./where.js";

const FILTERS: Record<string, (seat: Tile) => boolean> = {
  All: () => true,
  "Calling for help": ({ helpSeconds }) => helpSeconds !== undefined,
  "Not healthy": ({ state }) => state !== "healthy",
};

export function Classroom({ me }: { me: Me }): VNode {
  const { value, failure, refresh } = usePoll<ClassState>("/class", (now) =>
    now?.seats.some(({ job }) => isRunning(job)) ? 1000 : 2000,
  );
  const [[ticked, setTicked], [filter, setFilter]] = [useState<number[]>([]), useState("All")];
  const [asking, setAsking] = useState<string | Tile>();
  const [hours, setHours] = useState(24);
  const [trying, grading] = [useTry(), useTry()];
  if (!value) return <Empty title={failure ? `${failure.message} Trying again…` : "Opening the class…"} />;

  const shown = value.seats.filter(FILTERS[filter] ?? Boolean);
  const some = shown.filter(({ seat }) => ticked.includes(seat));
  const seats = (some.length > 0 ? some : shown).map(({ seat }) => seat);
  const whom =
    seats.length === 1
      ? `seat ${seats[0]}`
      : `${seats.length === value.seats.length ? "all " : ""}${seats.length} seats`;
  const close = (): void => setAsking(undefined);
  const act = (action: string, given: object = {}): void =>
    trying.attempt(async () => {
      const { busy } = await call<{ busy: number[] }>("POST", `/actions/${action}`, { seats, ...given }).finally(
        refresh,
      );
      if (busy.length > 0) throw new Failed(`These seats are busy, and were left out: ${busy.join(", ")}.`);
    });
  const button = (label: string, onClick: () => void): VNode => (
    <button disabled={seats.length === 0} onClick={onClick}>
      {label}
    </button>
  );

  return (
    <div class="page">
      <header class="top">
        <span class="brand">Labwright</span>
        <h1>
          {me.name}{" "}
          <span class="faint">
            {value.seats.filter(({ state }) => state === "healthy").length} of {value.seats.length} healthy
          </span>
        </h1>
        <span class="gap" />
        <button
          disabled={grading.isBusy}
          onClick={() => grading.attempt(() => download(`${me.name}-grades.csv`, "POST", "/grades"))}
        >
          {grading.isBusy ? "Grading…" : "Download grades"}
        </button>
        <button class="quiet" onClick={() => session.end()}>
          Sign out
        </button>
      </header>
      <div class="notices">
        {failure && <Notice tone="warn">{failure.message} What you see may be old. Trying again…</Notice>}
        {value.trouble && <Notice tone="warn">{value.trouble}</Notice>}
        <Problem failure={trying.failure} onClose={trying.clear} />
        <Problem failure={grading.failure} onClose={grading.clear} />
      </div>
      <div class="row toolbar" role="toolbar" aria-label="Actions">
        <strong>For {whom}</strong>
        {some.length > 0 && (
          <button class="quiet" onClick={() => setTicked([])}>
            Clear
          </button>
        )}
        {button("Start a lesson", () => setAsking("lesson"))}
        {button("Check", () => act("check"))}
        {button("Inject a fault", () => setAsking("fault"))}
        {button("Undo faults", () => act("undo"))}
        {button("Reset", () => setAsking("reset"))}
        {button("Stop", () => setAsking("stop"))}
        {button("Start", () => act("start"))}
        {button("Extend", () => setAsking("extend"))}
      </div>
      <main class="class">
        <section aria-label="Seats">
          <nav class="tabs">
            {Object.entries(FILTERS).map(([name, fits]) => (
              <button aria-pressed={name === filter} onClick={() => setFilter(name)}>
                {name} <span class="faint">{value.seats.filter(fits).length}</span>
              </button>
            ))}
          </nav>
          {shown.length === 0 && (
            <Empty title={value.seats.length > 0 ? "No seat is in this group" : "The class has no seats"} />
          )}
          <ul class="tiles">
            {shown.map((tile) => (
              <SeatTile
                key={tile.seat}
                tile={tile}
                isTicked={ticked.includes(tile.seat)}
                onCode={() => setAsking(tile)}
                onTick={() =>
                  setTicked(
                    ticked.includes(tile.seat) ? ticked.filter((seat) => seat !== tile.seat) : [...ticked, tile.seat],
                  )
                }
              />
            ))}
          </ul>
        </section>
        <WhereTheyAre seats={value.seats} />
      </main>

      {asking === "lesson" && (
        <LessonChoice whom={whom} onChoose={(given) => act("lesson-start", given)} onClose={close} />
      )}
      {asking === "fault" && <FaultChoice whom={whom} onChoose={(given) => act("fault", given)} onClose={close} />}
      {asking === "reset" && (
        <Dialog title={`Reset ${whom}?`} action="Reset" isDangerous onAgree={() => act("reset")} onClose={close}>
          <p>
            Each goes back to its latest checkpoint, which may be the student’s own. All that was done since is lost.
          </p>
        </Dialog>
      )}
      {asking === "stop" && (
        <Dialog title={`Stop ${whom}?`} action="Stop" isDangerous onAgree={() => act("stop")} onClose={close}>
          <p>The machines shut down, which ends the students’ shells. Their files stay.</p>
        </Dialog>
      )}
      {asking === "extend" && (
        <Dialog
          title={`Extend ${whom}`}
          action="Extend"
          onAgree={() => act("extend", { seconds: hours * 3600 })}
          onClose={close}
        >
          <label>
            By this many hours
            <input
              type="number"
              required
              min={1}
              max={8760}
              value={hours}
              onInput={(event) => setHours(Number(event.currentTarget.value))}
            />
          </label>
        </Dialog>
      )}
      {typeof asking === "object" && <CodeOf tile={asking} onClose={close} />}
    </div>
  );
}
