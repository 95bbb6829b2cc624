// Lists as the user types them into one field or attribute.

export const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** Also as pasted from JavaScript or C, where the names are what is quoted. */
export function varyingNames(text: string): string[] {
  const quoted = Array.from(text.matchAll(/(["'`])(.*?)\1/g), ([, , name = ""]) => name);
  return quoted.length > 0 ? quoted : words(text);
}

/** `["A=1", "B"]` as an object, with `unstated` for B. */
export function assignments(list: string[], unstated: string): Record<string, string> {
  const pair = (word: string): [string, string] => {
    const [name = "", ...value] = word.split("=");
    return [name, value.length > 0 ? value.join("=") : unstated];
  };
  return Object.fromEntries(list.map(pair));
}

/** `{ A: 1 }` as `["A=1"]`. */
export const printAssignments = (values: object): string[] =>
  Object.entries(values).map(([name, value]) => `${name}=${value}`);

/**
 * Splits a list of macros at spaces, and at commas that no number follows. Neither splits inside brackets, as in
 * `COL=vec3(1., 0., 0.)`, or inside single quotes, which GLSL has no use for and which are dropped.
 */
export function splitDefines(text: string): string[] {
  const defines: string[] = [];
  let define = "";
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|,[-+.\d]|./gs)) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token) && depth > 0) depth--;
    if (depth === 0 && /^[\s,]$/.test(token)) {
      defines.push(define);
      define = "";
    } else {
      define += token.replace(/^'(.*)'$/s, "$1");
    }
  }
  return [...defines, define].filter(Boolean);
}
