import { readFileSync } from "node:fs";
import { execa } from "execa";
import { ensureNodeProgram } from "../../../dist/engine/workstation/programs/for-nodes.js";
import { ensurePackages } from "../debian.js";
import { deriveImage } from "../guests.js";

import { coreosImage } from "./image.js";
import { PYTHON } from "./release.js";

/** The lab also needs what ../vcenter/setup.js makes. */
export default async function setUp(context) {
  const { failed } = await execa(PYTHON, ["-c", "import yaml"], { reject: false });
  // The package has no program of its own, so it counts as missing whenever it is named.
  await ensurePackages({ openssl: "openssl", ...(failed && { "python3-yaml": "python3-yaml" }) });
  await deriveImage(coreosImage(readFileSync(await ensureNodeProgram("crictl", process.arch, context))), context);
}
