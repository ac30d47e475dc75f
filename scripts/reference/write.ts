import { writeFileSync } from "node:fs";
import { packagePath } from "../../engine/workstation/paths.js";
import { generatedFiles } from "./files.js";

for (const [path, text] of Object.entries(await generatedFiles())) writeFileSync(packagePath(path), text);
