// Draws the program from the GLSL ES that the compiler writes, with controls for its uniforms and textures.
//
// Another pane can show the picture too, as docs/development.md describes.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import type { Datum, Job } from "../../pkg/shaderlens.js";
import { action, type Content, empty, numberField, picker, scroller } from "../components/controls.ts";
import { emit } from "../events.ts";
import type { PreviewCanvas } from "../preview/canvas.ts";
import "../preview/canvas.ts";
import { type ChannelControls, samplersOf, sourcesFor } from "../preview/channel-controls.ts";
import { channelKey, readChannel } from "../preview/channels.ts";
import { type FilledChannel, type Inputs, ownUniforms } from "../preview/inputs.ts";
import { MESHES } from "../preview/meshes.ts";
import type { Overlay, Pixel } from "../preview/overlay.ts";
import { loadPicture, type Picture, pattern } from "../preview/pictures.ts";
import { type Player, playerFor } from "../preview/player.ts";
import { compileScene, type Scene } from "../preview/scene.ts";
import { LONGEST_SIDE, parseSize, printSize, SIZES, type Size } from "../preview/size.ts";
import { Sliders } from "../preview/slider.ts";
import { controls, pane, sideBelowWhenNarrow } from "../styles.ts";
import { type Field, readField } from "../values/fields.ts";
import type { Uniform } from "../values/uniforms.ts";
import type { Workspace } from "../workspace/format.ts";
import { FormPane, form } from "./form-pane.ts";
import type { PaneContext } from "./list.ts";
import { taskView } from "./task-view.ts";

const OTHER_SIZE = "other";

@customElement("lens-preview")
export class PreviewPane extends FormPane {
  static override styles = [
    controls,
    pane,
    form,
    css`
      .form > input {
        grid-column: 2;
        height: 24px;
        margin: -3px 0 0;
      }
      input[type="number"] {
        width: 64px;
      }
    `,
    sideBelowWhenNarrow(35),
  ];

  @property({ attribute: false }) source!: Pick<PaneContext, "workspace" | "session">;
  /** It shows the picture alone, paused, and the pointer only picks pixels. */
  @property({ type: Boolean }) bare = false;
  @property({ attribute: false }) overlay: Overlay | undefined;
  @state() private wantsOtherSize = false;
  @query("lens-canvas") private canvas!: PreviewCanvas | null;
  @query("lens-channels") private channels!: ChannelControls | null;

