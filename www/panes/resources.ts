// The layout of blocks, and where samplers, inputs and outputs are.

import { html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Block, BlockKind, Layout, Member, Opaque, Port, Requirement } from "../../pkg/shaderlens.js";
import type { ByteRange } from "../components/byte-map.ts";
import "../components/byte-map.ts";
import { empty, prose, scroller } from "../components/controls.ts";
import { code, link, type Row, table } from "../components/table.ts";
import { numeric } from "../layout/scalars.ts";
import { controls, pane } from "../styles.ts";
import { showData } from "../values/text.ts";
import { copyLayout } from "./copy-layout.ts";
import { maps } from "./layout-styles.ts";

/** The map of a larger block stops here. */
const LARGEST_MAP = 512;

const KINDS: Record<BlockKind, string> = {
  default: "Default uniform block",
  uniform: "Uniform block",
  storage: "Storage block",
  push_constant: "Push constants",
  shader_record: "Shader record",
};

/** Where the vectors of a member are, since its arrays and matrices may have padding inside. */
function vectors(member: Member): { offset: number; size: number }[] {
  const { glsl_type, offset, size, array_stride, matrix_stride, row_major } = member;
  const { bytes, rows, columns } = numeric(glsl_type);
  const perElement = row_major ? rows : columns;
  const components = row_major ? columns : rows;
  const elements = array_stride ? Math.max(1, Math.ceil(Math.min(size, LARGEST_MAP) / array_stride)) : 1;
  return Array.from({ length: elements * perElement }, (_, at) => {
    const element = Math.floor(at / perElement);
    const vector = at % perElement;
    return { offset: offset + element * (array_stride ?? 0) + vector * (matrix_stride ?? 0), size: components * bytes };
  });
}

function ranges({ members, size, packing, declaration }: Block): ByteRange[] {
  const all: ByteRange[] = [];
  let end = 0;
  const pad = (upTo: number): void => {
    if (upTo > end) all.push({ offset: end, size: upTo - end, detail: `${packing} padding` });
  };
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    for (const { offset, size: length } of vectors(member)) {
      if (offset >= LARGEST_MAP) return all;
      pad(offset);
      const last = all.at(-1);
      if (last?.name === member.name) last.size += length;
      else all.push({ offset, size: length, name: member.name, detail: member.glsl_type, declaration });
      end = offset + length;
    }
  }
  // After the first element of a repeated member come the others, which are no padding.
  if (members.every(({ repeats }) => repeats.length === 0)) pad(Math.min(size, LARGEST_MAP));
  return all;
}

const memberRow = (member: Member): Row => ({
  Offset: member.offset,
  Size: member.size,
  Member: code(member.name),
  Type: code(member.glsl_type),
  "Initial value": member.initial_value && showData(member.initial_value),
  "Array stride": member.array_stride,
  "Matrix stride": member.row_major ? `${member.matrix_stride}, row-major` : member.matrix_stride,
  Repeated: member.repeats
    .map(({ length, stride }) => `${length ? `${length} times, ` : ""}every ${stride}`)
    .join("; "),
});

function requirementsTable(requirements: Requirement[]): TemplateResult {
  const rows = requirements.map(({ outputs, summary }) => ({
    "With this output": html`<span class="why">${outputs.join(", ")}</span>`,
    "Do this": html`<span class="why">${prose(summary)}</span>`,
  }));
  return html`<div class="subhead">What the application supplies</div>${table(rows)}`;
}

@customElement("lens-resources")
export class ResourcesPane extends LitElement {
  static override styles = [controls, pane, maps];

  @property({ attribute: false }) layout: Layout | null | undefined;

  #block(block: Block): TemplateResult {
    const { kind, name, packing, size, slot, members } = block;
    const bound = slot?.binding == null ? "" : `, set ${slot.set}, binding ${slot.binding}`;
    const repeated = members.findIndex((member) => member.repeats.length > 0 || member.size === 0);
    // The map ends with the first element of what is listed only once.
    const stem = members[repeated]?.name.replace(/\[.*/, "[");
    const mapped = members.filter((member, at) => !stem || at <= repeated || member.name.startsWith(stem));
    return html`<div class="heading">
        <div class="subhead">${KINDS[kind]} ${name} <span class="muted">${packing}, ${size} bytes${bound}</span></div>
        ${repeated < 0 ? copyLayout(this, name || "Uniforms", size, members) : nothing}
      </div>
      <lens-byte-map .ranges=${ranges({ ...block, members: mapped })}></lens-byte-map>
      ${size > LARGEST_MAP ? html`<span class="muted">The map shows only the start of the block.</span>` : nothing}
      ${table(members.map(memberRow))}`;
  }

  override render(): TemplateResult {
    const { blocks = [], opaque = [], inputs = [], outputs = [], requirements = [] } = this.layout ?? {};
    const named = ({ name, declaration, glsl_type }: Opaque | Port): Row => ({
      Name: link(this, name, declaration),
      Type: code(glsl_type),
    });
    const port = (port: Port): Row => ({
      Stage: port.stage,
      Location: port.location,
      Component: port.component,
      ...named(port),
    });
    const sections = Object.entries({
      "Samplers, images and counters": opaque.map((each) => ({
        Set: each.slot.set,
        Binding: each.slot.binding,
        Descriptor: each.slot.descriptor,
        Offset: each.offset,
        ...named(each),
      })),
      Inputs: inputs.map(port),
      Outputs: outputs.map(port),
    }).filter(([, rows]) => rows.length > 0);
    if (blocks.length + sections.length + requirements.length === 0)
      return empty("There are no resources, inputs or outputs.");
    return scroller("Blocks and interfaces", [
      blocks.map((block) => this.#block(block)),
      html`<div class="maps">${sections.map(([title, rows]) => html`<div><div class="subhead">${title}</div>${table(rows)}</div>`)}</div>`,
      requirements.length > 0 ? requirementsTable(requirements) : nothing,
    ]);
  }
}
