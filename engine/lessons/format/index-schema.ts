// Killercoda's index.json, with Katacoda's older keys. Keys that mean nothing here are let through.
import { z } from "zod";
import { textOf } from "../../spec/fields.js";

const text = z.string({ error: "Write a text in double quotes." }).nullish();

export const pageSchema = z.looseObject({
  ...{ title: text, text, verify: text, background: text, foreground: text },
  ...{ courseData: text, code: text, answer: text, credits: text },
});

const asset = z.looseObject({
  file: textOf(/./, "the name of a file in assets, or a pattern such as *.yaml"),
  target: textOf(/^[^\0\r\n]+$/, "a folder on the node, such as /root"),
  chmod: textOf(/^([0-7]{3,4}|[ugoa]*[-+=][rwxXst]+(,[ugoa]*[-+=][rwxXst]+)*)?$/, 'a mode such as "+x"').nullish(),
});

export const indexSchema = z.looseObject({
  title: text,
  description: text,
  details: z
    .looseObject({
      intro: pageSchema.nullish(),
      steps: z.array(pageSchema).max(200, "Write at most 200 steps.").nullish(),
      finish: pageSchema.nullish(),
      assets: z.record(z.string(), z.array(asset)).nullish(),
    })
    .nullish(),
  backend: z.looseObject({ imageid: text, imageId: text }).nullish(),
});

export const structureSchema = z.looseObject({ items: z.array(z.looseObject({ path: z.string() })) });

export type PageEntry = z.output<typeof pageSchema>;
export type AssetEntry = z.output<typeof asset>;
