import { stringify } from "yaml";
import type { Action } from "./format/extras-schema.js";
import type { Step } from "./lesson.js";
import { commandsIn, parsePage, type Command } from "./page/parse.js";

/** Its own, or else the commands of its page. `hosts` are the names of the lesson's machines. */
export function solutionOf({ solution, markdown }: Step, hosts: string[]): (Action & { isFromPage?: true })[] {
  if (solution) return solution;
  const commands = [...commandsIn(parsePage(markdown)).values()];
  // One that the next interrupts would never end.
  const ending = commands.filter((_, at) => !commands[at + 1]?.interrupts);
  const runs: Command[] = [];
  for (const command of ending) {
    const last = runs.at(-1);
    if (last?.host === command.host) last.text += `\n${command.text}`;
    else runs.push({ ...command });
  }
  return runs.map(({ text, host }) => ({ run: text, node: hosts[host], isFromPage: true }));
}

/** The page, with the hints and the solution of lesson.yaml folded below it. */
export function markdownOf({ markdown, hints, solution }: Step): string {
  const fold = (title: string, text: string): string => `<details><summary>${title}</summary>\n\n${text}\n\n</details>`;
  const fenced = (text: string, mark = ""): string => `\`\`\`\`\n${text.trimEnd()}\n\`\`\`\`${mark}`;
  const actions = (solution ?? []).map(({ run, node, edit, manual }) => {
    if (edit)
      return `Set this in the lab file, and run \`labwright up\` on your machine:\n\n${fenced(stringify(edit))}`;
    return run === undefined ? manual : node ? `On node ${node}, as root:\n\n${fenced(run)}` : fenced(run, "{{exec}}");
  });
  return [
    markdown,
    ...hints.map((hint, at) => fold(`Hint ${at + 1}`, hint)),
    ...(solution ? [fold("Solution", actions.join("\n\n"))] : []),
  ].join("\n\n");
}
