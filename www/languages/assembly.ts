// Reading a target's listing by the syntax that the compiler gives for it.

import type { TargetInfo, TokenRole } from "../../pkg/shaderlens.js";

interface TokenRule {
  pattern: RegExp;
  role: TokenRole;
}

const WORD = /%?\w+(\[\d+:\d+\])?/g;
/** As `r12`, `%r12` or `r[4:7]`. */
const NUMBERED_NAME = /^%?[a-z]+(\d+|\[\d+:\d+\])$/i;
const LABEL_DEFINITION = /^\.?(\w+):$/gm;
/** The number of the source line that a comment quotes. */
const QUOTED_LINE_NUMBER = / \d+:(?= |$)/;

export const tokenRules = (target: TargetInfo | undefined): TokenRule[] =>
  target?.syntax.map(({ pattern, role }) => ({ pattern: new RegExp(`^(?:${pattern})`), role })) ?? [];

/** Of the token that a text starts with. */
const roleOf = (rules: TokenRule[], text: string): TokenRole | undefined =>
  rules.find(({ pattern }) => pattern.test(text))?.role;

/** Without the comments at its head, which hold the statistics. */
export function withoutHeader(listing: string, target: TargetInfo | undefined): string {
  const rules = tokenRules(target);
  const lines = listing.split("\n");
  const start = lines.findIndex((line) => roleOf(rules, line) !== "comment");
  return lines.slice(start).join("\n");
}

/** The lines of a listing, without the numbers of registers, labels and source lines. */
export function withoutNumbering(listing: string, target: TargetInfo | undefined): string[] {
  const rules = tokenRules(target);
  const labels = new Set(Array.from(listing.matchAll(LABEL_DEFINITION), ([, name]) => name));
  const isRegister = (word: string): boolean => {
    const role = NUMBERED_NAME.test(word) && roleOf(rules, word);
    return role === "scalar" || role === "vector";
  };
  const unnumbered = (word: string): string =>
    labels.has(word) || isRegister(word) ? word.replace(/\d+$|\[.*/, "") : word;
  return listing.split("\n").map((line) => {
    const isComment = roleOf(rules, line.trimStart()) === "comment";
    return (isComment ? line.replace(QUOTED_LINE_NUMBER, "") : line).replace(WORD, unnumbered);
  });
}
