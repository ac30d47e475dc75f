// These have no `find`. They come from the differences of an inspection: see tracing/trace.ts.
import type { Cause } from "../cause.js";

export const tracedCauses: Cause[] = [
  {
    id: "change.since-healthy",
    area: "changes",
    title: "Something has changed since the lab was healthy",
    explanation:
      "Of all that differs from the record that `up` made when the gates last passed, this is nearest to what fails: an error names it, or it belongs to the failing part on the failing node. `changes` lists the rest.",
    hint: "What was changed since the lab last worked? Start from the log of the part that fails.",
  },
  {
    id: "change.unlike-peers",
    area: "changes",
    title: "A node is unlike its peers",
    explanation:
      "Near to what fails, the node differs from the other nodes of its roles, which agree. Or it has been told something of another node that is not so.",
    hint: "Compare the node that fails with one that works.",
  },
  {
    id: "error.traced",
    area: "changes",
    title: "An error names a file, an object or a right",
    explanation:
      "An event, a log or a journal of what fails names it, and it is missing or damaged now. The line is the evidence.",
    hint: "Read the events and the log of what fails, to their last line. What do they name?",
  },
  {
    id: "api.webhook-down",
    area: "changes",
    title: "An admission webhook has nothing behind it",
    explanation:
      "Its Service is gone or has no ready pod, and its `failurePolicy` is `Fail`. So the API refuses every request that the webhook should see.",
    hint: "Create a namespace, a Secret and a Deployment. Who has a say in that?",
  },
  {
    id: "api.aggregated-down",
    area: "changes",
    title: "An aggregated API has nothing behind it",
    explanation:
      "The Service of an APIService is gone or has no ready pod. Discovery then fails, and a deleted namespace stays Terminating.",
    hint: "Does `kubectl api-resources` complain of anything?",
  },
  {
    id: "boot.will-fail",
    area: "changes",
    title: "A node will not come back from its next start",
    explanation:
      "All may still run, but a program's settings are invalid, a unit is disabled, or a file that a service reads at its start is gone. A reboot, or an `up` that restarts the service, would fail.",
    hint: "It works now. Would it after a reboot?",
  },
];
