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

/** Takes out the spaces that do not part two lists: those around `=`, and those after a comma unless `NAME=` follows. */
const tightened = (text: string): string => text.replace(/\s*=\s*/g, "=").replace(/,\s+(?!\s|\w+=)/g, ",");

/** An empty value leaves the name unset. A bare name is unset, and then 1. Throws a message for the user. */
export function parseValueLists(text: string): ValueLists {
  const lists = new Map<string, (string | null)[]>();
  const add = (name: string, values: string): void => {
    if (lists.has(name)) throw new Error(`\`${name}\` has two lists of values`);
    const distinct = [...new Set(splitOutsideBrackets(values, /,/))];
    lists.set(
      name,
      distinct.map((value) => value || null),
    );
  };
  for (const list of splitOutsideBrackets(tightened(text), /\s/)) {
    const [, before = "", values] = /^([^=]*)(?:=(.*?),?)?$/s.exec(list) ?? [];
    // In `FOG,DENSE=1,2` the values are those of the last name alone.
    const bareNames = splitOutsideBrackets(before, /,/).filter(Boolean);
    const listedName = values === undefined ? undefined : bareNames.pop();
    if (values !== undefined && !listedName) throw new Error(`\`${list}\` needs a name before its values`);
    for (const name of bareNames) add(name, ",1");
    if (listedName) add(listedName, values ?? "");
  }
  return Object.fromEntries(lists);
}
