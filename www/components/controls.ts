// Small pieces of interface that every pane uses.

import { html, type nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";
import { emit } from "../events.ts";

export type Changed<Control> = { target: Control };
export type Content = TemplateResult | typeof nothing;

/** In pixels: where a list of tabs fades out, to show that it goes on. */
const FADED_EDGE = 24;

export const asChoices = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, name]));

export function select(
  label: string,
  choices: Record<string, string>,
  chosen: string,
  pick: (value: string) => void,
): TemplateResult {
  const option = ([value, text]: [string, string]): TemplateResult =>
    html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`;
  const change = ({ target }: Changed<HTMLSelectElement>): void => pick(target.value);
  return html`<select aria-label=${label} title=${label} @change=${change}>${Object.entries(choices).map(option)}</select>`;
}

/** A `select` with its label in sight. */
export function picker(...args: Parameters<typeof select>): TemplateResult {
  return html`<label><span>${args[0]}</span>${select(...args)}</label>`;
}

export function checkbox(label: string | TemplateResult, isOn: boolean, set: (isOn: boolean) => void): TemplateResult {
  const change = ({ target }: Changed<HTMLInputElement>): void => set(target.checked);
  return html`<label><input type="checkbox" .checked=${live(isOn)} @change=${change} />${label}</label>`;
}

export function textField(
  label: string,
  value: string,
  set: (value: string) => void,
  placeholder = "",
): TemplateResult {
  return html`<label class="grow">
    <span>${label}</span>
    <input
      type="text"
      class="code"
      spellcheck="false"
      autocapitalize="off"
      autocomplete="off"
      placeholder=${placeholder}
      .value=${live(value)}
      @input=${({ target }: Changed<HTMLInputElement>) => set(target.value)}
    />
  </label>`;
}

/** A whole number counts once it has been entered, so a redraw must leave what is being typed alone: no `live` here. */
export function numberField(
  label: string,
  value: number,
  { min, max }: { min: number; max: number },
  set: (value: number) => void,
): TemplateResult {
  const change = ({ target }: Changed<HTMLInputElement>): void => {
    if (target.reportValidity()) set(target.valueAsNumber);
  };
  const dropRefused = ({ target }: Changed<HTMLInputElement>): void => {
    // To say what is wrong with a number, the browser takes the focus back to its field.
    const isBeingExplained = target.matches(":focus");
    if (!target.validity.valid && !isBeingExplained) target.value = String(value);
  };
  return html`<input type="number" required aria-label=${label} min=${min} max=${max} .value=${String(value)} @change=${change} @blur=${dropRefused} />`;
}

export function searchField(label: string, value: string, set: (value: string) => void): TemplateResult {
  const input = ({ target }: Changed<HTMLInputElement>): void => set(target.value);
  return html`<input class="grow" type="search" aria-label=${label} placeholder=${label} .value=${value} @input=${input} />`;
}

export function matches(search: string, ...texts: string[]): boolean {
  const all = texts.join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

export function action(label: string, act: (event: Event) => unknown, isEnabled = true): TemplateResult {
  return html`<button type="button" class="action" ?disabled=${!isEnabled} @click=${act}>${label}</button>`;
}

/** It scrolls only the list, and not a page that embeds it. */
function revealSelectedTab(list: Element | undefined): void {
  requestAnimationFrame(() => {
    const tab = list?.querySelector("[aria-selected=true]")?.getBoundingClientRect();
    if (!list || !tab) return;
    const { left, right } = list.getBoundingClientRect();
    if (tab.left < left || tab.right > right - FADED_EDGE) list.scrollLeft += (tab.left + tab.right - left - right) / 2;
  });
}

/** The arrow keys move between tabs. */
export function tabs<Key>(
  label: string,
  choices: [Key, string][],
  chosen: Key,
  pick: (key: Key) => void,
): TemplateResult {
  const move = (event: KeyboardEvent): void => {
    const all = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
    const at = all.indexOf(event.target as HTMLButtonElement);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % all.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all.at(to)?.focus();
    all.at(to)?.click();
  };
  const reveal = guard([chosen, String(choices)], () => ref((list) => revealSelectedTab(list)));
  const tab = ([key, text]: [Key, string]): TemplateResult =>
    html`<button role="tab" aria-selected=${key === chosen} tabindex=${key === chosen ? 0 : -1} @click=${() => pick(key)}>${text}</button>`;
  return html`<div role="tablist" aria-label=${label} @keydown=${move} ${reveal}>${choices.map(tab)}</div>`;
}

/** A part that scrolls, which the keyboard must be able to reach. */
export const scroller = (label: string, content: unknown): TemplateResult =>
  html`<div class="scroll" role="group" aria-label=${label} tabindex="0">${content}</div>`;

/** The compiler quotes code between backticks. */
export const prose = (message: string): unknown[] =>
  message.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export const empty = (message: string): TemplateResult => html`<p class="empty">${prose(message)}</p>`;

/** Gives the words that say how it went. */
export async function copyText(what: string, text: string): Promise<string> {
  try {
    await navigator.clipboard.writeText(text);
    return `Copied ${what}.`;
  } catch {
    return "The browser does not let this page write to the clipboard.";
  }
}

export async function copy(from: Element, what: string, text: string): Promise<void> {
  emit(from, "lens-notice", { text: await copyText(what, text) });
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
