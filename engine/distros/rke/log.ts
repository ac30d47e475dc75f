export interface LogLine {
  level: string;
  message: string;
}

/** rke's lines read `time="…" level=info msg="…"`, with Go's quoting. Anything else is kept as it is. */
export function parseLogLine(line: string): LogLine {
  const [, level, quoted, bare] = /^time="[^"]*" level=(\w+) msg=(?:"((?:[^"\\]|\\.)*)"|(\S*))/.exec(line) ?? [];
  if (level === undefined) return { level: "unknown", message: line };
  const unescaped = quoted?.replace(/\\(.)/g, (_, letter: string) => ("nrt".includes(letter) ? " " : letter));
  return { level, message: (unescaped ?? bare ?? "").trim() };
}

/** Whether a line tells a person how far the install is. Most lines are about single containers. */
export function isMilestone({ level, message }: LogLine): boolean {
  return level === "warning" || /^\[|^Pulling image/.test(message);
}
