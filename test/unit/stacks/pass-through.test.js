import { expect, test } from "vitest";
import { markCommand } from "../../../scripts/pass-through.js";
import { makeProgram } from "../../../scripts/program.js";

test.for([
  ["kubectl get pods -o wide", "kubectl -- get pods -o wide"],
  ["kubectl apply -f app.yaml", "kubectl -- apply -f app.yaml"],
  ["kubectl -f lab.yaml --seat=2 apply -f app.yaml", "kubectl -f lab.yaml --seat=2 -- apply -f app.yaml"],
  ["kubectl -n shop exec web -- ls --json", "kubectl -- -n shop exec web -- ls --json"],
  ["kubectl --json -- get pods", "kubectl --json -- get pods"],
  ["kubectl --help", "kubectl --help"],
  ["ssh 1 uptime -p", "ssh 1 -- uptime -p"],
  ["ssh 1 -f lab.yaml", "ssh 1 -f lab.yaml"],
  ["exec 1 -- ls", "exec 1 -- ls"],
])("%s", ([typed, read]) => {
  expect(markCommand(makeProgram(), typed.split(" ")).join(" ")).toBe(read);
});
