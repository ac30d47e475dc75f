import { excerpt } from "../../contracts/phrases.js";
import { secondsSince } from "../../kubernetes/leases.js";
import type { WorkloadProblem } from "../inspection/inspection.js";
import { beside, warningOf, type Objects } from "./objects.js";

type Pod = Objects["pods"][number];
type Trouble = Pick<WorkloadProblem, "summary" | "fix">;

const RECENT_SECONDS = 600;
const EXIT_CODES: Record<number, string> = {
  0: "Its command ends, and Kubernetes expects it to keep running. Give it one that stays, or make it a Job.",
  126: "Its command cannot be run. Check `command` and `args`.",
  127: "Its command does not exist in the image. Check `command` and `args`.",
  128: "Its command cannot be started. Check that `command` exists in the image.",
};

/** Told under whatever made the pod, since that is what gets edited. */
export function podProblems(objects: Objects): WorkloadProblem[] {
  return objects.pods.flatMap((pod) => {
    const trouble =
      pod.status.phase === "Succeeded" ? undefined : (ofScheduling(pod, objects) ?? ofContainers(pod, objects));
    return trouble ? [{ namespace: pod.metadata.namespace, object: ownerOf(pod), ...trouble }] : [];
  });
}

function ownerOf({ metadata: { name, labels, ownerReferences } }: Pod): string {
  const [owner] = ownerReferences;
  const hash = labels["pod-template-hash"];
  if (owner?.kind === "ReplicaSet" && hash) return `Deployment/${owner.name.replace(`-${hash}`, "")}`;
  return owner ? `${owner.kind}/${owner.name}` : `Pod/${name}`;
}

function ofScheduling(pod: Pod, objects: Objects): Trouble | undefined {
  const { reason, message, conditions } = pod.status;
  if (reason === "Evicted")
    return {
      summary: `A pod was evicted: ${excerpt(message ?? "")}`,
      fix: "Let it use less of that, or raise its limit.",
    };
  const why = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False")?.message;
  if (!why) return undefined;
  for (const name of pod.spec.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])) {
    const claim = beside(objects.claims, pod).find(({ metadata }) => metadata.name === name);
    if (!claim)
      return {
        summary: `Its pod mounts the claim ${name}, which does not exist`,
        fix: "Create that PersistentVolumeClaim, or correct `claimName`.",
      };
    if (claim.status.phase !== "Bound" && /PersistentVolumeClaim|volume/i.test(why))
      return {
        summary: `Its pod waits for the claim ${name}, which is not bound`,
        fix: `See PersistentVolumeClaim/${name}.`,
      };
  }
  const fixes: [RegExp, string][] = [
    [/Insufficient (\S+\w)/, "Lower its `resources.requests`, or give the nodes more."],
    [/affinity\/selector/, "Correct its `nodeSelector` or affinity, or label a node to match."],
    [/anti-affinity|topology spread/, "Ask for fewer replicas, or make that rule a preference."],
    [/free ports/, "Another pod holds that `hostPort`. Choose another, or use a Service."],
    [/taint/, "Add a toleration for that taint, or remove it from a node."],
    [/unschedulable/, "Uncordon a node."],
  ];
  const fix = fixes.find(([pattern]) => pattern.test(why))?.[1] ?? "Change what the scheduler names.";
  return { summary: `Its pod cannot be scheduled: ${excerpt(why.replace(/ preemption:.*/, ""))}`, fix };
}

