// The lab of one job: one that waits in the pool, or else a new one.
import { readDeployment } from "../../components/state/deployment.js";
import { messageOf } from "../../engine/contracts/error.js";
import { runTask, warn, type Context } from "../../engine/contracts/events.js";
import { home } from "../../engine/lab/home.js";
import { readPattern, type Pattern } from "../../engine/lab/pattern.js";
import { withLock } from "../../engine/workstation/lock.js";
import { withPool, type Pool, type PooledLab } from "../pool/pool.js";
import { startRefill } from "../pool/refill.js";
import type { LabSummary } from "../update.js";
import { TemporaryLab } from "./temporary-lab.js";

/** Making the object touches nothing. Its name and its file are final once `up` has ended. */
export class JobLab {
  private readonly pattern: Pattern;
  private readonly fresh: TemporaryLab;
  private claimed?: { lab: TemporaryLab; member: PooledLab };

  constructor(
    labFile: string,
    private readonly slots?: number,
  ) {
    this.pattern = readPattern(labFile);
    this.fresh = new TemporaryLab(this.pattern, slots);
  }

  get lab(): TemporaryLab {
    return this.claimed?.lab ?? this.fresh;
  }

  /** `seconds` is how long it lives. */
  async up(seconds: number, context: Context): Promise<LabSummary> {
    const { hasPool, running } = await withPool(this.pattern, async (pool) => {
      const { terms, labs } = await pool.look(context);
      let running: LabSummary | undefined;
      for (const member of labs.filter(({ state }) => state === "waiting"))
        running ??= await this.claim(pool, member, seconds, context);
      return { hasPool: terms !== undefined, running };
    });
    const summary = running ?? (await this.fresh.up(seconds, context));
    // Only now, so that it takes no slot and no core that this lab needs.
    if (hasPool) startRefill(this.pattern, context);
    return summary;
  }

  async remove(context: Context): Promise<void> {
    const { lab, member } = this.claimed ?? {};
    if (!lab || !member) return this.fresh.remove(context);
    // So that a refill leaves its files alone meanwhile.
    await withLock(home.poolTurn(lab.name), context, () => lab.remove(context));
    await withPool(this.pattern, (pool) => pool.forget(member, context));
  }

  private async claim(
    pool: Pool,
    member: PooledLab,
    seconds: number,
    context: Context,
  ): Promise<LabSummary | undefined> {
    const skip = (error: unknown): undefined => {
      context.signal.throwIfAborted();
      warn(context, `${member.name} waits in the pool, and cannot be used: ${messageOf(error)}`);
    };
    // First, so that a job with a wrong passphrase spoils no lab.
    const deployed = await readDeployment(member.name, context).catch(skip);
    if (!deployed || !(await pool.take(member, context))) return undefined;
    const lab = new TemporaryLab(this.pattern, this.slots, member.labId);
    this.claimed = { lab, member };
    const task = { phase: "queue", title: `Claim ${member.name} from the pool` } as const;
    const running = await runTask(context, task, (context) => lab.adopt(deployed, seconds, context)).catch(skip);
    if (running) return running;
    this.claimed = undefined;
    // The refill removes what has expired, so this job need not wait for that.
    await lab.keep(0, context).catch(skip);
    return undefined;
  }
}
