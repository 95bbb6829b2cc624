// The types that a setting can have: how each is stored, and how it is written in an attribute.

import * as v from "valibot";
import type { OptionValue } from "../../pkg/shaderlens.js";
import { assignments, printAssignments, words } from "./lists.ts";

export interface SettingType<Value> {
  /** It gives the default for a field that is missing. */
  schema: v.GenericSchema<unknown, Value>;
  /** In both of these, the empty text stands for the default. */
  parse(text: string): Value;
  print(value: Value): string;
}

/** As a default, this keeps the key in the workspace, so that spreading one program over another replaces all of it. */
const unset = (): undefined => undefined;

export const textOr = (usual: string): SettingType<string> => ({
  schema: v.optional(v.string(), usual),
  parse: (text) => text || usual,
  print: (value) => (value === usual ? "" : value),
});

export const TEXT = textOr("");

export const OPTIONAL_NAME: SettingType<string | undefined> = {
  schema: v.optional(v.string(), unset),
  parse: (text) => text || undefined,
  print: (value) => value ?? "",
};

export const OPTIONAL_NUMBER: SettingType<number | undefined> = {
  schema: v.optional(v.number(), unset),
  parse: (text) => (text ? Number(text) : undefined),
  print: (value) => String(value ?? ""),
};

export const SWITCH: SettingType<boolean> = {
  schema: v.optional(v.boolean(), false),
  parse: (text) => text !== "",
  print: (isOn) => (isOn ? "true" : ""),
};

export const NAMES: SettingType<string[]> = {
  schema: v.optional(v.array(v.string()), []),
  parse: words,
  print: (names) => names.join(" "),
};

/** What is neither a switch nor a number goes on as text, for the compiler to refuse. */
function parseOptionValue(text: string): OptionValue {
  if (text === "true" || text === "false") return text === "true";
  const number = Number(text);
  return Number.isNaN(number) ? (text as unknown as OptionValue) : number;
}

export const OPTION_VALUES: SettingType<Record<string, OptionValue>> = {
  schema: v.optional(v.record(v.string(), v.union([v.boolean(), v.number()])), {}),
  parse(text) {
    const written = Object.entries(assignments(words(text), "true"));
    return Object.fromEntries(written.map(([name, value]) => [name, parseOptionValue(value)]));
  },
  print: (values) => printAssignments(values).join(" "),
};
