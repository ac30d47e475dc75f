// The small parts that every page has.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { Failure, Job, Tile } from "../api.js";

type Children = { children?: ComponentChildren };

const STATES: Record<Tile["state"], string> = {
  healthy: "Healthy",
  broken: "Broken",
  stopped: "Stopped",
  missing: "Not built",
  unknown: "Not checked",
  building: "Being built",
};

export function Health({ seat: { state, isExpired, job } }: { seat: Tile }): VNode {
  if (isExpired) return <span class="badge stopped">Expired</span>;
  if (state === "unknown" && isRunning(job)) return <span class="badge building">Busy</span>;
  return <span class={`badge ${state}`}>{STATES[state]}</span>;
}

export function isRunning(job?: Job): boolean {
  return job?.state === "running" || job?.state === "waiting";
}

export function duration(seconds: number): string {
  if (seconds < 60) return "under a minute";
  return seconds < 5400 ? `${Math.floor(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function score({ points, maxPoints }: { points: number; maxPoints: number }): string {
  return `${points} of ${maxPoints} point${maxPoints === 1 ? "" : "s"}`;
}

export function moment(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** What a message has between backticks is code. */
export function Said({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((piece, at) => (at % 2 === 0 ? piece : <code>{piece}</code>))}</>;
}

export function Notice({
  tone = "info",
  onClose,
  children,
}: Children & { tone?: "info" | "good" | "warn" | "bad" | "busy"; onClose?: () => void }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div>{children}</div>
      {onClose && (
        <button class="quiet" aria-label="Dismiss" onClick={onClose}>
          ×
        </button>
      )}
    </div>
  );
}

export function Problem({ failure, onClose }: { failure?: Failure; onClose?: () => void }): VNode | null {
  if (!failure) return null;
  return (
    <Notice tone="bad" onClose={onClose}>
      <Said text={[failure.message, failure.fix].filter(Boolean).join(" ")} />
    </Notice>
  );
}

export function Empty({ title, children }: Children & { title: string }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface DialogProps extends Children {
  title: string;
  /** The label of the button that agrees. Without it, the dialog only shows something. */
  action?: string;
  isDangerous?: boolean;
  onAgree?: () => void;
  onClose: () => void;
}

export function Dialog({ title, action, isDangerous, onAgree, onClose, children }: DialogProps): VNode {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => dialog.current?.showModal(), []);
  function submit(event: Event): void {
    event.preventDefault();
    onAgree?.();
    dialog.current?.close();
  }
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id={id}>{title}</h2>
        {children}
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            {action ? "Cancel" : "Close"}
          </button>
          {action && <button class={isDangerous ? "danger" : "primary"}>{action}</button>}
        </footer>
      </form>
    </dialog>
  );
}

/** Browsers give the clipboard only to a secure page, and only after a click or a key. */
export function copy(text: string): void {
  void navigator.clipboard?.writeText(text).catch(() => {});
}
