import { catalogue } from "../../engine/catalogue.js";
import { causesPage } from "./causes.js";
import { labJsonSchema } from "../../engine/spec/lab-schema.js";
import { commandsPage } from "./commands.js";
import { keysPage } from "./keys.js";
import { portsPage } from "./ports.js";
import { versionsPage } from "./versions.js";

/** What is made from the source, by its path in the repository. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const schema = labJsonSchema(catalogue);
  return {
    "lab.schema.json": `${JSON.stringify(schema, null, 2)}\n`,
    "docs/causes.md": await causesPage(),
    "docs/reference/commands.md": commandsPage(),
    "docs/reference/keys.md": keysPage(schema),
    "docs/reference/ports.md": portsPage(),
    "docs/reference/versions.md": versionsPage(),
  };
}
