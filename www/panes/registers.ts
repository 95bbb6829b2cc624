// A paused wave: its exec mask, and each lane's registers.

import { css, html, nothing, type TemplateResult } from "lit";
import type { WaveState } from "../../pkg/shaderlens.js";
import { showDatum } from "../values/text.ts";

/** What the emulator fills registers with before a wave starts. */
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
`;

/** What differs from `before` is marked. */
export function registers(state: WaveState, before: WaveState | null | undefined, format: string): TemplateResult {
  const show = FORMATS[format] ?? String;
  const mark = (now: unknown, then: unknown): string => (before && now !== then ? "changed" : "");
  const row = <Value>(
    name: string,
    now: Value[],
    then: Value[] | undefined,
    text: (value: Value) => unknown,
  ): TemplateResult =>
    html`<tr>
      <th scope="row">${name}</th>
      ${now.map((value, lane) => html`<td class=${mark(value, then?.[lane]) || (state.exec[lane] ? nothing : "idle")}>${text(value)}</td>`)}
    </tr>`;
  const scalar = (name: string, now: number, then: number | undefined): TemplateResult =>
    html`<span class=${mark(now, then)}><span class="muted">${name}</span> ${show(now)}</span>`;
  return html`<div class="scalars">
      ${state.sgprs.map((word, at) => scalar(`s${at}`, word, before?.sgprs[at]))} ${scalar("m0", state.m0, before?.m0)}
      ${scalar("scc", Number(state.scc), Number(before?.scc))}
    </div>
    <table class="lanes" aria-label="Lanes">
      <thead><tr><th scope="col">lane</th>${state.exec.map((_, lane) => html`<th scope="col">${lane}</th>`)}</tr></thead>
      <tbody>
        ${row("exec", state.exec, before?.exec, Number)} ${row("vcc", state.vcc, before?.vcc, Number)}
        ${state.vgprs.map((lanes, at) => row(`v${at}`, lanes, before?.vgprs[at], show))}
      </tbody>
    </table>`;
}
