import { CommanderError } from "commander";
import { EXIT_CODES, OWN_FAILURE, refusal } from "../engine/contracts/error.js";
import { failOnLostOutput } from "./output.js";
import { markCommand } from "./pass-through.js";
import { makeProgram } from "./program.js";
import { reportFailure } from "./verb.js";

const program = makeProgram();
const words = markCommand(program, process.argv.slice(2));

const ownFailure = (): number | undefined => (program.args[0] === "run" ? OWN_FAILURE : undefined);
failOnLostOutput(ownFailure);

try {
  await program.parseAsync(words, { from: "user" });
} catch (error) {
  const end = words.indexOf("--");
  const json = words.slice(0, end < 0 ? undefined : end).includes("--json");
  if (!(error instanceof CommanderError)) reportFailure(error, { json });
  else if (error.exitCode !== 0) reportUsageError(error, json);
  process.exitCode &&= ownFailure() ?? process.exitCode;
}

function reportUsageError(error: CommanderError, json: boolean): void {
  const helpWasShown = error.code === "commander.help";
  const message = helpWasShown ? "A verb is missing." : error.message.replace(/^error: /, "").replace("\n", " ");
  const fix = "See `labwright --help`, or `labwright VERB --help`.";
  if (helpWasShown && !json) process.exitCode = EXIT_CODES.input;
  else reportFailure(refusal("usage", message, fix), { json });
}
