// What the portal knows of one lab while it runs. All that must outlast it is in the home.
import { isEqual } from "es-toolkit";
import type { SeatLabel } from "../engine/class/seat.js";
import type { Context } from "../engine/contracts/events.js";
import type { Machine } from "../engine/contracts/host.js";
import { openHosts, type SshHosts } from "../engine/host/hosts.js";
import type { Fleet, Lab } from "../engine/lab/lab.js";
import type { Finding } from "../stacks/class/health.js";
import { runningLab } from "../stacks/running-lab.js";
import type { Diagnosis, Job, SeatState } from "./api.js";
import { Refusal } from "./refusal.js";
import type { Place } from "./site.js";
import type { Terminal } from "./terminal.js";

export type OpenLab = Lab & Fleet & { hosts: SshHosts };

export class Seat {
  health?: Finding & { at: number };
  power?: Record<string, boolean>;
  job?: Job;
  /** Whole, and as a student may see it. */
  diagnosis?: { full: Diagnosis; forStudent: Diagnosis };
  verdict?: SeatState["verdict"];
  printed?: string;
  /** The round of gates that is under way. */
  round?: AbortController;
  readonly terminals = new Map<string, Terminal>();
  #lab?: Promise<OpenLab>;
  #last?: OpenLab;

  constructor(
    public place: Place,
    private readonly context: Context,
  ) {}

  get label(): SeatLabel {
    return this.place.label;
  }

  get isExpired(): boolean {
    return this.label.expires !== undefined && Date.parse(this.label.expires) <= Date.now();
  }

  get isBusy(): boolean {
    return this.job?.state === "waiting" || this.job?.state === "running";
  }

  lab(): Promise<OpenLab> {
    this.#lab ??= runningLab(this.place.file(), this.context).then(
      (lab) => {
        const kept = isEqual(this.#last?.machines, lab.machines) ? this.#last?.hosts : this.#last?.hosts.close();
        return (this.#last = { ...lab, hosts: kept ?? openHosts(lab.machines) });
      },
      (error: unknown) => {
        this.forget();
        throw error;
      },
    );
    return this.#lab;
  }

  async machine(name: string): Promise<Machine> {
    const found = (await this.lab()).machines.find((machine) => machine.name === name);
    if (!found) throw new Refusal(404, `The lab has no node ${name}.`);
    return found;
  }

  /** The next use reads the lab's state again. */
  forget(): void {
    this.#lab = undefined;
  }

  closeTerminals(): void {
    for (const terminal of this.terminals.values()) terminal.close();
    this.terminals.clear();
  }

  close(): void {
    this.closeTerminals();
    this.#last?.hosts.close();
  }
}
