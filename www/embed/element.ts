// `<shader-lens>`. Until it scrolls into view it shows its own content, and nothing else is downloaded.

import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import type { Compiled } from "../../pkg/shaderlens.js";
import { messageOf } from "../errors.ts";
import { isBase64 } from "../workspace/base64.ts";
import type { SourceFile } from "../workspace/format.ts";
import { SWITCH } from "../workspace/setting-types.ts";
import { mapSettings, type Settings } from "../workspace/settings.ts";
import { followScheme } from "./scheme.ts";
import type { Display, EmbedView } from "./view.ts";

/** Without the indentation that all its lines share, and the empty lines around it. */
function dedented(text: string): string {
  let indent = text.length;
  for (const spaces of text.match(/^[ \t]*(?=\S)/gm) ?? []) indent = Math.min(indent, spaces.length);
  const flush = text.replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "");
  return `${flush.replace(/^\n+/, "").trimEnd()}\n`;
}

/** A file without a name is named by the view. A module's block holds only what to show until the element loads. */
function fileOf(block: HTMLElement): SourceFile {
  const { name = "", base64 } = block.dataset;
  if (base64 !== undefined) return { name: name || "shader.spv", text: "", base64 };
  return { name, text: dedented((block.querySelector("code") ?? block).textContent ?? "") };
}

/** Text that takes a module's place does not take its name. */
function withFirstText(files: SourceFile[], text: string): SourceFile[] {
  const [first, ...others] = files;
  const name = first && first.base64 === undefined ? first.name : "";
  return [{ name, text }, ...others];
}

export class ShaderLens extends LitElement implements Display {
  static override styles = css`
    :host {
      display: block;
      margin: 1em 0;
    }
    :host([hidden]) {
      display: none;
    }
  `;

  /** Each setting of a compile is an attribute and a property. */
  static override properties = mapSettings(({ attribute, type }) => ({
    attribute,
    type: type === SWITCH ? Boolean : String,
  }));

  @property() src = "";
  @property() stage = "";
  @property() panes = "";
  @property() beside = "";
  @property() toggles = "";
  @property() pass = "";
  @property({ type: Boolean }) readonly = false;
  @property() theme = "";
  @property() height = "";
  @property() playground = "";

  /** The last compile's result, as `compile` gives it. */
  result: Compiled | undefined;

  /** There are none until the element has been in view. */
  @state() private files: SourceFile[] | undefined;
  @state() private errorMessage = "";
  @state() private hostScheme = "light";
  @query("lens-embed") private view!: EmbedView | null;

  /** What a script has set as `source`. */
  #scriptSource: string | undefined;
  #wasSeen = false;
  #loads = 0;
  #stopFollowing: (() => void) | undefined;
  #visibility = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    this.#visibility.disconnect();
    this.#wasSeen = true;
    this.#load();
  });

  constructor() {
    super();
    const unset = mapSettings(({ type }) => (type === SWITCH ? false : ""));
    Object.assign(this, unset);
  }

  /** The text of the first file, with the reader's edits. */
  get source(): string {
    return this.view?.textOf(this.files) ?? this.files?.[0]?.text ?? this.#inline()[0]?.text ?? "";
  }

  set source(text: string) {
    this.#scriptSource = text;
    if (this.files) this.files = withFirstText(this.files, text);
  }

  #inline(): SourceFile[] {
    const blocks: HTMLElement[] = [...this.querySelectorAll("pre")];
    const files = (blocks.length > 0 ? blocks : [this]).map(fileOf);
    return this.#scriptSource === undefined ? files : withFirstText(files, this.#scriptSource);
  }

  async #fetched(): Promise<SourceFile[]> {
    const url = new URL(this.src, document.baseURI);
    const [{ readFile }, response] = await Promise.all([import("../workspace/read-file.ts"), fetch(url)]);
    if (!response.ok) throw new Error(`${this.src} gave status ${response.status}`);
    return [await readFile(new File([await response.blob()], url.pathname.replace(/.*\//, "")))];
  }

  async #load(): Promise<void> {
    const load = ++this.#loads;
    try {
      const [fetched] = await Promise.all([this.src ? this.#fetched() : undefined, import("./view.ts")]);
      if (load !== this.#loads) return;
      const files = fetched ?? this.#inline();
      if (!files.every(({ base64 = "" }) => isBase64(base64))) throw new Error("its data-base64 is not base64");
      this.files = files;
      this.errorMessage = "";
    } catch (error) {
      if (load !== this.#loads) return;
      this.files = undefined;
      this.errorMessage = `Shaderlens could not load this shader: ${messageOf(error)}`;
    }
  }

  /** A property is null once its attribute has been removed, and a script may have set it to a number. */
  #settings(): Settings {
    return mapSettings(({ key, type }) => type.parse(String(Reflect.get(this, key) || ""))) as Settings;
  }

  #announce(result: Compiled): void {
    this.result = result;
    this.dispatchEvent(new CustomEvent("result", { detail: result, bubbles: true }));
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (!this.#wasSeen) this.#visibility.observe(this);
    this.#stopFollowing = followScheme(this, (scheme) => (this.hostScheme = scheme));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#visibility.disconnect();
    this.#stopFollowing?.();
  }

  override willUpdate(changed: PropertyValues): void {
    if (changed.has("src") && this.#wasSeen) this.#load();
  }

  override render(): TemplateResult {
    if (!this.files)
      return html`<slot></slot>${this.errorMessage ? html`<p role="alert">${this.errorMessage}</p>` : nothing}`;
    const { stage, panes, beside, toggles, pass, readonly, height, playground } = this;
    const display: Display = { stage, panes, beside, toggles, pass, readonly, height, playground };
    return html`<lens-embed
      theme=${["light", "dark"].includes(this.theme) ? this.theme : this.hostScheme}
      .files=${this.files}
      .settings=${this.#settings()}
      .display=${display}
      .onResult=${(result: Compiled) => this.#announce(result)}
    ></lens-embed>`;
  }
}
