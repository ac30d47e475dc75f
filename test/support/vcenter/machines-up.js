// machines-up.js [EDIT]: `up` as far as the machines, which is as far as VMs without guests get.
// It agrees to any question and prints it, with the warnings. While it is asked, the lab file is replaced by EDIT.
import { writeFileSync } from "node:fs";
import { up } from "../../../dist/stacks/up.js";

const [edit] = process.argv.slice(2);
const emit = ({ type, text }) => type === "warning" && console.log(text);
async function confirm(question) {
  console.log(question);
  if (edit) writeFileSync("lab.yaml", edit);
}
await up("lab.yaml", confirm, { signal: new AbortController().signal, emit }, { onlyMachines: true });
