// lesson.yaml, which adds to index.json what only Labwright can do.
import { z } from "zod";
import { ROLES } from "../../contracts/plan.js";
import { dnsLabel, flag, line, textOf, wholeNumber } from "../../spec/fields.js";
import { duration } from "../../spec/units.js";

const MOST_NODES = 10;

const words = z.string({ error: "Write a text." }).min(1, "Write a text.");
const version = textOf(/^v?\d[\w.+-]*$/, 'a version such as "1.31"');
const node = textOf(/^[a-z0-9-]+$/, "the name or the number of a node");
const oneOf =
  (keys: string[]) =>
  (value: Record<string, unknown>, context: z.RefinementCtx): void => {
    if (keys.filter((key) => value[key] !== undefined).length === 1) return;
    context.addIssue({
      code: "custom",
      params: { cause: "Its kind is not clear." },
      message: `Give it one of ${keys.join(", ")}.`,
    });
  };

// A lesson is a stranger's, so it can set nothing that names a file, a secret or another machine.
const settings = z.strictObject({
  nodes: z
    .union([
      wholeNumber(1, MOST_NODES),
      z.array(z.strictObject({ name: dnsLabel.optional(), roles: z.array(z.enum(ROLES)).optional() })).max(MOST_NODES),
    ])
    .optional(),
  cluster: z
    .strictObject({ kind: dnsLabel.optional(), version: version.optional(), byHand: flag.optional() })
    .optional(),
  rancher: z.strictObject({ version }).optional(),
  services: flag.optional(),
});

const lab = settings.extend({ course: wholeNumber(1, 99).optional() });

const check = z
  .strictObject({
    gate: textOf(/^[a-z]+(\.[a-z-]+)?$/, "a gate's ID, its first part, or all").optional(),
    object: textOf(/^[a-z][\w.]*\/[\w{][\w.:{}-]*$/i, "a kind and a name, such as deployment/web").optional(),
    namespace: dnsLabel.optional(),
    field: textOf(/^\..+$/, "a JSONPath such as .spec.replicas").optional(),
    absent: flag.optional(),
    url: textOf(/^https?:\/\/\S+$/, "a URL such as http://{{ADDRESS}}:30080/").optional(),
    host: line("a host name").optional(),
    status: wholeNumber(100, 599).optional(),
    run: words.optional(),
    node: node.optional(),
    equals: z.union([z.string(), z.number(), z.boolean()], { error: "Write a text or a number." }).optional(),
    contains: words.optional(),
    message: words.optional(),
    timeout: z.union([duration, wholeNumber(1, 600)]).optional(),
  })
  .superRefine(oneOf(["gate", "object", "url", "run"]));

const action = z
  .strictObject({ run: words.optional(), node: node.optional(), edit: settings.optional(), manual: words.optional() })
  .superRefine(oneOf(["run", "edit", "manual"]));

const step = z.strictObject({
  checks: z.array(check).optional(),
  fault: z.union([dnsLabel, z.strictObject({ id: dnsLabel, node: node.optional() })]).optional(),
  hints: z.array(words).optional(),
  solution: z.union([words, z.array(action)]).optional(),
  points: wholeNumber(0, 1000).optional(),
  checkpoint: flag.optional(),
});

export const extrasSchema = z.strictObject({
  lab: lab.optional(),
  needs: z.array(textOf(/^[a-z][\w.+-]*$/i, "internet, rancher, or the name of a program")).optional(),
  steps: z.array(step).optional(),
});

export type Check = z.output<typeof check>;
export type Action = z.output<typeof action>;
export type LabEdit = z.output<typeof settings>;
export type LabWish = z.output<typeof lab>;
export type ExtraStep = z.output<typeof step>;
