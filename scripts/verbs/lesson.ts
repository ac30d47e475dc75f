import * as author from "../lesson/author.js";
import * as take from "../lesson/take.js";
import { Verb } from "../verb.js";

export function register(program: Verb): void {
  const parent = program.command("lesson").description("take, write and test lessons, in Killercoda's format");
  for (const verbs of [take, author]) verbs.register(parent);
}
