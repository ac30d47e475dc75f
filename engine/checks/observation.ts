import { messageOf } from "../contracts/error.js";

/** A part of an observation that could not be made. The rest is still worth judging. */
export interface Failure {
  error: string;
}

export async function attempt<T>(work: Promise<T>): Promise<T | Failure> {
  try {
    return await work;
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === "object" && value !== null && "error" in value;
}
