// How many seats are at each step, and for how long.
import type { VNode } from "preact";
import type { LessonState, Tile } from "../api.js";
import { duration } from "./parts.js";

export function WhereTheyAre({ seats }: { seats: Tile[] }): VNode {
  const taken = seats.flatMap(({ lesson }) => lesson ?? []);
  const titles = [...new Set(taken.map(({ lesson }) => lesson))];
  return (
    <aside aria-label="Where the class is">
      <h2>Where the class is</h2>
      {titles.length === 0 && <p class="faint">Start a lesson, and this shows the steps at which students are.</p>}
      {titles.map((title) => (
        <Steps key={title} states={taken.filter(({ lesson }) => lesson === title)} />
      ))}
    </aside>
  );
}

function Steps({ states }: { states: LessonState[] }): VNode {
  const rows = (states[0]?.steps ?? []).map(({ title }, at) => {
    const here = states.filter(({ step, finished }) => step === at + 1 && !finished);
    const unsolved = here.filter(({ steps }) => steps[at]?.status === "open");
    return { title: `${at + 1}. ${title}`, count: here.length, waited: unsolved.map(({ seconds }) => seconds) };
  });
  // The step that has cost the class the most time.
  const costs = rows.map(({ waited }) => waited.reduce((sum, seconds) => sum + seconds, 0));
  const worst = Math.max(...costs) > 0 ? costs.indexOf(Math.max(...costs)) : -1;
  const finished = { title: "Finished", count: states.filter((state) => state.finished).length, waited: [] };
  return (
    <>
      <h3>{states[0]?.lesson}</h3>
      <ol class="where">
        {[...rows, finished].map(({ title, count, waited }, at) => (
          <li class={at === worst ? "worst" : ""}>
            <span class="gap">{title}</span> <strong>{count}</strong>
            <progress max={states.length} value={count} aria-label={title} />
            {waited.length > 0 && <span class="faint">Longest there: {duration(Math.max(...waited))}</span>}
          </li>
        ))}
      </ol>
    </>
  );
}
