// The kinds of value that lab files are made of. The error text of each is the fix that the user is shown.
import { z } from "zod";
import type { Secret } from "../contracts/secret.js";
import { isAddress, isRange, toAddress, toRange } from "./ipv4.js";
import { isSecretReference, SECRET_FIX } from "./secrets.js";

const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const ANY_CASE_LABEL = "[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?";
export const HOST_PATTERN = `${ANY_CASE_LABEL}(?:\\.${ANY_CASE_LABEL})*`;

/** Text that passes `test`. `expected` completes the sentence "Write …". */
export function textOf(test: RegExp | ((text: string) => boolean), expected: string): z.ZodString {
  const base = z.string({ error: `Write ${expected}.` });
  const options = { error: `Write ${expected}.`, abort: true };
  return test instanceof RegExp ? base.regex(test, options) : base.refine(test, options);
}

export function wholeNumber(least: number, most: number): z.ZodInt {
  const error = `Write a whole number from ${least} to ${most}.`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

/** One line of text. `expected` completes the sentence "Write …". */
export function line(expected: string): z.ZodString {
  return textOf(/^[^\r\n]*\S[^\r\n]*$/, expected);
}

export const flag = z.boolean({ error: "Write true or false." });
export const port = wholeNumber(1, 65535);
export const filePath = line("the path of a file");
export const address = textOf(isAddress, "an IPv4 address, such as 192.0.2.11");
export const hostName = textOf(new RegExp(`^${HOST_PATTERN}$`), "a host name or an IPv4 address");
export const loginName = textOf(/^[^\s:-][^\s:]*$/, "the name of an account, such as ubuntu");

export const dnsLabel = textOf(
  new RegExp(`^${LABEL}$`),
  "a name of up to 63 lower-case letters, digits and inner hyphens, such as lab-1",
);

export const domainName = textOf(new RegExp(`^${LABEL}(?:\\.${LABEL})*$`), "a domain in lower case, such as lab.test");

export const hostKey = textOf(
  /^(?:ssh|ecdsa)-[\w@.-]+ [A-Za-z0-9+/]+={0,2}(?: .*)?\n?$/,
  'the public key as in its .pub file, such as "ssh-ed25519 AAAA…"',
).overwrite((text) => text.trim().split(" ", 2).join(" "));

export const range = textOf(isRange, "an IPv4 range, such as 192.0.2.0/24").superRefine((text, context) => {
  const { first, prefix } = toRange(text);
  const exact = `${toAddress(first)}/${prefix}`;
  if (text !== exact)
    context.addIssue({ code: "custom", message: `Write ${exact}: a range starts at its first address.` });
});

const reference = (key: string, description: string): object => ({
  type: "object",
  properties: { [key]: { type: "string", description } },
  required: [key],
  additionalProperties: false,
});

export const secret = z.custom<Secret>(isSecretReference, { error: SECRET_FIX, params: { secret: true } }).meta({
  anyOf: [
    reference("env", "The environment variable that holds the secret."),
    reference("file", "The file that holds the secret."),
    reference("config", "The key of the Pulumi stack's configuration that holds the secret."),
  ],
});
