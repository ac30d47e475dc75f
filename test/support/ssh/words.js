import fc from "fast-check";

const piece = fc.constantFrom(..."'\"\\$`!%*?~#&|;<>(){}[]=- \n\t\ra0é😀", "$(id)", "$HOME", "\\047", "%s");

/** Lists of arguments that some shell, or printf, would like to interpret. */
export const awkwardWords = fc.array(fc.string({ unit: piece }), { minLength: 1, maxLength: 20, size: "max" });
