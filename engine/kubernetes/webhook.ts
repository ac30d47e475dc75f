// The pod behind an admission webhook starts well after the API that calls it.
import pRetry from "p-retry";
import { isTransient } from "../contracts/error.js";
import { progress, type Context } from "../contracts/events.js";
import { stretch } from "../host/pace.js";

export const UNANSWERED_WEBHOOK = "failed calling webhook";
const WEBHOOK_SECONDS = 120;

/** Repeats a request while a webhook does not answer, which the caller tells by those words. */
export function pastWebhook<T>(
  request: () => Promise<T>,
  context: Context,
  { seconds = WEBHOOK_SECONDS, isUnanswered = isTransient } = {},
): Promise<T> {
  return pRetry(request, {
    retries: Infinity,
    maxTimeout: 5000,
    maxRetryTime: seconds * 1000 * stretch(),
    signal: context.signal,
    shouldRetry({ error }) {
      if (isUnanswered(error)) progress(context, "waiting for an admission webhook");
      return isUnanswered(error);
    },
  });
}
