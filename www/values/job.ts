// The job of a run: the compiler's sample, under whatever the user has typed over it.

import type { Datum, Job, Layout } from "../../pkg/shaderlens.js";
import { contentsOf, fromWordList, packBuffer, sampleText } from "./buffers.ts";
import { type Field, type FieldTexts, readField } from "./fields.ts";
import { parseData, showData, ValueError } from "./text.ts";
import { uniformsOf } from "./uniforms.ts";

export interface JobField extends Field<Datum[]> {
  /** Puts the field's value into a copy of the sample job. */
  set(job: Job, data: Datum[]): void;
}

const SETTINGS = ["vertices", "size", "groups"] as const;

function plainField(sample: Job, group: string, name: string, data: Datum[]): Field<Datum[]> {
  return { key: `${sample.stage} ${group} ${name}`, name, sample: showData(data), declaration: "", parse: parseData };
}

function settingFields(sample: Job): JobField[] {
  return SETTINGS.flatMap((name) => {
    const value = sample[name];
    if (value == null) return [];
    const usual = [value].flat();
    const parse = (text: string): Datum[] => {
      const data = parseData(text);
      const isCount = (datum: Datum): boolean => typeof datum === "number" && datum === datum >>> 0;
      if (data.length === usual.length && data.every(isCount)) return data;
      throw new ValueError(usual.length === 1 ? "it takes a whole number" : `it takes ${usual.length} whole numbers`);
    };
    const set: JobField["set"] = (job, data) => Object.assign(job, { [name]: name === "vertices" ? data[0] : data });
    return { ...plainField(sample, "job", name, usual), parse, set };
  });
}

function coordinateFields(sample: Job): JobField[] {
  if (!sample.tess_coords?.length) return [];
  const set: JobField["set"] = (job, data) => {
    job.tess_coords = data.flatMap((u, at) => (at % 2 ? [] : [[Number(u), Number(data[at + 1] ?? 0)] as const]));
  };
  return [{ ...plainField(sample, "job", "tess_coords", sample.tess_coords.flat()), set }];
}

function inputFields(sample: Job, layout: Layout): JobField[] {
  return Object.entries(sample.inputs ?? {}).map(([name, data]) => ({
    ...plainField(sample, "inputs", name, data),
    declaration: layout.inputs.find((port) => port.stage === sample.stage && port.name === name)?.glsl_type ?? "",
    set: (job, data) => Object.assign(job.inputs ?? {}, { [name]: data }),
  }));
}

function uniformFields(sample: Job, layout: Layout): JobField[] {
  const declared = new Map(uniformsOf(layout, sample).map(({ field }) => [field.name, field]));
  return Object.entries(sample.uniforms ?? {}).map(([name, data]) => ({
    ...(declared.get(name) ?? plainField(sample, "uniforms", name, data)),
    set: (job, data) => Object.assign(job.uniforms ?? {}, { [name]: data }),
  }));
}

function bufferFields(sample: Job, layout: Layout): JobField[] {
  return Object.entries(sample.buffers ?? {}).map(([name, { words = [] }]) => {
    const contents = contentsOf(layout, name);
    return {
      key: `${sample.stage} buffers ${name}`,
      name,
      sample: sampleText(contents, words.length),
      declaration: contents.members.map(({ glsl_type }) => glsl_type).join(" "),
      parse: (text) => packBuffer(contents, parseData(text)),
      upgrade: (text) => fromWordList(contents, text),
      set: (job, words) => Object.assign(job.buffers?.[name] ?? {}, { words }),
    };
  });
}

function textureFields(sample: Job, layout: Layout): JobField[] {
  return Object.entries(sample.textures ?? {}).map(([name, { texels = [] }]) => ({
    ...plainField(sample, "textures", name, texels),
    declaration: layout.opaque.find((opaque) => opaque.name === name.replace(/(\[\d+\])+$/, ""))?.glsl_type ?? "",
    set: (job, texels) => Object.assign(job.textures?.[name] ?? {}, { texels }),
  }));
}

export function jobFields(sample: Job, layout: Layout): JobField[] {
  return [
    ...settingFields(sample),
    ...coordinateFields(sample),
    ...inputFields(sample, layout),
    ...uniformFields(sample, layout),
    ...bufferFields(sample, layout),
    ...textureFields(sample, layout),
  ];
}

/** There is none if a field has an error. */
export function filledJob(sample: Job, fields: JobField[], texts: FieldTexts): Job | undefined {
  const job = structuredClone(sample);
  for (const field of fields) {
    const { value } = readField(texts, field);
    if (!value) return undefined;
    field.set(job, value);
  }
  return job;
}
