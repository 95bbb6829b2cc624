// The settings of a compile, a row for each. The stored format, the request, the command line, the element's
// attributes, the embed code and Compare's list of changes are all made from this table.

import type { Request } from "../../pkg/shaderlens.js";
import { assignments, splitDefines, varyingNames, words } from "./lists.ts";
import {
  NAMES,
  OPTION_VALUES,
  OPTIONAL_NAME,
  OPTIONAL_NUMBER,
  type SettingType,
  SWITCH,
  TEXT,
  textOr,
} from "./setting-types.ts";

interface Setting<Value> {
  type: SettingType<Value>;
  /** What a sentence calls it. */
  noun: string;
  /** Of `<shader-lens>`. */
  attribute: string;
  requestField: keyof Request;
  /** Makes the request's value, where that is not the stored one. `undefined` leaves the field out. */
  toRequest?(value: Value): unknown;
  flag: string;
  /** The command line refuses the flag while this list of the request is empty. */
  flagNeeds?: "xfb_varyings";
  /** Gives a setting of type `TEXT` a field under "All options…". */
  textField?: { label: string; example: string };
}

/** Infers a row's type of value. */
const setting = <Value>(row: Setting<Value>): Setting<Value> => row;

/** Links and saved work store these keys, and the element has them as properties. */
const TABLE = {
  /** Unset, it is the compiler's default. */
  target: setting({
    type: OPTIONAL_NAME,
    noun: "the target",
    attribute: "target",
    requestField: "target",
    flag: "--target",
  }),
  /** Unset, it is the target's default. */
  preset: setting({
    type: OPTIONAL_NAME,
    noun: "the preset",
    attribute: "preset",
    requestField: "preset",
    flag: "--preset",
  }),
  /** Only the values that were set over the preset's. */
  options: setting({
    type: OPTION_VALUES,
    noun: "the options",
    attribute: "options",
    requestField: "options",
    flag: "--set",
  }),
  /** Unset, it is the target's default. */
  wave: setting({
    type: OPTIONAL_NUMBER,
    noun: "the wave size",
    attribute: "wave",
    requestField: "wave",
    flag: "--wave",
  }),
  /** The dialect of GLSL: `auto`, `gl` or `vulkan`. */
  env: setting({
    type: textOr("auto"),
    noun: "the dialect",
    attribute: "env",
    requestField: "env",
    toRequest: (env) => (env === "auto" ? undefined : env),
    flag: "--env",
  }),
  /** The names for `glTransformFeedbackVaryings`, between commas or spaces. */
  varyings: setting({
    type: TEXT,
    noun: "the varyings",
    attribute: "varyings",
    requestField: "xfb_varyings",
    toRequest: varyingNames,
    flag: "--xfb-varyings",
  }),
  separate: setting({
    type: SWITCH,
    noun: "separate mode",
    attribute: "separate",
    requestField: "xfb_separate",
    flag: "--xfb-separate",
    flagNeeds: "xfb_varyings",
  }),
  skip: setting({
    type: NAMES,
    noun: "the skipped passes",
    attribute: "skip",
    requestField: "skip",
    flag: "--skip",
  }),
  /** `NAME` or `NAME=VALUE`, between spaces. */
  defines: setting({
    type: TEXT,
    noun: "the defines",
    attribute: "defines",
    requestField: "defines",
    toRequest: (text) => assignments(splitDefines(text), "1"),
    flag: "-D",
    textField: { label: "Defines", example: "FAST LIGHTS=4 TINT=vec3(1, 0, 0)" },
  }),
  /** `NAME=VALUE` or `ID=VALUE`, between spaces. */
  spec: setting({
    type: TEXT,
    noun: "the constants",
    attribute: "spec",
    requestField: "spec",
    toRequest: (text) => assignments(words(text), ""),
    flag: "--spec",
    textField: { label: "Constants", example: "BONES=4 1=true, by name or number" },
  }),
  entryPoint: setting({
    type: TEXT,
    noun: "the entry point",
    attribute: "entry-point",
    requestField: "entry_point",
    toRequest: (name) => name || undefined,
    flag: "--entry",
  }),
};

export type SettingKey = keyof typeof TABLE;
export type Settings = { [Key in SettingKey]: ReturnType<(typeof TABLE)[Key]["type"]["parse"]> };
export type SettingRow = Setting<unknown> & { key: SettingKey };

export const SETTINGS: SettingRow[] = Object.entries(TABLE).map(([key, row]) => ({ ...row, key: key as SettingKey }));

/** An object with something under the key of each setting. */
export function mapSettings<Value>(make: (row: SettingRow) => Value): Record<SettingKey, Value> {
  return Object.fromEntries(SETTINGS.map((row) => [row.key, make(row)])) as Record<SettingKey, Value>;
}
