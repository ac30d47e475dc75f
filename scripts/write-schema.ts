import { writeFileSync } from "node:fs";
import { catalogue } from "../engine/catalogue.js";
import { labJsonSchema } from "../engine/spec/lab-schema.js";
import { packagePath } from "../engine/workstation/paths.js";

writeFileSync(packagePath("lab.schema.json"), `${JSON.stringify(labJsonSchema(catalogue), null, 2)}\n`);
