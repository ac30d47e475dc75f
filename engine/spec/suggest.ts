import { minBy } from "es-toolkit/array";
import { distance } from "fastest-levenshtein";

const simplify = (word: string): string => word.toLowerCase().replace(/[-_. ]/g, "");
const letters = (word: string): string => [...word].sort().join("");

/** The choice that `word` is most likely a slip for, if there is one. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const typed = simplify(word);
  const near = choices.filter((choice) => isNear(typed, simplify(choice)));
  return minBy(near, (choice) => distance(typed, simplify(choice)));
}

function isNear(typed: string, choice: string): boolean {
  const allowed = Math.max(1, Math.floor(Math.max(typed.length, choice.length) / 3));
  const shortened = typed.length >= 3 && choice.startsWith(typed);
  // Two swapped letters count as two edits, which is too many for a short word.
  return distance(typed, choice) <= allowed || shortened || letters(typed) === letters(choice);
}

/** A fix for a word that is not among the choices. */
export function offerChoices(word: string, choices: readonly string[]): string {
  const guess = nearest(word, choices);
  return `${guess ? `Did you mean "${guess}"? ` : ""}Use ${listOf(choices, "or")}.`;
}

export function listOf(words: readonly string[], conjunction: "and" | "or"): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}
