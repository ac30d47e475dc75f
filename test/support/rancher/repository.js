import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { ensureProgram } from "../../../dist/engine/workstation/programs.js";
import { testContext } from "../context.js";
import { serveFolder } from "../file-server.js";

export const CHARTS = join(import.meta.dirname, "charts");
const VERSIONS = { rancher: ["2.11.3"], "cert-manager": ["v1.17.4"], page: ["1.0.0"] };

/** A chart repository on loopback, packed and indexed by the real Helm. */
export async function serveCharts() {
  const folder = mkdtempSync(join(tmpdir(), "charts-"));
  const program = await ensureProgram("helm", testContext());
  const helm = (...args) => execa(program, args, { cwd: folder });
  for (const [name, versions] of Object.entries(VERSIONS)) {
    for (const version of versions) await helm("package", join(CHARTS, name), "--version", version);
  }
  await helm("repo", "index", ".");
  const server = await serveFolder(folder);
  return { ...server, close: () => (server.close(), rmSync(folder, { recursive: true })) };
}
