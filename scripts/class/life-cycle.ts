import { warn } from "../../engine/contracts/events.js";
import { formatTable } from "../../engine/report/format.js";
import { formatTime } from "../../engine/report/text.js";
import type { Request } from "../../stacks/class/arrangement.js";
import type { UpRequest } from "../../stacks/class/up.js";
import { confirmation, YES_OPTION } from "../confirm.js";
import { parseColumns, parseCount, parseLifetime } from "../options.js";
import { Verb, type Outcome, type Run } from "../verb.js";
import { classOutcome, defineClassVerb, roomFor, type ClassOptions } from "./common.js";

export function register(parent: Verb): void {
  withSeating(defineClassVerb(parent, "plan", "show who would sit where, and at which addresses"))
    .option("--request", "print what to ask of a vCenter administrator")
    .perform((options: ClassOptions & Request & { request?: boolean }, run: Run) => plan(options, run));

  withSeating(defineClassVerb(parent, "up", "create the seats that are missing, failed or out of date"))
    .option("--for <time>", "let them expire after this long, such as 5d", parseLifetime)
    .option("--all", "also repair and prove the seats that are up to date")
    .option("--only-machines", "stop when the machines have booted")
    .option(...YES_OPTION)
    .perform(async (options: ClassOptions & UpRequest, run: Run) => {
      const { classUp } = await import("../../stacks/class/up.js");
      const { name, results } = await classUp(options, confirmation(options, run.signal), run);
      const outcome = classOutcome(name, results, (result) => ({ json: { result }, text: result }));
      const next = outcome.exitCode
        ? "`labwright class up` retries the seats that failed, and no other."
        : "Next: labwright class cards, and labwright class board";
      return { ...outcome, text: `${outcome.text}\n\n${next}` };
    });

  defineClassVerb(parent, "status", "show each seat's machines and expiry").perform(
    async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const seats = await (await import("../../stacks/class/status.js")).classStatus(room, run);
      const rows = seats.map(({ seat, owner, lab, state, machines, expires }) => [
        ...[`${seat}`, owner ?? "spare", lab, state],
        `${machines.filter(({ running }) => running).length}/${machines.length}`,
        expires ? formatTime(expires) : "never",
      ]);
      return {
        json: { name: room.name, seats },
        text: formatTable([["SEAT", "OWNER", "LAB", "STATE", "ON", "EXPIRES"], ...rows]),
      };
    },
  );

  defineClassVerb(parent, "extend", "move the seats' expiry")
    .argument("<time>", "by how much, such as 8h or 2d", parseLifetime)
    .option("--from-now", "count from now, and not from each seat's expiry; also for seats that have none")
    .option("-y, --yes", "do not ask before an expiry comes nearer")
    .perform(async (seconds: number, options: ClassOptions & { fromNow?: boolean }, run: Run) => {
      const room = await roomFor(options);
      const { extendSeats } = await import("../../stacks/class/expiry.js");
      const results = await extendSeats(
        room,
        { seconds, fromNow: options.fromNow },
        confirmation(options, run.signal),
        run,
      );
      return classOutcome(room.name, results, (_, { expires }) => ({
        text: expires ? `expires ${formatTime(expires)}` : "never expires",
      }));
    });

  defineClassVerb(parent, "destroy", "remove seats, and confirm that no machine of theirs is left")
    .option(...YES_OPTION)
    .perform(async (options: ClassOptions, run: Run) => {
      const room = await roomFor(options);
      const { describeDestruction, destroySeats } = await import("../../stacks/class/destroy.js");
      await confirmation(options, run.signal)(describeDestruction(room));
      return classOutcome(room.name, await destroySeats(room, run), () => ({ text: "gone" }));
    });
}

function withSeating(verb: Verb): Verb {
  return verb
    .option("--seats <count>", "how many seats; with a roster, the rest are spares", parseCount)
    .option("--roster <file>", "a CSV or .xlsx file with a row for each student")
    .option("--sheet <name>", "the roster's sheet, where the workbook has several lists")
    .option("--columns <headings>", "the roster's columns, such as first=Given,last=Family,email=Mail", parseColumns);
}

async function plan(options: Request & { request?: boolean }, run: Run): Promise<Outcome> {
  const [{ arrange }, { labelOf, planOf }] = await Promise.all([
    import("../../stacks/class/arrangement.js"),
    import("../../stacks/class/classroom.js"),
  ]);
  const { cachePlan, describePulls } = await import("../../engine/class/cache/plan.js");
  const { room, leaving } = await arrange(options, run);
  const cache = room.cache ? cachePlan(room.pattern, room).nodes : [];
  const { pulls, text, isTooMany } = describePulls(room.pattern.plan, room.seats.length, cache.length > 0);
  if (text && isTooMany) warn(run, text);
  const seats = room.seats.map((seat) => ({ ...labelOf(room, seat), nodes: planOf(room, seat).nodes }));
  const json = { name: room.name, seats, leaving: leaving.map((seat) => labelOf(room, seat)), pulls, cache: cache[0] };
  if (options.request) {
    const { formatAdminRequest } = await import("../../engine/report/admin-request.js");
    const request = formatAdminRequest({
      ...room.pattern.plan,
      nodes: [...seats.flatMap(({ nodes }) => nodes), ...cache],
    });
    return { json: { ...json, request }, text: request };
  }
  const rows = [
    ...seats.map(({ seat, owner, email, lab, nodes }) => [
      `${seat}`,
      owner ?? "spare",
      email ?? "",
      lab,
      nodes.map(({ address }) => address).join(" "),
    ]),
    ...json.leaving.map(({ seat, owner, email, lab }) => [
      `${seat}`,
      owner ?? "spare",
      email ?? "",
      lab,
      "to be destroyed",
    ]),
    ...cache.map(({ name, address }) => ["", "image cache", "", name, address]),
  ];
  const table = formatTable([["SEAT", "OWNER", "EMAIL", "LAB", "ADDRESSES"], ...rows]);
  return { json, text: text && !isTooMany ? `${table}\n\n${text}` : table };
}
