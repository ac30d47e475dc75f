import { z } from "zod";
import { sourceUrl } from "../spec/access-schema.js";
import {
  dnsLabel,
  domainName,
  filePath,
  flag,
  HOST_PATTERN,
  line,
  secret,
  textOf,
  wholeNumber,
} from "../spec/fields.js";
import { duration } from "../spec/units.js";

// Editors should take `version: 2.10` without quotes, as we do.
const version = textOf(/^v?\d[\w.+-]*$/, 'a version, such as "1.2.3"').meta({ type: ["string", "number"] });
const values = z.record(z.string(), z.unknown());
const timeout = z
  .union([duration, wholeNumber(1, 999_999)])
  .optional()
  .describe(
    "A hard limit on the time to become ready: seconds, or a time such as 5m. Without it, `up` waits while its pods advance.",
  );
const repository = textOf(
  (text) => /^(https?|oci):\/\/[^\s@"'`\\?#]+$/.test(text) && URL.canParse(text),
  "an http, https or oci URL without a login, such as https://charts.example.test",
).overwrite((text) => text.replace(/\/+$/, ""));

export const rancher = z.union([
  flag,
  z.strictObject({
    version: version
      .optional()
      .describe('A line such as "2.11", or an exact version. By default, the newest that fits.'),
    install: z
      .enum(["helm", "docker"])
      .optional()
      .describe("In the cluster, the default, or as one container on a spare node."),
    runsOn: dnsLabel.optional().describe("The node for the container. By default, the first spare."),
    hostname: domainName.optional().describe("The name that Rancher is reached by. By default, an sslip.io name."),
    password: secret
      .optional()
      .describe("The password of admin. By default, one is made up, which `labwright logins` shows."),
    repository: repository.optional().describe("Takes the place of Rancher's chart repository."),
    values: values.optional().describe("More values for Rancher's chart."),
    timeout,
    certManager: z
      .strictObject({
        version: version.optional().describe("An exact version. By default, one that fits the cluster."),
        repository: repository.optional().describe("Takes the place of Jetstack's chart repository."),
        values: values.optional().describe("More values for cert-manager's chart."),
      })
      .optional()
      .describe("cert-manager, which makes Rancher's certificate."),
  }),
]);

export const register = z.strictObject({
  lab: dnsLabel.optional().describe("A lab with Rancher that was brought up from this machine."),
  url: sourceUrl
    .refine((text) => new RegExp(`^https://${HOST_PATTERN}(:\\d+)?$`).test(text), {
      error: "Write https:// and Rancher's name, with no path.",
    })
    .optional()
    .describe("Any other Rancher."),
  token: secret.optional().describe("An API token of that Rancher."),
  user: line("the name of an account").optional().describe("The account for `password`. By default, admin."),
  password: secret.optional().describe("Takes the place of a token."),
  caChecksum: textOf(/^[0-9a-f]{64}$/, "64 hex digits in lower case")
    .optional()
    .describe("The SHA-256 of that Rancher's own CA, unless a public one has signed for it."),
  name: dnsLabel.optional().describe("The cluster's name there. By default, the lab's."),
});

export const charts = z.array(
  z.strictObject({
    name: textOf(
      /^[a-z0-9]([a-z0-9-]{0,51}[a-z0-9])?$/,
      "a name of up to 53 lower-case letters, digits and inner hyphens",
    ).describe("The release's name."),
    namespace: dnsLabel.optional().describe("It is made if it is missing. By default, the release's name."),
    repository: repository.optional().describe("Where the chart comes from."),
    chart: textOf(/^\w[\w./-]*$/, "the name of a chart")
      .optional()
      .describe("Its name there. By default, the release's."),
    version: version.optional().describe("Its exact version there."),
    path: filePath.optional().describe("A chart's folder or archive, in place of a repository."),
    values: values.optional().describe("The chart's values. A secret reference may stand for any of them."),
    valuesFile: filePath.optional().describe("A file of values, which `values` overrides."),
    timeout,
  }),
);

export const manifests = z.array(filePath);
