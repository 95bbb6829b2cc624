// Why a stage's registers peak.

import { html, nothing, type TemplateResult } from "lit";
import type { LiveValue, RegisterPeak } from "../../pkg/shaderlens.js";
import { code } from "../components/table.ts";
import { quantity } from "../words.ts";
import { placeButton } from "./parts.ts";

function moment(from: Element, { live, location, calls, function: name }: RegisterPeak): TemplateResult {
  if (!location) return html`At most ${live} are live, in code that the ABI adds.`;
  const callers = calls.map(
    (call, at) => html`${at === 0 ? ", called from" : ", from"} ${placeButton(from, call, `line ${call.line}`)}`,
  );
  return html`At most ${live} are live, at ${placeButton(from, location, `line ${location.line}`)} in ${code(name)}${callers}.`;
}

export function peakView(from: Element, peak: RegisterPeak): TemplateResult {
  const largest = peak.values[0]?.registers ?? 1;
  const row = ({ name, is_variable, location, registers }: LiveValue): TemplateResult => html`<tr>
    <td class="number"><div class="share" .style=${`--share: ${(100 * registers) / largest}%`}>${registers}</div></td>
    <td class="number">${location && placeButton(from, location)}</td>
    <td class=${is_variable ? nothing : "muted"}>${location ? code(name) : name}</td>
  </tr>`;
  const spills = peak.spills > 0 ? `, and ${peak.spills} are spilled` : "";
  return html`<p><strong>It takes ${quantity(peak.registers, peak.register_file)}${spills}.</strong> ${peak.advice}</p>
    <p>${moment(from, peak)}</p>
    <table aria-label="Live values">
      <thead><tr>
        <th scope="col" class="number">Registers</th><th scope="col">Line</th><th scope="col">Variable or expression</th>
      </tr></thead>
      <tbody>${peak.values.map(row)}</tbody>
    </table>`;
}
