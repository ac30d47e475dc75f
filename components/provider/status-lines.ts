import type { Resource } from "@pulumi/pulumi";
import * as log from "@pulumi/pulumi/log/index.js";
import type { LabEvent } from "../../engine/contracts/events.js";
import { oneLine } from "../../engine/report/text.js";

// Without a terminal, Pulumi prints every status line.
const PROGRESS_EVERY_MS = 1000;

const lastProgress = new Map<string, number>();

/** Shows an event beside its resource in Pulumi's own display. */
export function showInPulumi(urn: string, event: LabEvent): void {
  // The log functions read nothing of a resource but this.
  const resource = { urn: { promise: () => Promise.resolve(urn) } } as unknown as Resource;
  const status = (text: string): void => void log.info(oneLine(text), resource, undefined, true).catch(() => undefined);

  if (event.type === "warning") void log.warn(oneLine(event.text), resource).catch(() => undefined);
  if (event.type === "task") status(`${event.task.title}${event.state === "started" ? "" : `: ${event.state}`}`);
  if (event.type === "progress" && Date.now() - (lastProgress.get(urn) ?? 0) >= PROGRESS_EVERY_MS) {
    lastProgress.set(urn, Date.now());
    status(event.task ? `${event.task.title}: ${event.text}` : event.text);
  }
}
