import { cloneDeepWith } from "es-toolkit";

// How Pulumi marks a secret, on the wire and in an exported stack.
const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";

type Wrapped = { value: unknown } | { plaintext: string };

export function wrapSecret(value: unknown): unknown {
  return { [SIGNATURE_KEY]: SECRET_SIGNATURE, value };
}

/** The same data with every secret in clear, at any depth. */
export function unwrapSecrets(data: unknown): unknown {
  return cloneDeepWith(data, (part) =>
    isWrapped(part) ? unwrapSecrets("plaintext" in part ? JSON.parse(part.plaintext) : part.value) : undefined,
  );
}

export function holdsSecret(data: unknown): boolean {
  return isWrapped(data) || (typeof data === "object" && data !== null && Object.values(data).some(holdsSecret));
}

function isWrapped(data: unknown): data is Wrapped {
  return typeof data === "object" && data !== null && SIGNATURE_KEY in data && data[SIGNATURE_KEY] === SECRET_SIGNATURE;
}
