import { PROBE_LABEL, probeMetadata, probeName, type Manifest } from "../../gates/probe/manifests.js";
import type { ProbeWorkload } from "../../gates/probe/workload.js";

/** For a further object of the probe. Its label is another, so that the probe's Service does not select it. */
export function extraMetadata({ run }: ProbeWorkload, part: string): Manifest["metadata"] {
  return { ...probeMetadata(run, `${probeName(run)}-${part}`), labels: { [PROBE_LABEL]: `${run.nonce}-${part}` } };
}
