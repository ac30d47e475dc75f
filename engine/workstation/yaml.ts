import { stringify } from "yaml";

/** For programs that read YAML 1.1, as those in Go do. There a bare `no` is false. */
export function toGoYaml(value: unknown): string {
  return stringify(value, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false });
}
