import pLimit, { type LimitFunction } from "p-limit";
import {
  findPortal,
  holderOf,
  isSame,
  MANAGER,
  readPortal,
  sign,
  type Holder,
  type PortalRecord,
} from "../engine/access/codes.js";
import type { Context } from "../engine/contracts/events.js";
import type { Address } from "./address.js";
import { Refusal } from "./refusal.js";
import { Seat } from "./seat.js";
import type { Site } from "./site.js";

/** The seats, and who may reach which. */
export class Portal {
  /** For work that starts a cluster. */
  readonly heavy: LimitFunction;
  trouble?: string;
  #record?: PortalRecord;
  readonly #seats = new Map<number, Seat>();

  constructor(
    readonly site: Site,
    readonly address: Address,
    readonly lessonFolder: string | undefined,
    readonly context: Context,
  ) {
    this.heavy = pLimit(site.room?.().parallel ?? 1);
  }

  get isClass(): boolean {
    return this.site.room !== undefined;
  }

  /** The file goes with the lab. Its owner stays signed in, as for `recreate`, and nothing is written in its place. */
  record(): PortalRecord {
    return (this.#record = findPortal(this.site.folder) ?? this.#record ?? readPortal(this.site.folder));
  }

  seats(): Seat[] {
    const places = new Map(this.site.places().map((place) => [place.label.seat, place]));
    for (const [number, seat] of this.#seats) {
      if (places.has(number)) continue;
      seat.close();
      this.#seats.delete(number);
    }
    return [...places].map(([number, place]) => {
      const seat = Object.assign(this.#seats.get(number) ?? new Seat(place, this.context), { place });
      this.#seats.set(number, seat);
      return seat;
    });
  }

  holders(): Holder[] {
    return [MANAGER, ...(this.isClass ? this.site.places().map(({ label }) => label) : [])];
  }

  /** Returns the session's token. */
  signIn(code: string): string {
    const record = this.record();
    const holder = holderOf(record, this.holders(), code);
    if (holder) return `${holder.seat}.${sign(record, holder, "session")}`;
    throw new Refusal(
      401,
      "That code is not valid.",
      "Check it against your card. If it has been replaced, ask for the new one.",
    );
  }

  holderOfToken(token = ""): Holder {
    const [seat, signature = ""] = token.split(".");
    const holder = this.holders().find((one) => `${one.seat}` === seat);
    if (holder && isSame(sign(this.record(), holder, "session"), signature)) return holder;
    throw new Refusal(
      401,
      token ? "Your code has been replaced, or your seat is gone." : "You are not signed in.",
      "Sign in with your current code.",
    );
  }

  /** The one rule for all that belongs to a seat. */
  seatFor(holder: Holder, number: unknown): Seat {
    const isManager = holder.seat === MANAGER.seat;
    if (!isManager && `${holder.seat}` !== String(number)) throw new Refusal(403, "That is not your seat.");
    const seat = this.seats().find(({ label }) => `${label.seat}` === String(number));
    if (!seat) throw new Refusal(404, "There is no such seat.");
    if (seat.isExpired && !isManager)
      throw new Refusal(403, "Your seat has expired.", "Ask your instructor to extend it.");
    return seat;
  }

  close(): void {
    for (const seat of this.#seats.values()) seat.close();
  }
}
