import { resolve } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { cloneDeepWith } from "es-toolkit";
import { refusal } from "../engine/contracts/error.js";
import type { Plan } from "../engine/contracts/plan.js";
import type { Secret } from "../engine/contracts/secret.js";
import { type LabSpec, planFromArgs } from "../engine/lab/load.js";
import { isSecret } from "../engine/workstation/secrets.js";
import { orHeldPlan } from "./state/held-plan.js";

type WithPulumiSecrets<T> = T extends Secret
  ? T | pulumi.Output<string>
  : T extends object
    ? { [Key in keyof T]: WithPulumiSecrets<T[Key]> }
    : T;

/** The shape of a lab file. Only a secret may be an Output: all else decides which resources there are. */
export type LabArgs = WithPulumiSecrets<LabSpec>;

/** Checks the arguments and makes the plan that the components take. Paths are relative to the project's folder. */
export function planLab(args: LabArgs): Plan {
  const outputs: pulumi.Output<unknown>[] = [];
  // Planning is synchronous, so each Output waits outside it, behind a number.
  const plain = cloneDeepWith(args, (value) =>
    pulumi.Output.isInstance(value) ? { value: `\0${outputs.push(value) - 1}` } : undefined,
  ) as unknown;
  const outputBehind = (text: string): unknown => (text.startsWith("\0") ? outputs[Number(text.slice(1))] : text);
  return orHeldPlan(withPulumiSecrets(planFromArgs(plain, inProject(".")), outputBehind));
}

/** A program runs in the folder of its `main`, such as `dist`, and paths start beside Pulumi.yaml. */
export function inProject(path: string): string {
  return resolve(pulumi.getRootDirectory(), path);
}

/** Turns `config` and `value` secrets into Pulumi's, which it resolves before the provider sees the plan. */
export function withPulumiSecrets(plan: Plan, valueOf: (text: string) => unknown = (text) => text): Plan {
  return cloneDeepWith(plan, (secret) => {
    if (!isSecret(secret)) return undefined;
    if ("value" in secret) return { value: pulumi.secret(valueOf(secret.value)) };
    if (!("config" in secret)) return secret;
    const [key = "", namespace = "labwright"] = secret.config.split(":").reverse();
    const value = new pulumi.Config(namespace).getSecret(key);
    if (value) return { value };
    throw refusal(
      "secret.missing",
      `The stack's configuration has no ${namespace}:${key}.`,
      `In a Pulumi project, run \`pulumi config set --secret ${namespace}:${key}\`. Else use {env: NAME} or {file: PATH}.`,
    );
  });
}
