// rke creates an add-on's Job, looks at it at once, and then sleeps for 5 s. Its connection to the API passes through
// us, so we hold back the reply to the creation until the Job has ended. It only saves time: rke still makes its look.
import { Duplex, pipeline, Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { ignore } from "../../host/deadline.js";
import type { KubernetesApi } from "../../kubernetes/api.js";

const DEPLOYING = /^\[addons\] Executing deploy job ([\w-]+)/;
const JOBS = "/apis/batch/v1/namespaces/kube-system/jobs";
// rke gives a request 30 s, and a TLS handshake 10.
const MOST_MS = 15_000;
const LOOK_LIMIT_MS = 2000;
const POLL_MS = 150;

const jobSchema = z.object({
  metadata: z.object({ uid: z.string() }),
  status: z.object({ conditions: z.array(z.object({ type: z.string() })).optional() }),
});
type Job = z.infer<typeof jobSchema>;

interface Awaited {
  name: string;
  until: number;
  /** The Job of an earlier run, which rke keeps or deletes. */
  earlier?: Promise<Job | undefined>;
}

export class JobPacing {
  private awaited?: Awaited;
  private api?: KubernetesApi;

  constructor(private readonly openApi: () => KubernetesApi) {}

  /** For each line of rke's log. */
  hear(message: string): void {
    const [, addon] = DEPLOYING.exec(message) ?? [];
    this.awaited = addon ? { name: `${addon}-deploy-job`, until: performance.now() + MOST_MS } : undefined;
  }

  /** The replies are encrypted, so we ask before each whether the Job is there. The first that follows it is held. */
  pace(connection: Duplex): Duplex {
    const replies = new Transform({
      transform: (chunk: Buffer, _, pass) => void this.holdOnce().then(() => pass(null, chunk)),
    });
    return Duplex.from({ writable: connection, readable: pipeline(connection, replies, ignore) });
  }

  close(): void {
    this.awaited = undefined;
    this.api?.close();
  }

  private async holdOnce(): Promise<void> {
    const { awaited } = this;
    if (!awaited) return;
    try {
      const earlier = await (awaited.earlier ??= this.look(awaited));
      let job = await this.look(awaited);
      if (job?.metadata.uid === earlier?.metadata.uid || !job) return;
      while (job && !hasEnded(job) && performance.now() < awaited.until) {
        await sleep(POLL_MS);
        job = await this.look(awaited);
      }
    } catch {
      // rke then sleeps, as it would without us.
    }
    if (this.awaited === awaited) this.awaited = undefined;
  }

  private async look({ name }: Awaited): Promise<Job | undefined> {
    const path = `${JOBS}?fieldSelector=metadata.name=${name}`;
    const signal = AbortSignal.timeout(LOOK_LIMIT_MS);
    const api = (this.api ??= this.openApi());
    await api.reach(signal);
    return (await api.list(path, jobSchema, signal)).items[0];
  }
}

function hasEnded({ status }: Job): boolean {
  return Boolean(status.conditions?.some(({ type }) => type === "Complete" || type === "Failed"));
}
