import { z } from "zod";
import { dnsLabel, filePath, textOf, wholeNumber } from "../spec/fields.js";
import { duration } from "../spec/units.js";

const nodes = z
  .array(dnsLabel)
  .min(1, "Name a node, or leave it out for all.")
  .optional()
  .describe("By their names or numbers. By default, all.");

export const packages = z.array(textOf(/^[a-z0-9][\w.+-]*$/i, "the name of a package, such as git"));

export const files = z.array(
  z.strictObject({
    source: filePath.describe("A file or a folder on this machine."),
    target: textOf(/^\/[^\0\r\n]*$/, "an absolute path on the node, such as /etc/motd").describe(
      "Its path on the node. One that ends in a slash is the folder to put it in.",
    ),
    mode: textOf(/^0?[0-7]{3}$/, 'a mode such as "644"')
      .meta({ type: ["string", "number"] })
      .optional()
      .describe("By default 644, or 755 for a program."),
    nodes,
  }),
);

export const provision = z.array(
  z.strictObject({
    run: filePath.describe("A script on this machine. Without a #! line, Bash runs it."),
    nodes,
    timeout: z
      .union([duration, wholeNumber(1, 999_999)])
      .optional()
      .describe("By default, 30m."),
  }),
);
