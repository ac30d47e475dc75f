import { ensureProgram } from "../../../dist/engine/workstation/programs.js";

export default (context) => ensureProgram("helm", context);
