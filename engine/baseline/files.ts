import { posix } from "node:path";
import { quote } from "shlex";

export interface ManagedFile {
  path: string;
  /** The whole text, or an edit of what is there. A missing file reads as empty, and an empty result removes it. */
  content: string | ((present: string) => string);
  /** In octal. Without it, a file keeps its mode and a new one is readable by all. */
  mode?: string;
  /** A command that must accept the new text, given as a path, before it replaces the old. */
  validator?: string;
}

export interface FileChange {
  file: ManagedFile;
  text: string;
  drift: string;
}

/** Prints the file's mode on one line, and then its text. */
export function readCommand(file: ManagedFile): string {
  return `stat -Lc %a ${quote(file.path)} && cat ${quote(file.path)}`;
}

export function changeOf(file: ManagedFile, answer: string): FileChange | undefined {
  const mode = answer.slice(0, Math.max(answer.indexOf("\n"), 0));
  const present = answer.slice(mode.length + 1);
  const text = typeof file.content === "string" ? file.content : file.content(present);
  if (text !== present) {
    const how = text === "" ? "is left over" : mode === "" ? "is missing" : "differs";
    return { file, text, drift: `${file.path} ${how}` };
  }
  if (text === "" || file.mode === undefined || file.mode === mode) return undefined;
  return { file, text, drift: `${file.path} has mode ${mode}, not ${file.mode}` };
}

/** Replaces the file in one move, and keeps its owner and SELinux label. `printf` is built in, so no process shows the text. */
export function writeScript({ file, text }: { file: Omit<ManagedFile, "content">; text: string }): string {
  if (text === "") return `rm -f ${quote(file.path)}`;
  return [
    `mkdir -p ${quote(posix.dirname(file.path))}`,
    `file=$(readlink -f ${quote(file.path)}); draft="$file.labwright~"; rm -f "$draft"`,
    `if [ -e "$file" ]; then cp -a "$file" "$draft"; else (umask 077; : >"$draft"); chmod ${file.mode ?? "644"} "$draft"; fi`,
    ...(file.mode ? [`chmod ${file.mode} "$draft"`] : []),
    `printf %s ${quote(text)} >"$draft"`,
    ...(file.validator ? [`${file.validator} "$draft" >&2 || { rm "$draft"; exit 1; }`] : []),
    // A container's /etc/hosts can be a mount point, which cannot be replaced.
    `mv -f "$draft" "$file" 2>/dev/null || { cat "$draft" >"$file"; rm "$draft"; }`,
  ].join("\n");
}
