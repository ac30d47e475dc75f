import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { WHOLE_TREE } from "../workstation/busy-files.js";
import { makePrivateFolder } from "../workstation/private-file.js";
import { isAlive } from "../workstation/processes.js";
import { home } from "./home.js";

/** A private folder for the files that an installer insists on, which hold keys in clear. */
export interface Workspace {
  folder: string;
  /** Returns the name, which is its path from the folder, and the same in every run. */
  write(name: string, content: string): Promise<string>;
  read(name: string): Promise<string>;
}

/** The folder lasts only as long as `work`. One that a killed run left is removed here. */
export async function withWorkspace<T>(
  lab: string,
  installer: string,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const parent = home.workspaces(lab, installer);
  makePrivateFolder(parent);
  for (const entry of await readdir(parent)) {
    if (!isAlive(parseInt(entry))) await rm(join(parent, entry), WHOLE_TREE);
  }
  const folder = await mkdtemp(join(parent, `${process.pid}-`));
  try {
    return await work({
      folder,
      async write(name, content) {
        await writeFile(join(folder, name), content, { mode: 0o600 });
        return name;
      },
      read: (name) => readFile(join(folder, name), "utf8"),
    });
  } finally {
    await rm(folder, WHOLE_TREE);
  }
}
