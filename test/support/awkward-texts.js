/** What a shell, YAML 1.1 or Jinja would take for something other than text. */
export const AWKWARD_TEXTS = [
  `pä$$ {{ lookup('pipe', 'id') }} "o'rd": #`,
  "{% raw",
  " leading and trailing ",
  "line\nbreak\\n\ttab",
  "no",
  "0123",
  "12:34:56",
  "😀\u0085\u2028\u007f",
];
