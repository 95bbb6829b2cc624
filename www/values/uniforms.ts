// The uniforms of a stage, each with its place in the layout, its name in a job and its field.

import type { Block, Datum, Job, Layout, Member } from "../../pkg/shaderlens.js";
import { elementsOf, lengthOf } from "../layout/elements.ts";
import { numeric } from "../layout/scalars.ts";
import type { Field } from "./fields.ts";
import { checkDatum, parseData, showData, ValueError } from "./text.ts";

export interface Uniform {
  block: Block;
  /** Which of an array of blocks, counted over all its dimensions. */
  instance: number;
  member: Member;
  field: Field<Datum[]>;
}

const IN_NUMERIC_ORDER = new Intl.Collator("en", { numeric: true }).compare;

/** Such as `Lights[0]` and `Lights[1]`. The layout has only their number, so the job tells their dimensions. */
function instanceNames({ name, array_size }: Block, uniformNames: string[]): string[] {
  const listed = uniformNames.filter((each) => each.startsWith(`${name}[`)).map((each) => each.replace(/\..*/, ""));
  if (listed.length > 0) return [...new Set(listed)].sort(IN_NUMERIC_ORDER);
  return array_size > 1 ? Array.from({ length: array_size }, (_, index) => `${name}[${index}]`) : [name];
}

/** The layout lists only the first element of a long array. Where the others have initial values, they are needed too. */
function unrolled(member: Member): Member[] {
  const { initial_value } = member;
  if (!initial_value || member.repeats.length === 0) return [member];
  const copies = [...elementsOf({ ...member, array_stride: null })];
  const share = initial_value.length / copies.length;
  return copies.map(({ name, offset }, at) => ({
    ...member,
    name,
    offset,
    repeats: [],
    initial_value: initial_value.slice(at * share, (at + 1) * share),
  }));
}

function uniformField(sample: Job, name: string, member: Member): Field<Datum[]> {
  const type = numeric(member.glsl_type);
  const most = lengthOf(member) * type.rows * type.columns;
  const initial = member.initial_value && showData(member.initial_value);
  const parse = (text: string): Datum[] => {
    const data = parseData(text);
    if (data.length > most) throw new ValueError(`\`${member.glsl_type}\` holds ${most} values, not ${data.length}`);
    for (const datum of data) checkDatum(datum, type);
    return data;
  };
  return {
    key: `${sample.stage} uniforms ${name}`,
    name,
    sample: initial ?? showData(sample.uniforms?.[name] ?? []),
    declaration: initial ? `${member.glsl_type} = ${initial}` : member.glsl_type,
    parse,
  };
}

/** Those of the layout's blocks that the job's stage declares. */
export function uniformsOf(layout: Layout, sample: Job): Uniform[] {
  const known = sample.uniforms ?? {};
  const blocks = layout.blocks.filter(
    ({ kind, stages }) => kind !== "storage" && stages.some((stage) => stage === sample.stage),
  );
  return blocks.flatMap((block) =>
    instanceNames(block, Object.keys(known)).flatMap((instanceName, instance) =>
      block.members.flatMap(unrolled).map((member) => {
        // A job names a member by its block only if the block has an instance name, as every array of blocks does.
        const qualified = `${instanceName}.${member.name}`;
        const name = instanceName !== block.name || Object.hasOwn(known, qualified) ? qualified : member.name;
        return { block, instance, member, field: uniformField(sample, name, member) };
      }),
    ),
  );
}
