import { formatTable } from "../../engine/report/format.js";
import { parseOrigin } from "../options.js";
import { Verb } from "../verb.js";
import { definePortal } from "../verbs/portal.js";
import { defineClassVerb, roomFor, type ClassOptions } from "./common.js";

export function register(parent: Verb): void {
  definePortal(parent, "serve each student's workspace and the instructor's page, until Ctrl-C", "class");

  defineClassVerb(parent, "codes", "print each seat's code and link for the portal")
    .option("--revoke", "first end those that the seats have, which signs their students out")
    .option("--portal-url <url>", "where students reach the portal; by default, where it last ran", parseOrigin)
    .perform(async (options: ClassOptions & { revoke?: boolean; portalUrl?: string }) => {
      const [room, { codeOf, linkOf, readPortal, revoke }, { home }, { labelOf }] = await Promise.all([
        roomFor(options),
        import("../../engine/access/codes.js"),
        import("../../engine/lab/home.js"),
        import("../../stacks/class/classroom.js"),
      ]);
      const [folder, labels] = [home.classPortal(room.name, room.id), room.seats.map((seat) => labelOf(room, seat))];
      const record = options.revoke
        ? revoke(
            folder,
            labels.map(({ seat }) => seat),
          )
        : readPortal(folder);
      const seats = labels.map((label) => ({
        ...label,
        code: codeOf(record, label),
        url: linkOf(record, label, options.portalUrl),
      }));
      return {
        json: { name: room.name, seats },
        text: formatTable(seats.map(({ seat, owner, url }) => [`${seat}`, owner ?? "spare", url])),
      };
    });
}
