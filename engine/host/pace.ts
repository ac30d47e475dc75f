// Deadlines are written for a quick node and an idle workstation, and stretched for those at hand.
import type { Host, Login } from "../contracts/host.js";
import { workstationLoad } from "../workstation/load.js";
import { patience } from "../workstation/patience.js";

/** Whoever is waited for. Without one, only the workstation counts. */
export type Paced = Pick<Host, "answerSeconds"> | undefined;

// Up to these, deadlines hold as written.
const USUAL = { answerSeconds: 0.5, slowdown: 4 };
const MOST_STRETCH = 10;
// One slow answer counts at once, and is forgotten over the next few.
const MEMORY = 0.8;

/** The factor on a deadline, as of now. */
export function stretch(peer?: Paced): number {
  return patience() * slowness(peer);
}

/** The part of it that was measured. */
export function slowness(peer?: Paced): number {
  const ofNode = (peer?.answerSeconds ?? 0) / USUAL.answerSeconds;
  return Math.min(Math.max(1, ofNode, workstationLoad().slowdown / USUAL.slowdown), MOST_STRETCH);
}

/** How long a machine has lately taken to log us in, or to start a command. */
export class Pace {
  static readonly #known = new Map<string, Pace>();
  answerSeconds = 0;

  /** One for each machine, so that a new connection starts from what earlier ones have learnt. */
  static of({ host, port, hostKey }: Login): Pace {
    const id = [host, port, hostKey].join();
    const pace = Pace.#known.get(id) ?? new Pace();
    Pace.#known.set(id, pace);
    return pace;
  }

  /** Call what it returns when the answer has come. */
  asking(): () => void {
    const start = performance.now();
    return () => {
      this.answerSeconds = Math.max((performance.now() - start) / 1000, this.answerSeconds * MEMORY);
    };
  }
}
