import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/**
 * Makes an admission webhook that does not answer, for the objects that `rule` and `more` match.
 * Returns a function that takes it away once the API has refused five requests for it.
 */
export async function lateWebhook(kubectl, folder, name, rule, more = {}) {
  const webhook = {
    name: `${name}.policy.test`,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
    rules: [{ apiVersions: ["v1"], operations: ["*"], ...rule }],
    clientConfig: { service: { namespace: "default", name } },
    ...more,
  };
  const kind = "ValidatingWebhookConfiguration";
  const object = { apiVersion: "admissionregistration.k8s.io/v1", kind, metadata: { name }, webhooks: [webhook] };
  const file = join(folder, `${name}.json`);
  writeFileSync(file, JSON.stringify(object));
  await kubectl("create", "-f", file);
  const count = new RegExp(`webhook_rejection_count\\{.*"${name}\\.policy.*\\} (\\d+)`);
  const refusals = async () => Number(count.exec(await kubectl("get", "--raw", "/metrics"))?.[1]);
  return async () => {
    try {
      await expect.poll(refusals, { timeout: 90_000, interval: 2000 }).toBeGreaterThan(4);
    } finally {
      await kubectl("delete", "-f", file);
    }
  };
}
