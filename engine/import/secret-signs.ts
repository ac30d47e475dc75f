// What may be a secret in someone's file. This is wider than what a lab file refuses: a needless reference costs little,
// and a printed secret cannot be taken back.
import { isPlainObject, snakeCase } from "es-toolkit";
import { parseAllDocuments } from "yaml";
import { isLiteralSecret } from "../spec/secrets.js";

const SECRET_WORD =
  "pass(?:word|wd|phrase)?|pwd?|secrets?|tokens?|credentials?|creds|auth|authorization|dsn|salt|cookie|sig|signature";
const KEY_WORD =
  "(?:access|account|api|app|auth|client|encryption|license|master|private|secret|shared|signing)[-_]?key";
// Matched against a key in snake case. `tls_secret_name` and `token_file` only say where one is.
const SECRET_KEY = new RegExp(
  `(?:(?:^|_)(?:${SECRET_WORD})|password|passwd|secret|token|${KEY_WORD})(?:_(?:\\d+|b_?64|base_?64|data|hash|value))?$`,
);
const NO_VALUE = /^(?:true|false|yes|no|on|off|none|null)$/i;
const SECRET_TEXT = [
  /PRIVATE KEY-----|LS0tLS1CRUdJTi[BQ]\w{0,12}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF|QUklWQVRFI)/,
  /\bkind["']?\s*:\s*["']?Secret\b|key-data["']?[ \t]*:/,
  // A login in a URL, and a web hook whose path is its key.
  /:\/\/[^\s/]*:\S*@|https?:\/\/[^\s/]+@|hooks\.slack\.com\/\S|\/(?:api\/)?webhooks?\w{0,2}\/\S/,
  /\b(?:bearer|basic) [\w+/=.-]{8}|\brequirepass\s+\S|\bmysql\w* .*-p\S|\bcurl .*(?:-u|--user)[ =]?\S+:\S/i,
  // Tokens that their makers have given a prefix, and hashes of passwords.
  /\beyJ[\w-]{10,}\.|\b(?:AKIA|ASIA)[A-Z0-9]{16}|\b(?:gh[opsu]_|github_pat_|glpat-|xox[abp]-|K10)\w{10}|\$(?:apr1|2[aby]|[156])\$/,
];
// NAME=VALUE, NAME: VALUE and --NAME VALUE.
const ASSIGNMENT =
  /(?<![\w.-])(?:(--?[\w.-]{1,80})[ \t]+(?!-)|([\w.-]{1,80})["']?[ \t]*[=:][ \t]*)(?=["']?([^\s"',;&}]+))/g;

export function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(snakeCase(key));
}

export function holdsSecret(text: string): boolean {
  if (SECRET_TEXT.some((pattern) => pattern.test(text))) return true;
  return [...text.matchAll(ASSIGNMENT)].some(
    ([, flag, key, value = ""]) => isSecretKey(flag ?? key ?? "") && !NO_VALUE.test(value),
  );
}

/** For one value, under its key. */
export function mayBeSecret(key: string, value: unknown): boolean {
  if (isLiteralSecret(value, key) || (typeof value === "number" && isSecretKey(key))) return true;
  return typeof value === "string" && value !== "" && !NO_VALUE.test(value) && (isSecretKey(key) || holdsSecret(value));
}

/** The name under which an item counts: `value` goes by the `name` beside it, and an argument by the flag before it. */
export function keyOfItem(parent: unknown, key: string | number, parentKey: string): string {
  if (Array.isArray(parent)) {
    const before: unknown = parent[Number(key) - 1];
    return typeof before === "string" && /^--?[\w.-]+$/.test(before) && isSecretKey(before) ? before : parentKey;
  }
  const name: unknown = isPlainObject(parent) && key === "value" ? (parent.name ?? parent.key) : undefined;
  return typeof name === "string" ? name : String(key);
}

/** A variable or a ConfigMap can hold one under any name, so those count unless they are plainly a number or a flag. */
export function manifestsMayHoldSecret(text: string): boolean {
  const isFree = (value: unknown): boolean =>
    typeof value === "string" && !NO_VALUE.test(value) && !/^\d{0,5}$/.test(value);
  const search = (value: unknown, key: string): boolean => {
    if (!Array.isArray(value) && !isPlainObject(value)) return mayBeSecret(key, value);
    if (["data", "stringData", "binaryData"].includes(key) && Object.values(value).some(isFree)) return true;
    if (key === "env" && !Array.isArray(value) && isFree(value.value)) return true;
    return Object.entries(value).some(([name, item]) => search(item, keyOfItem(value, name, key)));
  };
  try {
    const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: "silent" });
    return holdsSecret(text) || documents.some((document) => document.errors.length > 0 || search(document.toJS(), ""));
  } catch {
    return true;
  }
}
