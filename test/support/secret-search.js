import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

/** Collects the arguments of every process on this machine, those of guests included, until `stop` is called. */
export function watchArguments() {
  const seen = new Set();
  const timer = setInterval(() => {
    for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      try {
        seen.add(readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "));
      } catch {
        // It has ended.
      }
    }
  }, 200);
  return {
    stop() {
      clearInterval(timer);
      return [...seen];
    },
  };
}

/** Every file below the folders, as `[path, text]`. */
export function filesIn(...folders) {
  return folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path, readFileSync(path, "utf8")]),
  );
}

/** Returns a function that tells whether a text holds any private key, or this kubeconfig's credential. */
export function keyDetector(kubeconfig) {
  const encoded = parse(kubeconfig).users[0].user["client-key-data"];
  const secondLine = Buffer.from(encoded, "base64").toString().split("\n")[1];
  return (text) =>
    /BEGIN [A-Z ]*PRIVATE KEY-----(\\n|\s)+[\w+/]{20}/.test(text) ||
    text.includes(encoded.slice(0, 120)) ||
    text.includes(secondLine);
}
