// The layout of blocks, and where samplers, inputs and outputs are.

import { html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Block, BlockKind, Layout, Member, Opaque, Port } from "../../pkg/shaderlens.js";
import { controls, report } from "../styles.ts";
import type { Stretch } from "./byte-map.ts";
import "./byte-map.ts";
import { code, link, table } from "./table.ts";

/** A larger block has only its table. */
const LARGEST_MAP = 512;

const KINDS: Record<BlockKind, string> = {
  default: "Default uniform block",
  uniform: "Uniform block",
  storage: "Storage block",
  push_constant: "Push constants",
};

function stretches({ members, size, packing, declaration }: Block): Stretch[] {
  const all: Stretch[] = [];
  let end = 0;
  const pad = (upTo: number): number => all.push({ offset: end, size: upTo - end, detail: `${packing} padding` });
  for (const member of members.toSorted((a, b) => a.offset - b.offset)) {
    pad(member.offset);
    all.push({ ...member, detail: member.glsl_type, declaration });
    end = member.offset + member.size;
  }
  pad(size);
  return all;
}

const memberRow = (member: Member) => ({
  Offset: member.offset,
  Size: member.size,
  Member: code(member.name),
  Type: code(member.glsl_type),
  "Array stride": member.array_stride,
  "Matrix stride": member.row_major ? `${member.matrix_stride}, row-major` : member.matrix_stride,
  Repeated: member.repeats
    .map(({ length, stride }) => `${length ? `${length} times, ` : ""}every ${stride}`)
    .join("; "),
});

@customElement("lens-resources")
export class ResourcesPane extends LitElement {
  static override styles = [controls, report];

  @property({ attribute: false }) layout: Layout | null = null;

  #block(block: Block): TemplateResult {
    const { kind, name, packing, size, slot, members } = block;
    const bound = slot?.binding == null ? "" : `, set ${slot.set}, binding ${slot.binding}`;
    const hasMap = size <= LARGEST_MAP && members.every((member) => member.repeats.length === 0);
    return html`<h3><b>${KINDS[kind]} ${name}</b> ${packing}, ${size} bytes${bound}</h3>
      ${hasMap ? html`<lens-byte-map .stretches=${stretches(block)}></lens-byte-map>` : nothing}
      ${table(members.map(memberRow))}`;
  }

  override render(): TemplateResult {
    const { blocks = [], opaque = [], inputs = [], outputs = [] } = this.layout ?? {};
    const named = ({ name, declaration, glsl_type }: Opaque | Port) => ({
      Name: link(this, name, declaration),
      Type: code(glsl_type),
    });
    const port = (port: Port) => ({ Location: port.location, Component: port.component, ...named(port) });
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
    if (blocks.length + sections.length === 0)
      return html`<p class="muted">There are no resources, inputs or outputs.</p>`;
    return html`${blocks.map((block) => this.#block(block))}
    ${sections.map(([title, rows]) => html`<h3><b>${title}</b></h3>${table(rows)}`)}`;
  }
}