function ofContainers(pod: Pod, objects: Objects): Trouble | undefined {
  const { metadata, spec, status } = pod;
  const probe = warningOf(objects, "Pod", pod, /^Unhealthy$/);
  const troubles = [...status.initContainerStatuses, ...status.containerStatuses].map(
    (container): Trouble | undefined => {
      const { name, ready, restartCount, state, lastState } = container;
      const { image, resources } = [...spec.initContainers, ...spec.containers].find((one) => one.name === name) ?? {};
      const { reason = "", message = "" } = state.waiting ?? {};
      const ended = state.terminated ?? lastState.terminated;
      if (/Image/.test(reason)) {
        const why = warningOf(objects, "Pod", pod, /^(Failed|InspectFailed|ErrImageNeverPull)$/);
        const detail = [message, why].find((text) => text && !/^(Back-off|Error: )/.test(text))?.replace(/^.*": /, "");
        return {
          summary: `The image ${image} cannot be pulled${detail ? ` (${excerpt(detail)})` : ""}`,
          fix: "Correct the image's name and tag. For one that you have built, run `labwright load IMAGE`, and give it a tag other than latest.",
        };
      }
      if (/^CreateContainer/.test(reason))
        return (
          ofMissing(message) ?? {
            summary: `The container ${name} cannot be made: ${excerpt(message)}`,
            fix: "Correct what that names.",
          }
        );
      if (reason === "ContainerCreating" || reason === "PodInitializing") {
        const mount = warningOf(objects, "Pod", pod, /^Failed(Mount|AttachVolume)$/);
        return mount
          ? (ofMissing(mount) ?? {
              summary: `A volume cannot be mounted: ${excerpt(mount)}`,
              fix: "Correct that volume.",
            })
          : undefined;
      }
      const isRecent = !ready || (secondsSince(ended?.finishedAt, objects.now) ?? Infinity) < RECENT_SECONDS;
      if (ended?.reason === "OOMKilled" && isRecent) {
        const limit = resources?.limits.memory;
        return {
          summary: `The container ${name} was killed for using more memory than ${limit ? `its limit of ${limit}` : "its node has"}`,
          fix: "Raise `resources.limits.memory`, or let the program use less.",
        };
      }
      const killing = /^(Liveness|Startup) probe/.exec(probe ?? "")?.[1]?.toLowerCase();
      if (killing && restartCount > 0 && isRecent)
        return {
          summary: `The container ${name} is restarted because its ${killing} probe fails${failureIn(probe)}`,
          fix: `Correct the port and path of \`${killing}Probe\`, or give it more time.`,
        };
      // A reboot of its node ends every container once, for no reason of its own.
      const hasCrashed =
        ended &&
        ended.reason !== "Unknown" &&
        (reason === "CrashLoopBackOff" || (state.terminated && (ended.exitCode !== 0 || (restartCount > 0 && !ready))));
      if (hasCrashed) {
        const logs = `labwright kubectl -- -n ${metadata.namespace} logs ${metadata.name} -c ${name}`;
        return {
          summary: `The container ${name} ${restartCount > 0 ? "keeps crashing" : "has failed"}, with exit code ${ended.exitCode}`,
          fix: EXIT_CODES[ended.exitCode] ?? `Read why in its log: \`${logs}\`.`,
        };
      }
      if (state.running && !ready && probe) {
        const kind = /^\w+/.exec(probe)?.[0].toLowerCase();
        return {
          summary: `The container ${name} is not ready, because its ${kind} probe fails${failureIn(probe)}`,
          fix: `Correct the port and path of \`${kind}Probe\`, or what the program answers there.`,
        };
      }
      return undefined;
    },
  );
  return troubles.find(Boolean);
}

/** What a probe's command prints could be anything, so only the kubelet's own words are quoted. */
function failureIn(event = ""): string {
  const [found] =
    /statuscode: \d+|dial tcp \S+ (connect: connection refused|i\/o timeout)|context deadline exceeded/.exec(event) ??
    [];
  return found
    ? ` (${found.replace(/^dial tcp [\d.]+:(\d+):( connect:)?/, "port $1:").replace("statuscode:", "HTTP")})`
    : "";
}

function ofMissing(message: string): Trouble | undefined {
  const [, key, holder, name] = /couldn't find key (\S+) in (ConfigMap|Secret) \S+\/(\S+)/.exec(message) ?? [];
  if (key) return { summary: `The ${holder} ${name} has no key ${key}`, fix: "Add that key, or correct its name." };
  const [, kind, missing] = /(configmap|secret) "([^"]+)" not found/.exec(message) ?? [];
  if (!kind) return undefined;
  const noun = kind === "secret" ? "Secret" : "ConfigMap";
  return {
    summary: `Its pod needs the ${noun} ${missing}, which does not exist`,
    fix: `Create that ${noun} in this namespace, or correct its name.`,
  };
}
