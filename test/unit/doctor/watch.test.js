import { expect, test, vi } from "vitest";
import { LabError } from "../../../engine/contracts/error.js";
import { diagnose } from "../../../engine/doctor/diagnose.js";
import { watched } from "../../../engine/doctor/watch.js";

vi.mock("../../../engine/doctor/diagnose.js");

const lab = { plan: { cluster: { kind: "rke" }, nodes: [] } };

test.for([
  [["workstation.starved", "cluster.not-installed"], 3],
  [["node.slow"], 3],
  [["node.starved", "network.port-blocked"], 1],
  [["cluster.not-installed", "unknown"], 1],
  [["cluster.not-installed"], 3, "at a deadline of its own"],
  [["etcd.stopped"], 1, "at a deadline of its own"],
])("an install that fails beside %j is run %i times", async ([ids, times, late]) => {
  const causes = ids.map((id) => ({ id, nodes: [], summary: id, evidence: [], fix: "" }));
  diagnose.mockResolvedValue({ ok: false, checks: [], causes });
  const failure = new LabError({ category: "install", code: "rke.failed", message: "No", fix: "", transient: !!late });
  const install = vi.fn().mockRejectedValue(failure);
  const context = { signal: new AbortController().signal, emit() {} };
  await expect(watched("install", lab, context, install)).rejects.toMatchObject({ code: "rke.failed" });
  expect(install).toHaveBeenCalledTimes(times);
});
