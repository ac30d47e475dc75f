// The nodes install themselves. This only watches, so it can be killed and repeated at any point.
import { setTimeout as sleep } from "node:timers/promises";
import { KnownCause } from "../../contracts/cause.js";
import { LabError, messageOf } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import { withHosts } from "../../host/hosts.js";
import { installerLog } from "../../lab/installer-log.js";
import type { Fleet } from "../../lab/lab.js";
import { patience } from "../../workstation/patience.js";
import {
  type Cluster,
  clustersSchema,
  describe,
  failedValidations,
  isLasting,
  stoppageOf,
  validationCause,
} from "./assisted.js";
import { hoursOld, type Identity } from "./identity.js";

const POLL_MS = 3000;
const MINUTES = { toRegister: 20, toValidate: 10, withoutNews: 90, inAll: 240 };
const CERTIFICATE_HOURS = 24;
const CURL = ["curl", "--silent", "--show-error", "--noproxy", "*", "--max-time", "5"];

export type Sighting = { cluster: Cluster } | { apiIsUp: true } | { silence: string };

/** Until the first node hands over to the cluster. `openshift-install agent wait-for` would need a route, and an hour. */
export async function awaitBootstrap(fleet: Fleet, identity: Identity, context: Context): Promise<void> {
  const log = installerLog(fleet.plan.name, "openshift-install");
  const watch = new BootstrapWatch(
    fleet.plan.nodes.map(({ name }) => name),
    identity,
  );
  for (let told = ""; ; await sleep(POLL_MS, undefined, { signal: context.signal })) {
    const news = watch.judge(await look(fleet, identity, context), performance.now() / 60_000);
    if (news === undefined) return;
    if (news !== told) log.write(news);
    progress(context, (told = news));
  }
}

/** Judges each sighting against the earlier ones. */
export class BootstrapWatch {
  private started?: number;
  private hasRegistered = false;
  private readonly heard = new Set<string>();
  private lastNews = 0;
  private failingSince = new Map<string, number>();

  constructor(
    private readonly nodes: string[],
    private readonly identity: Identity,
  ) {}

  /** Returns how it stands, or undefined once it is over. Throws when waiting cannot help. */
  judge(sighting: Sighting, minute: number): string | undefined {
    if (
      "apiIsUp" in sighting ||
      ("cluster" in sighting && ["finalizing", "installed"].includes(sighting.cluster.status))
    )
      return undefined;
    if (hoursOld(this.identity) > CERTIFICATE_HOURS) throw expired(this.identity);
    const waited = minute - (this.started ??= minute);
    const news = "cluster" in sighting ? describe(sighting.cluster) : sighting.silence;
    const seen = "cluster" in sighting ? sighting.cluster.hosts : [];
    this.hasRegistered ||= seen.length >= this.nodes.length;
    if (!this.hasRegistered && waited > MINUTES.toRegister * patience()) {
      const absent = this.nodes.filter((node) => !seen.some(({ requested_hostname }) => requested_hostname === node));
      throw late(
        `${absent.join(", ")} did not report to the installer in ${Math.floor(waited)} minutes: ${news}`,
        absent,
      );
    }
    if ("cluster" in sighting && !this.heard.has(news)) this.lastNews = waited;
    this.heard.add(news);
    const [withoutNews, inAll] = [MINUTES.withoutNews * patience(), MINUTES.inAll * patience()];
    if (waited - this.lastNews > withoutNews)
      throw late(`The install has not advanced in ${withoutNews} minutes: ${news}`, []);
    if (waited > inAll) throw late(`The control plane did not come up in ${inAll} minutes: ${news}`, []);
    if ("cluster" in sighting) this.refuseStuck(sighting.cluster, minute);
    return news;
  }

  /** Once could be a check that ran before its host was ready. */
  private refuseStuck(cluster: Cluster, minute: number): void {
    const stoppage = stoppageOf(cluster);
    if (stoppage) throw stoppage;
    const failed = failedValidations(cluster).filter(({ node }) => node !== undefined || this.hasRegistered);
    const [earlier, keyOf] = [
      this.failingSince,
      ({ node, id }: { node?: string; id: string }): string => `${node} ${id}`,
    ];
    this.failingSince = new Map(failed.map((one) => [keyOf(one), earlier.get(keyOf(one)) ?? minute]));
    const stuck = failed.filter(
      (one) => minute - (earlier.get(keyOf(one)) ?? Infinity) > (isLasting(one) ? 0 : MINUTES.toValidate),
    );
    if (stuck.length > 0) throw validationCause(stuck);
  }
}

/** On new connections, since each node gets a new host key when it boots from its disk. */
function look({ plan, machines }: Fleet, { token }: Identity, { signal }: Context): Promise<Sighting> {
  const [first, ...others] = plan.nodes;
  const options = { signal, timeoutSeconds: 10 };
  return withHosts(machines, async (hosts) => {
    const url = `http://${first?.address}:8090/api/assisted-install/v2/clusters?with_hosts=true`;
    const input = `url = "${url}"\nheader = "Watcher-Authorization: ${token}"\n`;
    let silence: string;
    try {
      const { exitCode, stdout, stderr } = await hosts
        .get(String(first?.name))
        .run([...CURL, "--fail", "--config", "-"], { ...options, input });
      const [cluster] = exitCode === 0 ? clustersSchema.parse(JSON.parse(stdout)) : [];
      if (cluster) return { cluster };
      silence =
        exitCode === 0
          ? "the installer has not registered the cluster yet"
          : `the installer does not answer (${stderr.trim()})`;
    } catch (error) {
      silence = messageOf(error);
    }
    // Any reply will do, so it need not be verified. The gates verify.
    const api = `https://${plan.cluster.openshift?.vips?.api}:${plan.cluster.openshift?.apiPort}/version`;
    const knocks = others.map(({ name }) =>
      hosts
        .get(name)
        .run([...CURL, "--insecure", api], options)
        .catch(() => undefined),
    );
    const apiIsUp = (await Promise.all(knocks)).some((result) => result?.exitCode === 0);
    signal.throwIfAborted();
    return apiIsUp ? { apiIsUp } : { silence };
  });
}

function expired({ builtAt }: Identity): KnownCause {
  return new KnownCause("install", {
    id: "agent.media-expired",
    nodes: [],
    summary: "The ISO's certificates have expired, and the API is not up",
    evidence: [`It was built at ${builtAt}, and they last ${CERTIFICATE_HOURS} hours`],
    fix: "Run `labwright recreate`, which builds a new one.",
  });
}

function late(message: string, nodes: string[]): LabError {
  const fix =
    "Look at the VMs' consoles, which show their addresses and whether they reach the release image. `labwright up` follows the install on.";
  return new LabError({
    category: "install",
    code: "okd.timeout",
    subject: nodes.join(", ") || undefined,
    message,
    fix,
  });
}