  #sliders = new Sliders();
  #scene = new Task(this, {
    args: () => [this.source.session.shown, this.#workspace.mesh] as const,
    task: async ([shown, mesh]): Promise<Scene | undefined> => {
      const request = this.source.session.shownRequest;
      if (!shown || !request) return undefined;
      const stages = shown.stages.map(({ stage }) => stage);
      return compileScene(this, { request, env: shown.env, entryPoints: shown.entry_points, stages }, mesh);
    },
  });
  #pictures = new Task(this, {
    args: () => [this.#workspace.pictures] as const,
    task: async ([stored]) => {
      const pictures = new Map<string, Picture | undefined>();
      for (const [name, base64] of Object.entries(stored)) pictures.set(name, await loadPicture(base64));
      return pictures;
    },
  });

  /** The pixel that was picked last, here or in any other view of the preview. */
  get picked(): Pixel | undefined {
    return this.#player.picked;
  }

  set picked(pixel: Pixel | undefined) {
    this.#player.picked = pixel;
    this.canvas?.requestUpdate();
  }

  /**
   * The frame in sight, as a job for the fragment shader of the session's `shownRequest`. There is none while that is
   * being compiled for the preview, or a field cannot be read. `lens-frame` tells when to ask again.
   */
  job(): Job | undefined {
    const isDrawn = this.#scene.status === TaskStatus.COMPLETE && this.canvas?.inputs?.scene === this.#scene.value;
    return isDrawn ? this.#player.job() : undefined;
  }

  get hasBadField(): boolean {
    return this.fields.some((field) => !readField(this.texts, field).value);
  }

  get hasMesh(): boolean {
    return !!this.#scene.value?.mesh;
  }

  get #workspace(): Workspace {
    return this.source.workspace;
  }

  get #player(): Player {
    return playerFor(this.source.session.generation);
  }

  protected override get fields(): Field[] {
    return this.#scene.value ? ownUniforms(this.#scene.value).map(({ field }) => field) : [];
  }

  /** There are none if a field has an error. */
  #inputs(scene: Scene): Inputs | undefined {
    const values = new Map<string, Datum[]>();
    for (const { field } of ownUniforms(scene)) {
      const { value } = readField(this.texts, field);
      if (!value) return undefined;
      values.set(field.key, value);
    }
    const channels = new Map<string, FilledChannel>();
    for (const { buffer, layout } of scene.passes) {
      for (const { name, glsl_type } of layout.opaque) {
        const key = channelKey(buffer, name);
        const channel = readChannel(this.values, key, sourcesFor(glsl_type, this.#workspace));
        const isFile = Object.hasOwn(this.#workspace.pictures, channel.source);
        const picture = this.#pictures.value?.get(channel.source) ?? pattern(isFile ? "Black" : channel.source);
        channels.set(key, { ...channel, picture: channel.buffer ? undefined : picture });
      }
    }
    return { scene, values, channels };
  }

  #drop(event: DragEvent): void {
    const file = event.dataTransfer?.files[0];
    if (!file?.type.startsWith("image/")) return;
    event.preventDefault();
    event.stopPropagation();
    this.channels?.take(file, event.composedPath());
  }

  #uniform({ member, field }: Uniform): TemplateResult {
    if (!/^(float|double)$/.test(member.glsl_type)) return this.field(field);
    const [datum] = readField(this.texts, field).value ?? [];
    const slider = this.#sliders.slider(field, datum, field.key in this.values, (text) => this.type(field, text));
    return html`${this.field(field)}${slider}`;
  }

  #sizeControls(): TemplateResult {
    const { previewSize } = this.#workspace;
    const isOther = this.wantsOtherSize || !Object.hasOwn(SIZES, previewSize);
    const size = parseSize(previewSize);
    const pick = (choice: string): void => {
      this.wantsOtherSize = choice === OTHER_SIZE;
      emit(this, "lens-edit", { previewSize: this.wantsOtherSize ? printSize(size) : choice });
    };
    const side = (label: string, key: keyof Size): TemplateResult => {
      const set = (pixels: number): void =>
        emit(this, "lens-edit", { previewSize: printSize({ ...size, [key]: pixels }) });
      return numberField(label, size[key], { min: 1, max: LONGEST_SIDE }, set);
    };
    return html`${picker("Size", { ...SIZES, [OTHER_SIZE]: "Other…" }, isOther ? OTHER_SIZE : previewSize, pick)}
      ${isOther ? html`<span class="buttons">${side("Width", "width")} × ${side("Height", "height")}</span>` : nothing}`;
  }

  #meshPicker({ stages, mesh }: Scene): Content {
    if (!stages.includes("vert")) return nothing;
    const choices: Record<string, string> = stages.includes("frag") ? { "": "None" } : {};
    for (const [name, { label }] of Object.entries(MESHES)) choices[name] = label;
    return picker("Mesh", choices, mesh ?? "", (mesh) => emit(this, "lens-edit", { mesh }));
  }

  async #enterFullScreen(): Promise<void> {
    try {
      await this.canvas?.requestFullscreen();
    } catch {
      emit(this, "lens-notice", { text: "The browser does not let this page fill the screen." });
    }
  }

  #toolbar(scene: Scene): TemplateResult {
    const player = this.#player;
    return html`<div class="toolbar">
      <span class="buttons">
        ${action(player.isPaused ? "Play" : "Pause", () => player.setPaused(!player.isPaused))}
        ${action("Next frame", () => player.step())}
        ${action("Rewind", () => player.rewind())}
        ${action("Full screen", () => this.#enterFullScreen())}
      </span>
      ${this.#sizeControls()} ${this.#meshPicker(scene)}
    </div>`;
  }

  #picture(scene: Scene): TemplateResult {
    if (scene.passes.length === 0 && scene.errors.length === 0)
      return empty("The preview draws a fragment shader or a vertex shader, and this program has neither.");
    const inputs = guard([scene, this.values, this.declarations, this.#pictures.value], () => this.#inputs(scene));
    return html`<lens-canvas
        .player=${this.#player}
        .inputs=${inputs}
        .size=${this.#workspace.previewSize}
        .overlay=${this.overlay}
        .picksOnly=${this.bare}
        @change=${() => this.requestUpdate()}
      ></lens-canvas>
      <lens-diagnostics .diagnostics=${this.bare ? [] : scene.errors}></lens-diagnostics>`;
  }

  #side(scene: Scene | undefined): Content {
    const uniforms = scene ? ownUniforms(scene) : [];
    const samplers = samplersOf(this.#workspace, scene);
    const hasPictures = Object.keys(this.#workspace.pictures).length > 0;
    const fields = html`<div class="form">${uniforms.map((uniform) => this.#uniform(uniform))}</div>
      ${this.resetButton()}
      <lens-channels .workspace=${this.#workspace} .samplers=${samplers}></lens-channels>
      ${samplers.length > 0 ? html`<p class="muted">Drop a picture on a sampler to use it.</p>` : nothing}`;
    const isEmpty = uniforms.length + samplers.length === 0 && !hasPictures;
    return html`<div class="side" ?hidden=${isEmpty}>${scroller("Uniforms", fields)}</div>`;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.bare && this.hasUpdated) this.#player.setPaused(true);
  }

  override willUpdate(changed: PropertyValues): void {
    if (this.bare && changed.has("bare")) this.#player.setPaused(true);
    this.values = this.#workspace.values;
    this.declarations = this.#workspace.declarations;
  }

  override render(): unknown {
    const { shown, latest } = this.source.session;
    const scene = this.#scene.value;
    const picture = shown
      ? taskView(this.#scene, (scene) => this.#picture(scene))
      : empty(latest ? "This pane needs a program that compiles." : "");
    if (this.bare) return picture;
    return html`${scene?.passes.length ? this.#toolbar(scene) : nothing}
      <div class="beside" @drop=${this.#drop}>${this.#side(scene)}<div>${picture}</div></div>`;
  }
}
