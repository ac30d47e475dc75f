/** vCenter stores and reports three characters of a name as escapes. */
export function escapeName(name: string): string {
  return name.replace(/[%/\\]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

/** The name as the vSphere Client shows it. */
export function unescapeName(stored: string): string {
  return stored.replace(/%(25|2f|5c)/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}
