// The controls that say what each sampler reads.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { asChoices, type Changed, type Content, select } from "../components/controls.ts";
import { emit, replace } from "../events.ts";
import { controls } from "../styles.ts";
import { count } from "../words.ts";
import type { Workspace } from "../workspace/format.ts";
import { bufferOf, isPass, passesOf } from "../workspace/shadertoy.ts";
import { channelKey, FILTERS, readChannel, WRAPS } from "./channels.ts";
import { patternsFor, storePicture } from "./pictures.ts";
import type { Scene } from "./scene.ts";
import { CHANNEL_TYPES, COMMON, channelsIn, channelType, withChannelType } from "./shadertoy-edits.ts";

export interface Sampler {
  name: string;
  glslType: string;
  /** The letter of the pass that has it. The image has none. */
  buffer: string | undefined;
  key: string;
  /** For a channel of a Shadertoy, the index of the file that can declare it with another type. */
  fileIndex?: number;
}

/** A Shadertoy's channels are found in its text and in Common, since one of the wrong type keeps it from compiling. */
export function samplersOf({ files }: Workspace, scene: Scene | undefined): Sampler[] {
  const samplers = new Map<string, Sampler>();
  for (const { buffer, layout } of scene?.passes.toReversed() ?? []) {
    for (const { name, glsl_type } of layout.opaque) {
      const key = channelKey(buffer, name);
      samplers.set(key, { name, glslType: glsl_type, buffer, key });
    }
  }
  const common = files.find(({ name }) => name === COMMON)?.text ?? "";
  for (const [fileIndex, file] of files.entries()) {
    const buffer = bufferOf(file);
    for (const name of isPass(file) ? channelsIn(`${common}\n${file.text}`) : []) {
      const key = channelKey(buffer, name);
      samplers.set(key, { name, glslType: channelType(file.text, name), buffer, key, fileIndex });
    }
  }
  return [...samplers.values()].sort(
    (a, b) => (a.buffer ?? "").localeCompare(b.buffer ?? "") || a.name.localeCompare(b.name),
  );
}

/** What a sampler of this type can read, the usual one first. */
export function sourcesFor(glslType: string, { files, pictures }: Workspace): string[] {
  const letters = glslType === "sampler2D" ? passesOf(files).flatMap((file) => bufferOf(file) ?? []) : [];
  return [...patternsFor(glslType), ...letters.map((letter) => `Buffer ${letter}`), ...Object.keys(pictures)];
}

@customElement("lens-channels")
export class ChannelControls extends LitElement {
  static override styles = [
    controls,
    css`
      .sampler {
        display: grid;
        grid-template-columns: minmax(0, 8fr) minmax(0, 9fr) minmax(0, 8fr);
        gap: 3px 4px;
        margin-top: 8px;
      }
      code {
        overflow: hidden;
        line-height: 24px;
        color: var(--muted);
        text-overflow: ellipsis;
      }
      code + select {
        grid-column: span 2;
      }
      .subhead {
        margin-top: 10px;
      }
    `,
  ];

  @property({ attribute: false }) workspace!: Workspace;
  @property({ attribute: false }) samplers: Sampler[] = [];
  @query("input") private chooser!: HTMLInputElement;

  /** The key of the sampler that the file chooser was opened for. */
  #choosingFor = "";

  /** Gives a picture to the sampler that it was dropped on, or else to the first that reads no buffer. */
  async take(file: File, droppedOn: EventTarget[]): Promise<void> {
    const row = droppedOn.find((target) => target instanceof HTMLElement && target.dataset.key) as HTMLElement;
    const free = this.samplers.find(({ key }) => !this.workspace.values[key]?.startsWith("Buffer "));
    const key = row?.dataset.key ?? (free ?? this.samplers[0])?.key;
    if (key) await this.#store(key, file);
    else emit(this, "lens-notice", { text: "The shader has no sampler to read a picture." });
  }

  async #store(key: string, file: File | undefined): Promise<void> {
    if (!file) return;
    try {
      const stored = await storePicture(file);
      const { pictures, values } = this.workspace;
      // Without an extension, the name could be a pattern's or a buffer's.
      const name = file.name.includes(".") ? file.name : `${file.name}.picture`;
      emit(this, "lens-edit", { pictures: { ...pictures, [name]: stored }, values: { ...values, [key]: name } });
    } catch {
      emit(this, "lens-notice", { text: `${file.name} is no picture that this browser can read.` });
    }
  }

  #set(key: string, value: string): void {
    emit(this, "lens-edit", { values: { ...this.workspace.values, [key]: value } });
  }

  #typePicker({ name, glslType, fileIndex }: Sampler, label: string): TemplateResult {
    const { files } = this.workspace;
    const file = files[fileIndex ?? -1];
    if (fileIndex === undefined || !file) return html`<span></span>`;
    const choices = glslType in CHANNEL_TYPES ? CHANNEL_TYPES : { ...CHANNEL_TYPES, [glslType]: glslType };
    const declare = (type: string): void =>
      emit(this, "lens-edit", {
        files: files.with(fileIndex, { ...file, text: withChannelType(file.text, name, type) }),
      });
    return select(`Type of ${label}`, choices, glslType, declare);
  }

  #sampler(sampler: Sampler, before: Sampler | undefined): TemplateResult {
    const { name, glslType, buffer, key } = sampler;
    const label = buffer ? `${name} of Buffer ${buffer}` : name;
    const sources = sourcesFor(glslType, this.workspace);
    const { source, filter, wrap } = readChannel(this.workspace.values, key, sources);
    const pick = (choice: string): void => {
      this.#choosingFor = key;
      if (choice) this.#set(key, choice);
      else this.chooser.click();
      // This puts the picker back, in case no file is chosen.
      this.requestUpdate();
    };
    return html`${buffer === before?.buffer ? nothing : html`<div class="subhead">Buffer ${buffer}</div>`}
      <div class="sampler" data-key=${key}>
        <code title=${name}>${name}</code>
        ${select(label, { ...asChoices(sources), "": "A file…" }, source, pick)}
        ${this.#typePicker(sampler, label)}
        ${select(`Filter of ${label}`, FILTERS, filter, (filter) => this.#set(`${key} filter`, filter))}
        ${select(`Wrapping of ${label}`, WRAPS, wrap, (wrap) => this.#set(`${key} wrap`, wrap))}
      </div>`;
  }

  #removeUnused(): Content {
    const { pictures, values } = this.workspace;
    const used = Object.entries(pictures).filter(([name]) => this.samplers.some(({ key }) => values[key] === name));
    const unused = Object.keys(pictures).length - used.length;
    if (unused === 0) return nothing;
    const what = count(unused, "unused picture");
    const remove = (): void => replace(this, { pictures: Object.fromEntries(used) }, `Removed ${what}.`);
    return html`<button class="link" @click=${remove}>Remove ${what}</button>`;
  }

  override render(): TemplateResult {
    const chosen = async ({ target }: Changed<HTMLInputElement>): Promise<void> => {
      await this.#store(this.#choosingFor, target.files?.[0]);
      target.value = "";
    };
    return html`${this.samplers.map((sampler, at) => this.#sampler(sampler, this.samplers[at - 1]))}
      ${this.#removeUnused()}
      <input type="file" accept="image/*" hidden @change=${chosen} />`;
  }
}
