// The fields of Run and Preview, and which text holds in each: what the user has typed, or else the sample.

import type { Workspace } from "../workspace/format.ts";
import { ValueError } from "./text.ts";

/** The part of a workspace that the fields are kept in. */
export type FieldTexts = Pick<Workspace, "values" | "declarations">;

export interface Field<Value = unknown> {
  /** In the workspace's `values`. */
  key: string;
  name: string;
  sample: string;
  /** All that the source says about it. What was typed for another declaration does not hold. */
  declaration: string;
  /** Throws a `ValueError`. */
  parse(text: string): Value;
  /** Rewrites a text that was saved with no declaration, if its form was another then. Throws a `ValueError`. */
  upgrade?(text: string): string;
}

export interface Reading<Value> {
  text: string;
  /** There is either this or an error. */
  value?: Value;
  error?: string;
  /** What was typed for another declaration. */
  setAside?: string;
}

/** Gives what `use` does, or the `ValueError` that it throws. */
function orValueError<Value>(use: () => Value): Value | ValueError {
  try {
    return use();
  } catch (error) {
    if (error instanceof ValueError) return error;
    throw error;
  }
}

export function withText({ values, declarations }: FieldTexts, field: Field, text: string): FieldTexts {
  return {
    values: { ...values, [field.key]: text },
    declarations: { ...declarations, [field.key]: field.declaration },
  };
}

export function without({ values, declarations }: FieldTexts, fields: Field[]): FieldTexts {
  const others = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).filter(([key]) => !fields.some((field) => field.key === key)));
  return { values: others(values), declarations: others(declarations) };
}

/** Takes the values that were saved with no declaration to be for the present ones. Gives `texts` if there are none. */
export function withDeclarations(texts: FieldTexts, fields: Field[]): FieldTexts {
  let result = texts;
  for (const field of fields) {
    const text = texts.values[field.key];
    if (text === undefined || texts.declarations[field.key] !== undefined) continue;
    const upgraded = orValueError(() => field.upgrade?.(text) ?? text);
    result = withText(result, field, upgraded instanceof ValueError ? text : upgraded);
  }
  return result;
}

export function readField<Value>(texts: FieldTexts, field: Field<Value>): Reading<Value> {
  const { values, declarations } = withDeclarations(texts, [field]);
  const typed = values[field.key];
  const holds = typed !== undefined && declarations[field.key] === field.declaration;
  const text = holds ? typed : field.sample;
  const setAside = holds ? undefined : typed;
  const value = orValueError(() => field.parse(text));
  return value instanceof ValueError ? { text, error: value.message, setAside } : { text, value, setAside };
}
