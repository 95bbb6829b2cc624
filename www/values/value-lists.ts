// Lists of values for defines and constants, as the user types them: `LIGHTS=1,2,4 FOG`.

import type { ValueLists } from "../../pkg/variants.js";

/** A separator inside brackets separates nothing. */
function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    if ("([{".includes(character)) depth++;
    if (")]}".includes(character) && depth > 0) depth--;
    if (depth === 0 && separator.test(character)) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

/** An empty value leaves the name unset. A bare name is unset, and then 1. */
export function parseValueLists(text: string): ValueLists {
  const lists = splitOutsideBrackets(text.replace(/,\s+(?!\w+=)/g, ","), /\s/).filter(Boolean);
  const entries = lists.map((list) => {
    const [, name = "", values = ",1"] = /^([^=]*)(?:=(.*?),?)?$/s.exec(list) ?? [];
    return [name, [...new Set(splitOutsideBrackets(values, /,/))].map((value) => value || null)];
  });
  return Object.fromEntries(entries);
}
