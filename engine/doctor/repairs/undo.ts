// Undoes a change that a cause names, where the record holds what was there. No other change is touched.
import { posix } from "node:path";
import { z } from "zod";
import type { Context } from "../../contracts/events.js";
import { runScript } from "../../host/commands.js";
import { openApi } from "../../kubernetes/api.js";
import { isFailure } from "../../kubernetes/observation.js";
import type { Fleet } from "../../lab/lab.js";
import { keyOf, type Item } from "../description/description.js";
import { readRecord } from "../description/record.js";
import { canUndo } from "../inspection/changes.js";
import { titleOf } from "../inspection/compare.js";
import type { Difference } from "../inspection/inspection.js";
import { backupPath, type Case, type Repair } from "./repair.js";

const KEEP = 'mkdir -p -m 700 "${2%/*}" && if [ -e "$1" ]; then cp -a -- "$1" "$2"; fi';
const START =
  'for unit; do systemctl reset-failed "$unit"; systemctl kill -s CONT "$unit" 2>/dev/null; systemctl start "$unit" || exit; done';

const listedSchema = z.looseObject({ metadata: z.looseObject({ resourceVersion: z.string() }) });

export function undoRepairs({ lab, evidence, diagnosis }: Case): Repair[] {
  const { inspection } = evidence;
  const { record } = readRecord(lab);
  if (!inspection || isFailure(inspection) || !record) return [];
  const told = diagnosis.causes.flatMap(({ summary, evidence }) => [
    summary,
    ...evidence.filter((line) => line.startsWith("Since")),
  ]);
  const named = inspection.differences.filter(
    ({ source, summary }) =>
      source === "record" && told.some((line) => line.toLowerCase().includes(summary.slice(0, 200).toLowerCase())),
  );
  return named.flatMap((change) => {
    const { kind, name, summary, details } = change;
    return (kind === "object" ? [undefined] : change.nodes).flatMap((node): Repair[] => {
      const was = (node ? record.nodes[node] : record.cluster)?.items[keyOf(kind, name)];
      if (!was || !canUndo(change, was)) return [];
      const title = `Put ${titleOf(kind, name)} back as it was${node ? ` on ${node}` : ""}`;
      const repair = {
        id: "undo",
        nodes: node ? [node] : [],
        title,
        details: [summary, ...details],
      } satisfies Partial<Repair>;
      if (!node)
        return [
          { ...repair, apply: (fleet, context) => restoreObject(fleet, lab.kubeconfig ?? "", name, was, context) },
        ];
      const failed = inspection.differences.filter(
        (one) => one.kind === "unit" && one.how === "failed" && one.nodes.includes(node),
      );
      const units = (kind === "unit" ? [change] : failed).map((unit) => unit.name);
      const backup = backupPath(evidence, posix.basename(name));
      const apply: Repair["apply"] = async ({ hosts }, { signal }) => {
        const host = hosts.get(node);
        if (kind === "file") {
          await runScript(host, KEEP, [name, backup], { signal });
          await host.writeFile(name, was.text ?? "", { signal, mode: parseInt(was.mode ?? "644", 8) });
        }
        await runScript(host, START, units, { signal, timeoutSeconds: 120 });
      };
      return [
        { ...repair, ...(isOverwritten(change) && { deletes: { what: `what ${name} holds now`, backup } }), apply },
      ];
    });
  });
}

function isOverwritten({ kind, how }: Difference): boolean {
  return kind === "file" && how !== "gone";
}

async function restoreObject(
  fleet: Fleet,
  kubeconfig: string,
  name: string,
  { object = {}, path = "" }: Item,
  { signal }: Context,
): Promise<void> {
  const api = openApi(fleet, kubeconfig);
  try {
    const collection = posix.dirname(path);
    const selector = `fieldSelector=metadata.name%3D${encodeURIComponent(posix.basename(path))}`;
    const [present] = (await api.list(`${collection}?${selector}`, listedSchema, signal)).items;
    // A binding's role cannot be changed.
    if (present && name.includes("RoleBinding ")) await api.delete(path);
    else if (present)
      return await api.put(path, { ...object, metadata: { ...present.metadata, ...(object.metadata as object) } });
    await api.create(collection, object);
  } finally {
    api.close();
  }
}
