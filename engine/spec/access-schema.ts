// How a lab on a closed network reaches packages and images.
import { z } from "zod";
import { filePath, flag, HOST_PATTERN, line, secret, textOf } from "./fields.js";

function withoutCredentials(fix: string): z.ZodString {
  const params = { cause: "A URL must not hold credentials." };
  return z.string({ error: "Write a URL." }).refine((text) => !text.includes("@"), { error: fix, abort: true, params });
}

function httpUrl(example: string, credentialsFix: string): z.ZodString {
  return withoutCredentials(credentialsFix)
    .refine((text) => /^https?:\/\/[^\s"'`\\?#]+$/.test(text) && URL.canParse(text), {
      error: `Write an http or https URL, such as ${example}.`,
    })
    .overwrite((text) => text.replace(/\/+$/, ""));
}

const credentials = {
  user: line("the name of an account").optional().describe("The account to log in as."),
  password: secret.optional().describe("The account's password."),
};

function requireBoth(login: { user?: string; password?: unknown }, context: z.RefinementCtx): void {
  if ((login.user === undefined) === (login.password === undefined)) return;
  const path = [login.user === undefined ? "user" : "password"];
  context.addIssue({ code: "custom", path, message: "Give both user and password, or neither." });
}

const SEPARATE_KEYS = "Give url, user and password as separate keys, with the password as {env: NAME} or {file: PATH}.";
const proxyUrl = httpUrl("http://proxy.example.test:3128", SEPARATE_KEYS);

export const proxy = z.union([
  proxyUrl,
  z
    .strictObject({
      url: proxyUrl.describe("The proxy's URL, without credentials."),
      ...credentials,
      noProxy: z
        .array(textOf(/^[\w.*:/[\]-]+$/, "one host, domain or range in each item, such as .example.test"))
        .optional()
        .describe("More hosts, domains and ranges to reach directly. The lab's own are always included."),
    })
    .superRefine(requireBoth),
]);

const registryUrl = withoutCredentials(SEPARATE_KEYS)
  .overwrite((text) => text.replace(/^https:\/\//, "").replace(/\/+$/, ""))
  .refine((text) => new RegExp(`^${HOST_PATTERN}(?::\\d{1,5})?(?:/[a-z0-9][a-z0-9._-]*)*$`).test(text), {
    error: "Write the host of an HTTPS registry, with any port and path, such as registry.example.test:5000/hub.",
  });

export const registry = z.union([
  registryUrl,
  z
    .strictObject({
      url: registryUrl.describe("The registry's host, with any port and path."),
      ...credentials,
      caFile: filePath.optional().describe("The CA that signed the registry's certificate."),
    })
    .superRefine(requireBoth),
]);

export const imageCache = z.union([
  flag,
  z
    .strictObject({
      user: textOf(/^[a-z0-9][\w.-]*$/i, "the name of an account on Docker Hub")
        .optional()
        .describe("An account on Docker Hub, whose limit is higher."),
      token: secret.optional().describe("An access token of that account, with the permission Public Repo Read-only."),
      upstream: httpUrl("https://mirror.gcr.io", "Use a mirror that needs no login.")
        .optional()
        .describe("A mirror of Docker Hub, which the cache asks in its place."),
    })
    .superRefine(({ user, token, upstream }, context) => {
      const refuse = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
      if (!user !== !token) refuse(user ? "token" : "user", "Give both user and token, or neither.");
      if (token && upstream) refuse("token", "A token is sent only to Docker Hub. Remove it, or upstream.");
    }),
]);

export const sourceUrl = httpUrl("https://mirror.example.test/okd", "Use a server that needs no login.");

export const releaseUrl = sourceUrl
  .optional()
  .describe("Holds a folder for each release of RKE2 or OKD, with its files and their checksums.");

const mirrorUrl = httpUrl("https://mirror.example.test/ubuntu", "Use a mirror that needs no login.");

export const mirrors = z.strictObject({
  os: mirrorUrl
    .optional()
    .describe("Takes the place of the system's package archive: the URL above dists/, or above the release's folder."),
  docker: mirrorUrl.optional().describe("Takes the place of https://download.docker.com."),
});
