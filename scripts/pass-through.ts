// `kubectl` and `ssh` take a command as it is typed. Our own options come first, and all from its first word on is the command's.
import type { Command } from "commander";

/** How many of the verb's own arguments come before the command. */
const OWN_ARGUMENTS: Record<string, number> = { kubectl: 0, ssh: 1 };

/** The same words, with `--` before the command. */
export function markCommand(program: Command, [name = "", ...words]: string[]): string[] {
  const verb = Object.hasOwn(OWN_ARGUMENTS, name) ? program.commands.find((one) => one.name() === name) : undefined;
  if (!verb) return name ? [name, ...words] : [];
  let left = OWN_ARGUMENTS[name] ?? 0;
  for (let at = 0; at < words.length && words[at] !== "--"; at++) {
    const [flag = "", value] = (words[at] ?? "").split(/=(.*)/);
    const option = verb.options.find(({ short, long }) => flag === short || flag === long);
    if (option?.required && value === undefined) at++;
    if (option || flag === "-h" || flag === "--help") continue;
    if (left > 0 && flag.startsWith("-")) break;
    if (left-- === 0) return [name, ...words.toSpliced(at, 0, "--")];
  }
  return [name, ...words];
}
