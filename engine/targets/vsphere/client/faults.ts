import pRetry from "p-retry";
import { isTransient, LabError } from "../../../contracts/error.js";
import { progress, type Context } from "../../../contracts/events.js";
import type { XmlNode } from "./xml.js";

// Something else is at work on the object, or has just changed it. Reading it again shows what is left to do.
const BUSY = ["TaskInProgress", "VAppTaskInProgress", "ConcurrentAccess", "InvalidPowerState", "ManagedObjectNotFound"];
const FULL = /^(Insufficient\w+|NoDiskSpace)$/;

export const ASK_FOR_PRIVILEGES = "Have the privilege granted. `labwright plan --request` lists all that a lab needs.";
export const GET_A_LICENCE =
  "ESXi's free licence lets programs only read. Assign a paid or evaluation licence. Or make the VMs by hand, and use the existing target.";

export function vsphereError(code: string, message: string, fix: string, transient = false): LabError {
  return new LabError({ category: "infrastructure", code: `vsphere.${code}`, message, fix, transient });
}

/** A refusal by vCenter. */
export class Fault extends LabError {
  readonly kind: string;

  /** `action` completes "vCenter could not". */
  constructor(
    action: string,
    readonly detail: XmlNode | undefined,
    summary: string,
  ) {
    const kind = detail?.kind?.replace(/^.*:/, "") ?? detail?.name.replace(/Fault$/, "") ?? "SystemError";
    const notes = detail?.all("faultMessage").map((note) => note.text("message")) ?? [];
    const said = [...new Set([summary, ...notes, particulars(kind, detail)])].filter(Boolean).join(" ");
    super({ ...classify(kind), message: `vCenter could not ${action} (${kind}). ${said}`.trim() });
    this.kind = kind;
  }

  /** From a LocalizedMethodFault, as tasks, leases and properties carry them. */
  static localized(action: string, error: XmlNode | undefined): Fault {
    return new Fault(action, error?.get("fault"), error?.text("localizedMessage") ?? "");
  }
}

export function isFault(error: unknown, ...kinds: string[]): error is Fault {
  return error instanceof Fault && kinds.includes(error.kind);
}

/** For `catch`: the named faults become undefined. */
export function ignoring(...kinds: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!isFault(error, ...kinds)) throw error;
    return undefined;
  };
}

/** Repeats `work` after a transient failure. A lost reply may hide a success, so `work` must look before it acts. */
export function persist<T>(context: Context, work: () => Promise<T>): Promise<T> {
  return pRetry(work, {
    retries: 6,
    minTimeout: 250,
    shouldRetry({ error }) {
      context.signal.throwIfAborted();
      if (isTransient(error)) progress(context, `trying again: ${error.message}`);
      return isTransient(error);
    },
  });
}

function particulars(kind: string, detail: XmlNode | undefined): string {
  const object = detail?.ref("object");
  if (kind === "NoPermission" && object) {
    return `The user lacks ${detail?.text("privilegeId")} on ${object.type} ${object.id}.`;
  }
  const property = detail?.text("invalidProperty") || detail?.text("property");
  return property ? `The setting at fault is ${property}.` : "";
}

function classify(kind: string): Omit<LabError["fields"], "message"> {
  const category = "infrastructure";
  if (kind === "NoPermission") {
    return { category, code: "vsphere.privileges", fix: ASK_FOR_PRIVILEGES };
  }
  if (kind === "RestrictedVersion") return { category, code: "vsphere.licence", fix: GET_A_LICENCE };
  if (FULL.test(kind)) {
    return { category, code: "vsphere.capacity", fix: "Free some capacity, or give the nodes smaller sizes." };
  }
  if (kind === "InvalidRequest") {
    const fix = "This is a bug in Labwright. Report it, with the version of your vCenter.";
    return { category: "bug", code: "vsphere.request", fix };
  }
  const fix = "Look under Recent Tasks in the vSphere Client, remove the cause, and run the command again.";
  return { category, code: "vsphere.fault", fix, transient: BUSY.includes(kind) };
}
