import { escape } from "es-toolkit/string";
import { renderSVG } from "uqr";
import type { NodePlan } from "../contracts/plan.js";
import type { Urls } from "../contracts/urls.js";
import type { ConsoleLogin } from "../distros/distro.js";
import { html, Markup, page } from "../report/html.js";
import { formatTime } from "../report/text.js";
import type { SeatLabel } from "./seat.js";

export interface Card extends SeatLabel {
  className: string;
  nodes: Pick<NodePlan, "name" | "address" | "roles">[];
  urls: Urls;
  logins: ConsoleLogin[];
  /** To be run in the student's folder. */
  commands: string[];
  notes: string[];
  /** For the workspace in a browser. The link holds the code. */
  portal?: { url: string; code: string; link: string };
}

const STYLE = `
body { font: 12pt/1.45 system-ui, sans-serif; margin: 0; color: #000; background: #fff }
article { max-width: 44rem; margin: 0 auto; padding: 2rem } article + article { break-before: page }
header { border-bottom: 2px solid; padding-bottom: .5rem } header p { margin: 0 }
h1 { margin: 0; font-size: 2rem; overflow-wrap: anywhere } h2 { font-size: 1.1rem; margin: 1.4rem 0 .3rem }
th, td { text-align: left; padding: .15rem 1.5rem .15rem 0; vertical-align: top } table { border-collapse: collapse }
code { font: 11pt ui-monospace, monospace; overflow-wrap: anywhere } .command { display: block; padding: .15rem 0 }
.qr { float: right; width: 8rem; margin-top: -1.8rem }`;

/** Each is printed on a page of its own. */
export function renderCards(title: string, cards: Card[]): string {
  return page({ title, style: STYLE }, html`${cards.map(card)}`);
}

function card({ className, seat, owner, expires, nodes, urls, logins, commands, notes, portal }: Card): Markup {
  const row = (label: string, value: string | Markup, more?: string): Markup =>
    html`<tr>
      <th>${label}</th>
      <td><code>${value}</code></td>
      <td>${more}</td>
    </tr>`;
  const section = (title: string, rows: Markup[]): Markup | false =>
    rows.length > 0 &&
    html`<h2>${title}</h2>
      <table>
        ${rows}
      </table>`;
  return html`<article id="seat-${seat}">
    <header>
      <p>${className} · seat ${seat}${expires && ` · until ${formatTime(expires)}`}</p>
      <h1><bdi>${owner ?? `Seat ${seat}`}</bdi></h1>
    </header>
    ${
      portal &&
      html`<h2>In a browser</h2>
        <div class="qr" role="img" aria-label="The link as a QR code">${new Markup(renderSVG(portal.link))}</div>
        <table>
          ${row("Address", portal.url)}${row("Code", portal.code)}
        </table>`
    }
    ${section(
      "Your machines",
      nodes.map(({ name, address, roles }) => row(name, address, roles.join(", ") || "spare")),
    )}
    ${section(
      "Addresses",
      Object.entries(urls).map(([name, url]) => row(name, url)),
    )}
    ${section(
      "Logins",
      logins.map(({ user, password }) => row(user, unmasked(password))),
    )}
    <h2>In your folder</h2>
    ${commands.map((command) => html`<code class="command">${command}</code>`)}
    ${notes.map((note) => html`<p>${note}</p>`)}
  </article>`;
}

/** A card is the one page that is meant to show a password. */
function unmasked(password: string): Markup {
  return new Markup(escape(password));
}
