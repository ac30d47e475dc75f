import { writeFileSync } from "node:fs";
import { causesPage } from "../engine/report/causes-page.js";
import { packagePath } from "../engine/workstation/paths.js";

writeFileSync(packagePath("docs", "causes.md"), causesPage());
