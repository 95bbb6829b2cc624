// A paused wave: its lane masks, the registers that it shares, and each lane's own.

import { css, html, nothing, type TemplateResult } from "lit";
import type { LaneMask, Register, WaveState } from "../../pkg/shaderlens.js";
import { showDatum } from "../values/text.ts";

/** What every emulator fills registers with before a wave starts. */
const UNWRITTEN = 0xfbfbfbfb;

const wordAsFloat = (word: number): number => new Float32Array(Uint32Array.of(word).buffer)[0] as number;

/** A register has no declared type. A word is taken for a float if its exponent is one that shaders work with. */
function guess(word: number): string {
  if (word === UNWRITTEN) return "–";
  const exponent = ((word >>> 23) & 0xff) - 127;
  if (Math.abs(exponent) < 24) return showDatum(wordAsFloat(word)).replace(/^-?\d+(?=e|$)/, "$&.0");
  return word > 2 ** 24 ? `0x${word.toString(16)}` : String(word);
}

export const FORMATS: Record<string, (word: number) => string> = {
  Guess: guess,
  Float: (word) => String(Number(wordAsFloat(word).toPrecision(7))),
  Signed: (word) => String(word | 0),
  Hex: (word) => word.toString(16).padStart(8, "0"),
};

export const registerStyles = css`
  .lanes {
    font: 11px/18px var(--code-font);
  }
  .lanes :is(td, th) {
    padding: 0 5px;
    text-align: end;
  }
  .lanes tbody th {
    position: sticky;
    left: -12px;
    background: var(--surface);
  }
  .lanes .idle {
    color: var(--muted);
    background: var(--bar);
  }
  .changed {
    background: var(--meter);
  }
  .scalars {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    margin-top: 6px;
    font: 11px/18px var(--code-font);
  }
  @container (max-width: 620px) {
    .beside.paused > .side {
      max-height: 20%;
    }
  }
`;

/** Where a wave is wider than its registers, a value takes several, and their columns are words and not lanes. */
const isPlainWords = ({ words }: Register, lanes: number): boolean => words.length > 1 && words.length !== lanes;
const isShared = ({ words }: Register): boolean => words.length === 1;

/** What differs from `before` is marked. */
export function registers(state: WaveState, before: WaveState | null | undefined, format: string): TemplateResult {
  const show = FORMATS[format] ?? String;
  const activeLanes = state.masks[0]?.lanes ?? [];
  const wordsBefore = new Map(before?.registers.map(({ name, words }) => [name, words]));
  const lanesBefore = new Map(before?.masks.map(({ name, lanes }) => [name, lanes]));
  const hasChanged = (now: unknown, then: unknown): boolean => !!before && now !== then;

  const row = <Value>(
    name: string,
    now: Value[],
    then: Value[] | undefined,
    text: (value: Value) => unknown,
    isByLane = true,
  ): TemplateResult => {
    const cell = (value: Value, lane: number): TemplateResult => {
      const unchanged = activeLanes[lane] || !isByLane ? nothing : "idle";
      return html`<td class=${hasChanged(value, then?.[lane]) ? "changed" : unchanged}>${text(value)}</td>`;
    };
    return html`<tr><th scope="row">${name}</th>${now.map(cell)}</tr>`;
  };
  const maskRow = ({ name, lanes }: LaneMask): TemplateResult => row(name, lanes, lanesBefore.get(name), Number);
  const registerRow = ({ name, words }: Register): TemplateResult => row(name, words, wordsBefore.get(name), show);
  const shared = ({ name, words: [word = 0] }: Register): TemplateResult => {
    const style = hasChanged(word, wordsBefore.get(name)?.[0]) ? "changed" : nothing;
    return html`<span class=${style}><span class="muted">${name}</span> ${show(word)}</span>`;
  };

  const plain = state.registers.filter((register) => isPlainWords(register, activeLanes.length));
  const perLane = state.registers.filter((register) => !isShared(register) && !plain.includes(register));
  const plainRow = ({ name, words }: Register): TemplateResult => row(name, words, wordsBefore.get(name), show, false);
  const wordTable = html`<table class="lanes" aria-label="Registers">
    <thead><tr><th scope="col">word</th>${plain[0]?.words.map((_, word) => html`<th scope="col">${word}</th>`)}</tr></thead>
    <tbody>${plain.map(plainRow)}</tbody>
  </table>`;
  // Early in a program most shared registers are unwritten, and would push the lanes out of sight.
  const written = state.registers.filter((register) => isShared(register) && register.words[0] !== UNWRITTEN);
  return html`<div class="scalars">${written.map(shared)}</div>
    <table class="lanes" aria-label="Lanes">
      <thead><tr><th scope="col">lane</th>${activeLanes.map((_, lane) => html`<th scope="col">${lane}</th>`)}</tr></thead>
      <tbody>${state.masks.map(maskRow)}${perLane.map(registerRow)}</tbody>
    </table>
    ${plain.length > 0 ? wordTable : nothing}`;
}
