// An observation has three values: what was found, a refusal, or nothing seen.
import { codeOf, messageOf } from "../contracts/error.js";
import { Overdue } from "../host/deadline.js";

/** It was tried, and the answer was no. */
export interface Refusal {
  error: string;
  unseen?: never;
}

/** It ran out of time, or was never tried. That tells nothing, either way. */
export interface Unseen {
  error: string;
  unseen: true;
}

/** A gate fails on both. A cause must tell them apart. */
export type Failure = Refusal | Unseen;

// These two are the node's own answer. With any other error of SSH, the question never got there.
const NO_WAY_TO_ASK = /^ssh\.(?!forward-refused|forwarding-prohibited)/;

export function unseen(why: string): Unseen {
  return { error: why, unseen: true };
}

export function attempt<T>(work: Promise<T>): Promise<T | Failure> {
  return work.catch((error: unknown) => {
    const toldNothing = error instanceof Overdue || NO_WAY_TO_ASK.test(codeOf(error) ?? "");
    return toldNothing ? unseen(messageOf(error)) : { error: messageOf(error) };
  });
}

/** For a server that is dialled from a node. If all else is quick there, its silence is something seen. */
export function attemptServer<T>(work: Promise<T>): Promise<T | Failure> {
  return attempt(
    work.catch((error: unknown) => {
      if (error instanceof Overdue && error.wasPrompt && error.code === "timeout") return { error: error.message };
      throw error;
    }),
  );
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === "object" && value !== null && "error" in value;
}

export function isUnseen(value: unknown): value is Unseen {
  return isFailure(value) && value.unseen === true;
}

export function isRefusal(value: unknown): value is Refusal {
  return isFailure(value) && value.unseen !== true;
}

/** At any depth. */
export function holdsUnseen(value: unknown): boolean {
  return isUnseen(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsUnseen));
}
