// What a run has given, as tables.

import { html, nothing } from "lit";
import type { Datum, Job, Layout, Ran } from "../../pkg/shaderlens.js";
import { code, type Row, table } from "../components/table.ts";
import { type Contents, contentsOf, readBuffer } from "../values/buffers.ts";
import { showData } from "../values/text.ts";

const MOST_ROWS = 256;
const SCALARS_IN_A_ROW = 8;

function outputRows({ outputs, strips }: Ran, { size }: Job): Row[] {
  const names = [...new Set(outputs.flatMap((output) => Object.keys(output ?? {})))];
  const width = size?.[0] ?? 1;
  // The spaces keep these headings apart from outputs of the same names.
  return outputs.map((values, at) => ({
    ...(size ? { "Pixel ": `${at % width}, ${Math.floor(at / width)}` } : { "Vertex ": at }),
    "Strip ": strips.length > 0 ? strips.findIndex(({ vertices }) => vertices.includes(at)) : null,
    ...Object.fromEntries(names.map((name) => [name, values ? code(showData(values[name] ?? [])) : "discarded"])),
  }));
}

/** A row for each record of each workgroup. */
function workgroupRows(workgroups: Record<string, (Datum | null)[]>[][], heading?: string): Row[] {
  return workgroups.flatMap((records, workgroup) =>
    records.map((record, at) => ({
      "Workgroup ": workgroup,
      ...(heading ? { [heading]: at } : {}),
      ...Object.fromEntries(Object.entries(record).map(([name, data]) => [name, code(showData(data))])),
    })),
  );
}

/** A row for each element, except that an array of scalars has several in a row. It stops once there are too many. */
function bufferRows(contents: Contents, words: number[]): Row[] {
  const rows = [];
  for (const element of readBuffer(contents, words)) {
    const last = rows.at(-1);
    const joinsLast = last?.member === element.member && element.values.length === 1;
    if (joinsLast && last.values.length < SCALARS_IN_A_ROW) last.values.push(...element.values);
    else if (rows.length > MOST_ROWS) break;
    else rows.push(element);
  }
  return rows.map(({ offset, name, member, values }) => ({
    Offset: offset,
    Member: code(name),
    Type: code(member.glsl_type.replace(/\[.*/, "")),
    Values: code(values.join(" ")),
  }));
}

function texelRows(texels: Datum[]): Row[] {
  return Array.from({ length: texels.length / 4 }, (_, texel) => ({
    Texel: texel,
    Values: code(showData(texels.slice(4 * texel, 4 * texel + 4))),
  }));
}

function section(title: string, rows: Row[]): unknown {
  if (rows.length === 0) return nothing;
  const part = rows.length > MOST_ROWS ? `the first ${MOST_ROWS} rows` : "";
  return html`<div class="subhead">${title} <span class="muted">${part}</span></div>${table(rows.slice(0, MOST_ROWS))}`;
}

export function results(ran: Ran, job: Job, layout: Layout): unknown[] {
  const patch = Object.entries(ran.patch).map(([name, data]) => ({ Output: code(name), Values: code(showData(data)) }));
  const launches = ran.tasks.map(({ groups, payload }) => [{ "Mesh workgroups ": groups, ...payload }]);
  const vertices = ran.meshes.map((mesh) => mesh.vertices);
  const primitives = ran.meshes.map((mesh) => mesh.primitives);
  return [
    section(
      "Printed",
      ran.printed.map(({ line, text }) => ({ Line: line, Text: code(text) })),
    ),
    section("Outputs", outputRows(ran, job)),
    section("Patch", patch),
    section("Launches", workgroupRows(launches)),
    section("Vertices", workgroupRows(vertices, "Vertex ")),
    section("Primitives", workgroupRows(primitives, "Primitive ")),
    Object.entries(ran.buffers).map(([name, { words = [] }]) =>
      section(name, bufferRows(contentsOf(layout, name), words)),
    ),
    Object.entries(ran.textures).map(([name, { texels = [] }]) => section(name, texelRows(texels))),
  ];
}
