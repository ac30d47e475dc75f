import { LabError, outage } from "../../contracts/error.js";
import { type Context, progress } from "../../contracts/events.js";
import type { Host } from "../../contracts/host.js";
import type { Step } from "../../contracts/step.js";
import { addDockerRepository } from "../packages/docker-repository.js";
import type { Wanted } from "../packages/manager.js";
import { changePackages, installedVersions, offeredVersions, upstreamVersion } from "../packages/operations.js";
import { ask, execute } from "../shell.js";
import type { Subject } from "../subject.js";

export interface DockerPackaging {
  /** The engine and the CLI. */
  pinned: string[];
  /** Comes from Docker's repository, under versions of its own. */
  runtime?: string;
  conflicts: string[];
}

// A socket unit that outlives its package makes the next engine fail with "no sockets found via socket activation".
const STOP_OTHER_DOCKER = {
  purpose: "stop the old Docker",
  text: "systemctl stop docker.socket docker.service 2>/dev/null || true; systemctl daemon-reload",
};

export function dockerPackaging({ system }: Subject, version: string): DockerPackaging {
  const upstream = { pinned: ["docker-ce", "docker-ce-cli"], runtime: "containerd.io" };
  if (system.ownDocker?.version !== version) return { ...upstream, conflicts: system.dockerConflicts };
  const plugins = ["docker-ce-rootless-extras", "docker-buildx-plugin", "docker-compose-plugin"];
  return { pinned: system.ownDocker.packages, conflicts: [...upstream.pinned, upstream.runtime, ...plugins] };
}

export function dockerPackagesStep(subject: Subject): Step | undefined {
  const { plan, system } = subject;
  const version = plan.docker;
  if (version === undefined) return undefined;
  const { pinned, runtime, conflicts } = dockerPackaging(subject, version);
  return {
    id: "docker",
    async inspect(host, context) {
      const installed = await installedVersions(host, system.packages, pinned, context);
      return pinned.flatMap((name) => {
        const present = installed.get(name);
        if (present === undefined) return [`${name} is not installed`];
        return upstreamVersion(present) === version ? [] : [`${name} is ${upstreamVersion(present)}, not ${version}`];
      });
    },
    async apply(host, context) {
      await refuseSnap(host, context);
      if (runtime) await addDockerRepository(host, subject, context);
      const { offers, complaints } = await offeredVersions(host, subject, [...pinned, runtime ?? []].flat(), context);
      const install: Wanted[] = pinned.map((name) => {
        const all = offers.get(name) ?? [];
        const match = all.findLast((offer) => upstreamVersion(offer) === version);
        if (match === undefined) throw notOffered(host, `${name} ${version}`, all, complaints);
        return { name, version: match };
      });
      if (runtime) install.push({ name: runtime, version: pickRuntime(offers.get(runtime) ?? []) });
      // Nothing is removed until its replacement is known to be on offer.
      const installed = await installedVersions(host, system.packages, [...conflicts, ...pinned], context);
      const remove = conflicts.filter((name) => installed.has(name));
      if (!pinned.every((name) => installed.has(name))) await execute(host, STOP_OTHER_DOCKER, context);
      progress(context, `installing Docker ${version}`);
      await changePackages(host, subject, { install, remove }, context);
    },
  };
}

/** Every Docker that a lab may name was released for containerd 1. `offers` are oldest first. */
function pickRuntime(offers: string[]): string | undefined {
  return offers.findLast((offer) => upstreamVersion(offer).startsWith("1.")) ?? offers.at(-1);
}

/** Removing the snap would delete its images and volumes, which is not ours to decide. */
async function refuseSnap(host: Host, context: Context): Promise<void> {
  const [snap] = await ask(host, ["ls -d /snap/docker/current"], context);
  if (snap === "") return;
  throw new LabError({
    category: "preflight",
    code: "baseline.docker-snap",
    subject: host.name,
    message: `${host.name} has Docker as a snap, whose confinement keeps Kubernetes from its folders.`,
    fix: `Run \`sudo snap remove docker\` on ${host.name}. That deletes the snap's images and volumes.`,
  });
}

function notOffered(host: Host, wanted: string, offers: string[], complaints: string): LabError {
  const versions = [...new Set(offers.map(upstreamVersion))].slice(-12);
  const instead = versions.length > 0 ? ` They offer ${versions.join(", ")}.` : "";
  return outage(
    "baseline.docker-unavailable",
    `The repositories of ${host.name} do not offer ${wanted}.${instead}${complaints && `\n${complaints}`}`,
    "Set `docker` to a version on offer, or check `proxy`, `mirrors` and the node's way to the repositories.",
    host.name,
  );
}
