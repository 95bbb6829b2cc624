// `<shader-lens>`. Until it scrolls into view it shows its own content, and nothing else is downloaded.

import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import type { Compiled } from "../../pkg/shaderlens.js";
import type { SourceFile } from "../workspace/format.ts";
import { followScheme } from "./scheme.ts";
import type { EmbedView, Settings } from "./view.ts";

/** Without the indentation that all its lines share, and the empty lines around it. */
function dedented(text: string): string {
  const indent = (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce(
    (least, { length }) => Math.min(least, length),
    text.length,
  );
  return `${text
    .replace(new RegExp(`^[ \\t]{0,${indent}}`, "gm"), "")
    .replace(/^\n+/, "")
    .trimEnd()}\n`;
}

export class ShaderLens extends LitElement implements Settings {
  static override styles = css`
    :host {
      display: block;
      margin: 1em 0;
    }
    :host([hidden]) {
      display: none;
    }
  `;

  @property() src = "";
  @property() stage = "";
  @property() preset = "radv";
  @property() options = "";
  @property() wave = "32";
  @property() env = "auto";
  @property() varyings = "";
  @property({ type: Boolean }) separate = false;
  @property() skip = "";
  @property() defines = "";
  @property() spec = "";
  @property({ attribute: "entry-point" }) entryPoint = "";
  @property() panes = "";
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
  @state() private fault = "";
  @state() private hostScheme = "light";
  @query("lens-embed") private view!: EmbedView | null;

  /** What a script has set as `source`. */
  #given: string | undefined;
  #wasSeen = false;
  #loads = 0;
  #stopFollowing: (() => void) | undefined;
  #sight = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    this.#sight.disconnect();
    this.#wasSeen = true;
    this.#load();
  });

  /** The text of the first file, with the reader's edits. */
  get source(): string {
    return this.view?.textOf(this.files) ?? this.files?.[0]?.text ?? this.#inline()[0]?.text ?? "";
  }

  set source(text: string) {
    this.#given = text;
    if (this.files) this.files = this.files.map((file, at) => (at === 0 ? { ...file, text } : file));
  }

  /** A file without a name is named by the view. */
  #inline(): SourceFile[] {
    const blocks = [...this.querySelectorAll("pre")];
    const files = (blocks.length > 0 ? blocks : [this]).map((block) => ({
      name: block.dataset.name ?? "",
      text: dedented((block.querySelector("code") ?? block).textContent ?? ""),
    }));
    return files.map((file, at) => (at === 0 ? { ...file, text: this.#given ?? file.text } : file));
  }

  async #fetched(): Promise<SourceFile[]> {
    const url = new URL(this.src, document.baseURI);
    const [{ readFile }, response] = await Promise.all([import("../workspace/files.ts"), fetch(url)]);
    if (!response.ok) throw new Error(`${this.src} gave status ${response.status}`);
    return [await readFile(new File([await response.blob()], url.pathname.replace(/.*\//, "")))];
  }

  async #load(): Promise<void> {
    const load = ++this.#loads;
    try {
      const [fetched] = await Promise.all([this.src ? this.#fetched() : undefined, import("./view.ts")]);
      if (load === this.#loads) [this.files, this.fault] = [fetched ?? this.#inline(), ""];
    } catch (error) {
      if (load === this.#loads)
        [this.files, this.fault] = [undefined, `Shaderlens could not load this shader: ${(error as Error).message}`];
    }
  }

  #announce(result: Compiled): void {
    this.result = result;
    this.dispatchEvent(new CustomEvent("result", { detail: result, bubbles: true }));
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (!this.#wasSeen) this.#sight.observe(this);
    this.#stopFollowing = followScheme(this, (scheme) => (this.hostScheme = scheme));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sight.disconnect();
    this.#stopFollowing?.();
  }

  override willUpdate(changed: PropertyValues): void {
    if (changed.has("src") && this.#wasSeen) this.#load();
  }

  override render(): TemplateResult {
    if (!this.files) return html`<slot></slot>${this.fault ? html`<p role="alert">${this.fault}</p>` : nothing}`;
    const { stage, preset, options, wave, env, varyings, separate, skip, defines, spec, entryPoint } = this;
    const { panes, toggles, pass, readonly, height, playground } = this;
    const settings = {
      stage,
      preset,
      options,
      wave,
      env,
      varyings,
      separate,
      skip,
      defines,
      spec,
      entryPoint,
      panes,
      toggles,
      pass,
      readonly,
      height,
      playground,
    };
    return html`<lens-embed
      theme=${["light", "dark"].includes(this.theme) ? this.theme : this.hostScheme}
      .files=${this.files}
      .settings=${settings}
      .onResult=${(result: Compiled) => this.#announce(result)}
    ></lens-embed>`;
  }
}
