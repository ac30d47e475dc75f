// What is wrong by its own rules, and stops the node when it next starts, even if all still runs.
import type { Service } from "../../contracts/node-layout.js";
import { itemsOf, keyOf, wasRead, type Description, type Part } from "../description/description.js";
import { handFix } from "./changes.js";
import type { Difference } from "./inspection.js";

const READ_AT_BOOT = /^\/etc\/(docker\/daemon\.json|containerd\/config\.toml|ssh\/sshd_config|fstab)$/;

type Hazard = Pick<Difference, "kind" | "name" | "how" | "summary" | "fix">;

/** `record` is of the lab when it was last healthy. */
export function bootHazards(now: Description, services: Record<string, Service[]>, record?: Description): Difference[] {
  return Object.entries(now.nodes).flatMap(([node, part]) => {
    const names = (services[node] ?? []).map(({ name }) => name);
    const hazards = [...flawedSettings(part), ...unstartedUnits(part, names), ...lackingFiles(part)];
    // An installer enables a unit when it first starts it, which it may not have come to.
    const isYetToStart = ({ kind, name }: Hazard): boolean =>
      kind === "unit" && !record?.nodes[node] && part.items[keyOf(kind, name)]?.state === "stopped";
    return hazards.map((hazard) => ({
      source: "check",
      nodes: [node],
      details: [],
      ...(!isYetToStart(hazard) && { fault: "boot.will-fail" }),
      ...hazard,
    }));
  });
}

function flawedSettings(part: Part): Hazard[] {
  return itemsOf(part, "file").flatMap(([name, { flaw }]): Hazard[] =>
    flaw && READ_AT_BOOT.test(name)
      ? [{ kind: "file", name, how: "damaged", summary: `${name} ${flaw}`, fix: `On NODES, correct ${name}.` }]
      : [],
  );
}

function unstartedUnits(part: Part, services: string[]): Hazard[] {
  const containers = itemsOf(part, "container").filter(([name]) => services.includes(name));
  const needed = [...services, ...(containers.length > 0 ? ["docker"] : [])].map((name) => `${name}.service`);
  const units = itemsOf(part, "unit").flatMap(([name, { boot = "" }]): Hazard[] => {
    const isOff = boot.startsWith("masked")
      ? [...needed, "containerd.service"].includes(name) && containers.length > 0
      : boot === "disabled" && needed.includes(name);
    const fix = `On NODES, run \`${boot === "disabled" ? "" : `systemctl unmask ${name} && `}systemctl enable ${name}\`.`;
    return isOff ? [{ kind: "unit", name, how: "changed", summary: `the unit ${name} is ${boot}`, fix }] : [];
  });
  const unrestarted = containers.flatMap(([name, { boot }]): Hazard[] => {
    const fix = `On NODES, run \`docker update --restart always ${name}\`.`;
    const summary = `the container ${name} is set not to restart`;
    return boot === "no" ? [{ kind: "container", name, how: "changed", summary, fix }] : [];
  });
  return [...units, ...unrestarted];
}

function lackingFiles(part: Part): Hazard[] {
  return itemsOf(part, "container").flatMap(([service, { needs = [] }]) =>
    needs.flatMap((name): Hazard[] => {
      const key = keyOf("file", name);
      const file = part.items[key];
      const problem = file ? (file.size === 0 ? "is empty" : file.flaw) : wasRead(part, key) && "is missing";
      const how = file ? "damaged" : "gone";
      if (!problem) return [];
      return [
        {
          kind: "file",
          name,
          how,
          summary: `${name}, which ${service} reads, ${problem}`,
          fix: handFix("file", name, how),
        },
      ];
    }),
  );
}
