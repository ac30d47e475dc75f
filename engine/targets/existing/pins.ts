import { randomUUID } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, outage } from "../../contracts/error.js";
import type { NodePlan } from "../../contracts/plan.js";
import type { LabLabels } from "../../contracts/target.js";
import { home } from "../../lab/home.js";
import { moveIntoPlace } from "../../workstation/busy-files.js";
import { makePrivateFolder } from "../../workstation/private-file.js";

export interface Pin {
  address: string;
  hostKey: string;
}

export interface NodePin extends Pin, Pick<NodePlan, "name" | "ssh"> {
  instanceId: string;
}

/** The hosts that one life of a lab has met. Each has its own file, since they are met side by side. */
export class Pins {
  readonly #folder: string;

  constructor(mark: LabLabels) {
    this.#folder = home.hostKeys(mark.lab, mark.labId);
  }

  bastion(): Promise<Pin | undefined> {
    return load(join(this.#folder, "bastion.json"));
  }

  saveBastion(pin: Pin): Promise<void> {
    return save(join(this.#folder, "bastion.json"), pin);
  }

  node(name: string): Promise<NodePin | undefined> {
    return load(this.#nodeFile(name));
  }

  async nodes(): Promise<NodePin[]> {
    const folder = join(this.#folder, "nodes");
    const files = (await readdir(folder).catch(unlessMissing)) ?? [];
    const pins = files.filter((file) => file.endsWith(".json")).map((file) => load<NodePin>(join(folder, file)));
    return (await Promise.all(pins)).filter((pin) => pin !== undefined);
  }

  saveNode(pin: NodePin): Promise<void> {
    return save(this.#nodeFile(pin.name), pin);
  }

  forgetNode(name: string): Promise<void> {
    return rm(this.#nodeFile(name), { force: true });
  }

  forgetAll(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true });
  }

  #nodeFile(name: string): string {
    return join(this.#folder, "nodes", `${name}.json`);
  }
}

async function load<T extends Pin>(file: string): Promise<T | undefined> {
  const text = await readFile(file, "utf8").catch(unlessMissing);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch {
    throw outage(
      "existing.pin-damaged",
      `The pinned host key in ${file} cannot be read.`,
      "Delete the file. The key that the host presents next is then pinned.",
      file,
    );
  }
}

async function save(file: string, pin: Pin): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  makePrivateFolder(dirname(file));
  await writeFile(draft, `${JSON.stringify(pin, null, 2)}\n`);
  await moveIntoPlace(draft, file);
}

function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== "ENOENT") throw error;
}
