import { Command, CommanderError } from "commander";
import { EXIT_CODES, LabError } from "../engine/contracts/error.js";
import { packageVersion } from "../engine/workstation/paths.js";
import { reportFailure } from "./verb.js";

const VERBS = [
  ...["init", "validate", "plan", "images", "template"],
  ...["up", "check", "status", "ssh", "exec", "kubeconfig", "kubectl", "recreate", "destroy"],
];

const program = new Command("labwright")
  .description("Kubernetes training labs from one file, proven healthy")
  .version(packageVersion())
  .configureOutput({ outputError: () => undefined })
  .exitOverride();

for (const verb of VERBS) {
  try {
    ((await import(`./verbs/${verb}.js`)) as { register(program: Command): void }).register(program);
  } catch (error) {
    if (process.env.LABWRIGHT_DEBUG) console.error(error);
  }
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) reportUsageError(error);
}

function reportUsageError(error: CommanderError): void {
  const end = process.argv.indexOf("--");
  const json = process.argv.slice(0, end < 0 ? undefined : end).includes("--json");
  const helpWasShown = error.code === "commander.help";
  const message = helpWasShown ? "A verb is missing." : error.message.replace(/^error: /, "").replace("\n", " ");
  const fix = "See `labwright --help`, or `labwright VERB --help`.";
  if (helpWasShown && !json) process.exitCode = EXIT_CODES.input;
  else reportFailure(new LabError({ category: "input", code: "usage", message, fix }), { json });
}
