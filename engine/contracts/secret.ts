/**
 * A secret, resolved at the moment of use. `config` names a key of the Pulumi stack's configuration; the Pulumi program
 * turns it into `value`, which exists only inside a Pulumi secret and is never accepted from a lab file.
 */
export type Secret = { env: string } | { file: string } | { config: string } | { value: string };
