// Makes a checkout ready to run. It starts before anything is installed, so it imports only from Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {};
}

function isInstalled() {
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

function npm(words) {
  // Standard output is left to the command that follows. The shell is for Windows, where npm is a script.
  const { status } = spawnSync(`npm ${words}`, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!isInstalled()) npm("ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error");
npm("run --silent build");
