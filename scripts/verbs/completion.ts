import { Argument, type Command } from "commander";
import { shownBelow, verbNamed } from "../verb-tree.js";
import { Verb } from "../verb.js";

// Each asks the installed version what may follow the finished words, so it never goes stale. Files are the fallback.
const SCRIPTS = {
  bash: `_labwright() {
  COMPREPLY=($(compgen -W "$(labwright __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "$2"))
}
complete -o default -F _labwright labwright`,
  zsh: `_labwright() {
  compadd -- \${(f)"$(labwright __complete -- \${words[2,CURRENT-1]})"} || _files
}
compdef _labwright labwright`,
  fish: "complete -c labwright -a '(labwright __complete -- (commandline -opc)[2..])'",
  powershell: `Register-ArgumentCompleter -Native -CommandName labwright -ScriptBlock {
  param($word, $ast, $cursor)
  $done = $ast.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor }
  labwright __complete '--' @($done | ForEach-Object { "$_" }) | Where-Object { $_.StartsWith($word) }
}`,
};

export function register(program: Verb): void {
  program
    .command("completion")
    .description("print a script that makes a shell complete verbs and flags")
    .addArgument(new Argument("<shell>", "the shell whose start-up file gets it").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => console.log(SCRIPTS[shell]));
  program
    .command("__complete [words...]", { hidden: true })
    .action((words: string[]) => console.log(wordsAfter(program, words).join("\n")));
}

function wordsAfter(program: Command, words: string[]): string[] {
  const verb = verbNamed(program, words);
  const wantsValue = verb.options.some(
    ({ required, long, short }) => required && [long, short].includes(words.at(-1) ?? ""),
  );
  if (wantsValue || words.includes("--")) return [];
  return [
    ...shownBelow(verb).map((below) => below.name()),
    ...verb.registeredArguments.flatMap(({ argChoices = [] }) => argChoices),
    ...verb.options.flatMap(({ long = [] }) => long),
    "--help",
  ];
}
