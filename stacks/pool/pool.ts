// Proven labs that wait for a job. All that is known of them is on their target, so no process has to stay.
import { existsSync } from "node:fs";
import { withInventory } from "../../engine/catalogue.js";
import type { Context } from "../../engine/contracts/events.js";
import type { Inventory } from "../../engine/contracts/inventory.js";
import { runName } from "../../engine/lab/copy-names.js";
import { home } from "../../engine/lab/home.js";
import type { Pattern } from "../../engine/lab/pattern.js";
import { holderOf } from "../../engine/workstation/lock.js";
import { digestOf, keyOf } from "./digests.js";
import {
  entriesIn,
  note,
  notesOfLab,
  stateOf,
  termsIn,
  type Entry,
  type Member,
  type State,
  type Terms,
} from "./ledger.js";

export interface PooledLab extends Entry {
  name: string;
  state: State;
  expires?: string;
}

export interface Look {
  /** Absent where there is no pool. */
  terms?: Terms;
  labs: PooledLab[];
}

export class Pool {
  readonly key: string;

  constructor(
    readonly pattern: Pattern,
    readonly inventory: Inventory,
  ) {
    this.key = keyOf(pattern);
  }

  async look(context: Context): Promise<Look> {
    const { pattern, inventory, key } = this;
    const before = await inventory.notes.list(context);
    if (entriesIn(before, key).length === 0) return { terms: termsIn(before, key)[0], labs: [] };
    const lost = await this.withoutBuilder(entriesIn(before, key));
    // A builder that has ended may have finished meanwhile.
    const notes = lost.length > 0 ? await inventory.notes.list(context) : before;
    const [surveyed, now, digest] = await Promise.all([
      inventory.survey(context),
      inventory.now(context),
      digestOf(pattern, context),
    ]);
    const labs = entriesIn(notes, key).map((entry) => {
      const lab = surveyed.find(({ mark }) => mark.labId === entry.labId);
      const sight = { lab, now, digest, nodes: pattern.plan.nodes.length, hasLostBuilder: lost.includes(entry.labId) };
      return { ...entry, name: this.nameOf(entry), state: stateOf(entry, sight), expires: lab?.mark.expires };
    });
    return { terms: termsIn(notes, key)[0], labs };
  }

  nameOf({ labId }: Pick<Member, "labId">): string {
    return runName(this.pattern.plan.name, labId);
  }

  async entryOf({ labId }: Member, context: Context): Promise<Entry | undefined> {
    return entriesIn(await this.inventory.notes.list(context), this.key).find((entry) => entry.labId === labId);
  }

  /** True for one caller only, on whichever machine. */
  async take(member: Member, context: Context): Promise<boolean> {
    // The note can be added again once the lab has been used and forgotten.
    return (
      (await this.inventory.notes.add(note.taken(member.labId), context)) && !!(await this.entryOf(member, context))
    );
  }

  /** For a lab that is gone. */
  forget({ labId }: Member, context: Context): Promise<void> {
    return removeNotesOf(labId, this.inventory, context);
  }

  /** Without terms, the pool ends. */
  async setTerms(terms: Terms | undefined, context: Context): Promise<void> {
    const [{ notes }, { key }] = [this.inventory, this];
    const wanted = terms && note.terms(key, terms);
    if (wanted) await notes.add(wanted, context);
    for (const text of termsIn(await notes.list(context), key).map((old) => note.terms(key, old)))
      if (text !== wanted) await notes.remove(text, context);
  }

  private async withoutBuilder(entries: Entry[]): Promise<string[]> {
    const lost = [];
    for (const entry of entries.filter(({ isReady }) => !isReady)) {
      const name = this.nameOf(entry);
      if (existsSync(home.pooled(name)) && (await holderOf(home.poolTurn(name))) === undefined) lost.push(entry.labId);
    }
    return lost;
  }
}

export async function removeNotesOf(labId: string, { notes }: Inventory, context: Context): Promise<void> {
  for (const text of notesOfLab(await notes.list(context), labId)) await notes.remove(text, context);
}

export function withPool<T>(pattern: Pattern, work: (pool: Pool) => Promise<T>): Promise<T> {
  return withInventory(pattern.plan.target, (inventory) => work(new Pool(pattern, inventory)));
}
