import { countBy, groupBy } from "es-toolkit";
import type { CheckResult } from "../contracts/check.js";
import { type SeatHealth, troubleOf } from "./seat.js";
import { html, type Markup, page, withCode } from "../report/html.js";
import { formatTime } from "../report/text.js";

export interface Board {
  name: string;
  seats: SeatHealth[];
  /** Why the last round could not even begin. */
  trouble?: string;
}

// The worst first. Each has a sign, so that colour is never the only difference.
const SIGNS: Record<CheckResult["status"], string> = { fail: "✗", blocked: "…", warn: "!", pass: "✓", skipped: "–" };

const STYLE = `
:root { color-scheme: light dark; --good: #1a7f37; --bad: #cf222e; --odd: #9a6700; --dim: #656d76; --line: #d0d7de }
@media (prefers-color-scheme: dark) { :root { --good: #3fb950; --bad: #ff7b72; --odd: #d29922; --dim: #9198a1; --line: #3d444d } }
body { font: 15px/1.4 system-ui, sans-serif; margin: 1.5rem }
h1 { margin: 0 } h2 { margin: 0; font-size: 1.1rem; overflow-wrap: anywhere } p { margin: .4rem 0 0; overflow-wrap: anywhere }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: .8rem; margin-top: 1rem }
article { border: 1px solid var(--line); border-left: .4rem solid var(--tone); border-radius: .4rem; padding: .7rem .9rem }
article header { display: flex; justify-content: space-between; gap: .5rem; align-items: baseline }
ul { display: flex; flex-wrap: wrap; gap: .2rem .7rem; list-style: none; margin: .4rem 0 0; padding: 0 }
li, .state, .trouble { color: var(--tone) } .state { font-weight: 600 } small { color: var(--dim) }
.healthy, .pass { --tone: var(--good) } .broken, .fail, .missing, .trouble { --tone: var(--bad) }
.unknown, .warn { --tone: var(--odd) } .stopped, .blocked, .skipped { --tone: var(--dim) }`;

/** With `refreshSeconds`, the browser fetches it again by itself. */
export function renderBoard({ name, seats, trouble }: Board, refreshSeconds?: number): string {
  const counts = Object.entries(countBy(seats, ({ state }) => state)).map(([state, count]) => `${count} ${state}`);
  const head = refreshSeconds !== undefined && html`<meta http-equiv="refresh" content="${refreshSeconds}" />`;
  return page(
    { title: `${name}: ${counts.join(", ")}`, style: STYLE, head },
    html`<h1>${name}</h1>
      <p>${counts.join(", ")}</p>
      ${trouble && html`<p class="trouble" role="alert">${trouble}</p>`}
      <main>${seats.map(tile)}</main>`,
  );
}

function tile(health: SeatHealth): Markup {
  const { seat, lab, owner, state, checks, checkedAt, expires } = health;
  const trouble = troubleOf(health);
  const facts = [
    lab,
    checkedAt ? `checked ${checkedAt.slice(11, 19)} UTC` : "not checked yet",
    expires && `expires ${formatTime(expires)}`,
  ];
  return html`<article id="seat-${seat}" class="${state}">
    <header>
      <h2>${seat} · <bdi>${owner ?? "spare"}</bdi></h2>
      <span class="state">${state}</span>
    </header>
    <ul>
      ${Object.entries(groupBy(checks, ({ id }) => id.split(".")[0] ?? id)).map(([area, results]) => badge(area, results))}
    </ul>
    ${
      trouble &&
      html`<p class="cause"><strong>${withCode(trouble.text)}</strong> <small>${trouble.id}</small></p>
        <p class="fix">${withCode(trouble.fix)}</p>`
    }
    <p><small>${facts.filter(Boolean).join(" · ")}</small></p>
  </article>`;
}

function badge(area: string, results: CheckResult[]): Markup {
  const [status, sign] = Object.entries(SIGNS).find(([status]) => results.some((one) => one.status === status)) ?? [];
  const details = results.map(({ id, status, summary }) => `${id}: ${status}. ${summary}`).join("\n");
  return html`<li class="${status}" title="${details}">${sign} ${area}</li>`;
}
