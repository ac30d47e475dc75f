import { existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf, linkOf, readPortal, USUAL_URL } from "../../engine/access/codes.js";
import { describeTarget, loadDistro } from "../../engine/catalogue.js";
import { renderCards, type Card } from "../../engine/class/cards.js";
import { warn, type Context } from "../../engine/contracts/events.js";
import { ownKeyOf, sshFiles } from "../../engine/host/ssh-config.js";
import { withFleet } from "../../engine/lab/fleet.js";
import { home } from "../../engine/lab/home.js";
import { hasOnlyRancher, requireSettled, urlsOfLab, type Lab } from "../../engine/lab/lab.js";
import { writePrivate } from "../../engine/workstation/private-file.js";
import { consoleLogins } from "../logins.js";
import { runningLab } from "../running-lab.js";
import { labelOf, type Classroom } from "./classroom.js";
import { eachSeat, type SeatResult } from "./each-seat.js";

/** A folder for each seat, named after its lab, and one page with all cards. Returns each folder's path. */
export async function writeCards(
  room: Classroom,
  { output, portalUrl }: { output: string; portalUrl?: string },
  context: Context,
): Promise<{ page?: string; results: SeatResult<string>[] }> {
  if (describeTarget(room.pattern.plan)?.onLoopback)
    warn(context, "These seats can be reached only from this machine.");
  // Keys and passwords must not follow the lab file into a repository.
  if (!existsSync(output)) writePrivate(join(output, ".gitignore"), "*\n");
  const cards = new Map<number, Card>();
  const record = readPortal(home.classPortal(room.name, room.id));
  const url = portalUrl ?? record.url ?? USUAL_URL;
  const results = await eachSeat(room, "Write the card of", context, async (file, context, seat) => {
    const lab = await runningLab(file, context);
    // Until then, the machines' logins are root's.
    requireSettled(lab);
    const installer = await installerOf(lab, context);
    const label = labelOf(room, seat);
    const portal = { url, code: codeOf(record, label), link: linkOf(record, label, url) };
    const card = { ...label, className: room.name, portal, ...(await contentOf(lab, installer?.command)) };
    const files = {
      ...sshFiles(lab.machines),
      ...(lab.installation && { kubeconfig: lab.installation.kubeconfig }),
      ...installer?.files,
      "card.html": renderCards(card.lab, [card]),
    };
    for (const [name, content] of Object.entries(files)) writePrivate(join(output, card.lab, name), content);
    cards.set(seat.number, card);
    return join(output, card.lab);
  });
  if (cards.size === 0) return { results };
  const inOrder = room.seats.flatMap(({ number }) => cards.get(number) ?? []);
  return { page: writePrivate(join(output, "cards.html"), renderCards(room.name, inOrder)), results };
}

async function contentOf(
  lab: Lab,
  install: string | undefined,
): Promise<Pick<Card, "nodes" | "urls" | "logins" | "commands" | "notes">> {
  const { plan, installation, machines } = lab;
  const bastion = machines[0]?.bastion;
  return {
    nodes: plan.nodes,
    urls: urlsOfLab(lab),
    logins: installation || hasOnlyRancher(lab) ? (await consoleLogins(lab)).logins : [],
    commands: [
      `ssh -F ssh_config ${plan.nodes[0]?.name}`,
      ...(install ? [install] : []),
      ...(installation ? ["kubectl --kubeconfig kubeconfig get nodes"] : []),
    ],
    notes: [
      "If ssh calls a key unprotected, run: chmod 600 id_*",
      "On Windows, copy this folder into your own user folder instead.",
      ...(bastion && !ownKeyOf(bastion) ? [`You need an account of your own on ${bastion.host}.`] : []),
    ],
  };
}

/** The student's own installer names the keys that lie beside its file. */
async function installerOf(
  { plan, machines, site }: Lab,
  context: Context,
): Promise<{ command: string; files: Record<string, string> } | undefined> {
  const byHand = plan.cluster.byHand && (await loadDistro(plan.cluster.kind)).byHand;
  if (!byHand) return undefined;
  const text = await withFleet({ plan, machines, endpoints: site?.endpoints ?? {} }, (fleet) =>
    byHand.render(fleet, (name) => name, context),
  );
  return { command: byHand.command, files: { [byHand.file]: text } };
}
