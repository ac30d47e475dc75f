// What has changed since the lab was healthy.
import { union } from "es-toolkit";
import { quote } from "../../host/commands.js";
import { itemsOf, splitKey, wasRead, type Description, type Item, type Part } from "../description/description.js";
import { contrast } from "./compare.js";
import type { Difference } from "./inspection.js";

// A node has the pods' bridge only once a pod has run there since its boot.
const ON_DEMAND = /\bcni0\b|CNI-HOSTPORT/;

export function changesSince(record: Description, now: Description): Difference[] {
  const ofNodes = Object.entries(now.nodes).flatMap(([node, part]) => changesIn([node], record.nodes[node], part));
  return [...changesIn([], record.cluster, now.cluster), ...ofNodes];
}

function changesIn(nodes: string[], was: Part | undefined, now: Part | undefined): Difference[] {
  if (!was || !now) return [];
  return union(Object.keys(was.items), Object.keys(now.items)).flatMap((key): Difference[] => {
    const [{ kind, name }, old, next] = [splitKey(key), was.items[key], now.items[key]];
    const found = wasRead(was, key) && wasRead(now, key) ? contrast(kind, name, old, next) : undefined;
    if (!found || (found.how === "new" && ON_DEMAND.test(name))) return [];
    // A setting comes and goes with its device, and a unit with its link.
    if ((kind === "setting" || kind === "unit") && !(old && next)) return [];
    const node = kind === "object" ? /^Node (.+)/.exec(name)?.[1] : undefined;
    const difference = { source: "record", kind, name, nodes: node ? [node] : nodes, ...found } as const;
    return [
      { ...difference, fix: undoing(difference, old), ...(kind === "file" && { readers: readersOf(name, now) }) },
    ];
  });
}

function readersOf(file: string, node: Part): string[] {
  return itemsOf(node, "container").flatMap(([name, { lines = [], needs = [] }]) =>
    needs.includes(file) || lines.some((flag) => flag.endsWith(`=${file}`)) ? name : [],
  );
}

/** Whether the record holds all that is needed to put it back. */
export function canUndo({ kind, how }: Pick<Difference, "kind" | "how">, was: Item | undefined): boolean {
  if (kind === "unit") return how === "stopped";
  return kind === "object" ? was?.isWhole === true : was?.text !== undefined && was.link === undefined;
}

function undoing(difference: Omit<Difference, "fix">, was: Item | undefined): string {
  const { kind, name, how } = difference;
  if (canUndo(difference, was)) return "`labwright repair` puts it back as it was.";
  return handFix(kind, name, how);
}

export function handFix(kind: Difference["kind"], name: string, how: Difference["how"]): string {
  const [isNew, isGone] = [how === "new", how === "gone"];
  switch (kind) {
    case "object":
      if (isGone) return "Create it again, or go back to a checkpoint with `labwright reset`.";
      return `${isNew ? "Correct or delete it" : "Change it back"}: ${kubectlOn("edit", name)}.`;
    case "file":
      if (isNew) return `On NODES, correct or remove ${name}.`;
      return `On NODES, restore ${name} from another node or from its package, and restart what reads it. Or go back to a checkpoint with \`labwright reset\`.`;
    case "unit":
      return `On NODES, run \`systemctl enable --now ${quote([name])}\`, and read its journal if that fails.`;
    case "container":
      return how === "stopped"
        ? `On NODES, run \`docker start ${quote([name])}\`, or \`docker unpause\`.`
        : `On NODES, run \`docker rm --force ${quote([name])}\`. Then \`labwright up\`, or the installer, makes it again.`;
    case "setting":
      return `On NODES, set it back with \`${name === "hostname" ? "hostnamectl" : "sysctl -w"}\`.`;
    default:
      return isNew
        ? "On NODES, remove it."
        : "On NODES, put it back. The network plugin's pod does that for its own when it is deleted, and a reboot for the rest.";
  }
}

/** A command for an object's name, which is `KIND NAME` or `KIND NAMESPACE/NAME`. */
export function kubectlOn(verb: string, object: string): string {
  const [, kind = "", namespace, name = ""] = /^(\S+) (?:([^/]+)\/)?(.*)$/.exec(object) ?? [];
  return `\`labwright kubectl -- ${quote([...(namespace ? ["-n", namespace] : []), verb, kind.toLowerCase(), name])}\``;
}
