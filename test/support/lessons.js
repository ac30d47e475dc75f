import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";

/**
 * Writes a lesson, and returns its folder. Each page is `{title, text, verify, background, foreground}` with the
 * contents in the place of the files' names. `extras` is its lesson.yaml.
 */
export function writeLesson(
  folder,
  { intro, steps = [], finish, assets, extras, files = {}, imageid = "ubuntu", title = "A lesson" },
) {
  const all = { ...files, ...(extras && { "lesson.yaml": stringify(extras) }) };
  const page = (name, { title, ...parts }) => {
    const named = Object.entries({ text: "Do it.", ...parts }).map(([key, content]) => {
      const file = `${name}/${key}.${key === "text" ? "md" : "sh"}`;
      all[file] = content;
      return [key, file];
    });
    return { title, ...Object.fromEntries(named) };
  };
  const details = {
    intro: intro && page("intro", intro),
    steps: steps.map((step, at) => page(`step${at + 1}`, step)),
    finish: finish && page("finish", finish),
    assets,
  };
  for (const [name, content] of Object.entries({
    "index.json": JSON.stringify({ title, details, backend: { imageid } }, null, 2),
    ...all,
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
