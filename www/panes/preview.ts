// Draws the fragment shader from the GLSL ES that the compiler writes, with controls for its uniforms and textures.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { Datum, Diagnostic, EntryPoint, Env, Layout, Request } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, type Changed, empty, picker, scroller } from "../components/controls.ts";
import { emit } from "../events.ts";
import { automatic } from "../preview/automatic.ts";
import type { PreviewCanvas } from "../preview/canvas.ts";
import "../preview/canvas.ts";
import type { Scene } from "../preview/renderer.ts";
import { decodePicture, PATTERNS, pattern } from "../preview/textures.ts";
import { controls, pane } from "../styles.ts";
import { type Field, readField } from "../values/fields.ts";
import { type Uniform, uniformsOf } from "../values/uniforms.ts";
import { kindOf } from "../workspace/files.ts";
import { FormPane, form } from "./form-pane.ts";
import { taskView } from "./task-view.ts";

/** Pictures that the user has given, by file name. They last until the page is closed. */
const userPictures = new Map<string, ImageData>();

type Prepared = { scene: Scene } | { diagnostics: Diagnostic[] };

const CHANNEL_SIZES = "iChannelResolution";

/** Those that the user sets. */
const ownUniforms = ({ uniforms }: Scene): Uniform[] =>
  uniforms.filter(({ member }) => !automatic(member.name) && member.name !== CHANNEL_SIZES);

/** The part of a request that chooses its fragment shader. It has no sources if there is none. */
function fragmentOf({ sources = [], entry_point }: Request, entryPoints: EntryPoint[]): Partial<Request> {
  if (!sources.some((source) => "bytes" in source))
    return { sources: sources.filter(({ name }) => ["frag", "wgsl"].includes(kindOf(name))) };
  const fragments = entryPoints.filter(({ stage }) => stage === "frag");
  const entry = fragments.find(({ name }) => name === entry_point) ?? fragments[0];
  const modules = sources.filter(({ name }) => name === entry?.source);
  return { sources: modules.map((module) => ({ ...module, stage: "frag" })), entry_point: entry?.name };
}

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
      .side .toolbar {
        padding-bottom: 0;
      }
    `,
  ];

  /** The dialect of the whole program, which its fragment shader alone may not show. */
  @property({ attribute: false }) env: Env | null | undefined;
  @property({ attribute: false }) entryPoints: EntryPoint[] | undefined;
  @state() private isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  @query("lens-canvas") private canvas!: PreviewCanvas | null;
  @query("input[type=file]") private chooser!: HTMLInputElement;

  #sliderRanges = new Map<string, { min: number; max: number }>();
  #prepared = new Task(this, {
    args: () => [this.request, this.env, this.entryPoints] as const,
    task: async ([whole, env, entryPoints = []]): Promise<Prepared | undefined> => {
      const part = whole && fragmentOf(whole, entryPoints);
      if (!part?.sources?.length) return whole && { diagnostics: [] };
      const request: Request = {
        ...whole,
        ...(env && { env }),
        ...part,
        preset: "webgl2",
        xfb_varyings: [],
        emit: ["glsl"],
      };
      const { stages, layout, diagnostics } = await background.call(this, "compile", request);
      const fragment = stages.find(({ stage }) => stage === "frag")?.glsl;
      const sample = fragment && (await background.call(this, "sampleJob", request, "frag"));
      if (!sample || !layout) return { diagnostics };
      return { scene: { fragment, layout, uniforms: uniformsOf(layout, sample) } };
    },
  });

  protected override get fields(): Field[] {
    const prepared = this.#prepared.value;
    return prepared && "scene" in prepared ? ownUniforms(prepared.scene).map(({ field }) => field) : [];
  }

  #choosePicture(sampler: string, picture: string): void {
    emit(this, "lens-edit", { values: { ...this.values, [`preview ${sampler}`]: picture } });
  }

  #pictureName(sampler: string): string {
    const chosen = this.values[`preview ${sampler}`] ?? "";
    return userPictures.has(chosen) || Object.hasOwn(PATTERNS, chosen) ? chosen : "Checks";
  }

  async #take(sampler: string | undefined, file: File | undefined): Promise<void> {
    if (!sampler || !file) return;
    try {
      userPictures.set(file.name, await decodePicture(file));
      this.#choosePicture(sampler, file.name);
    } catch {
      emit(this, "lens-notice", { text: `${file.name} is no picture that this browser can read.` });
    }
  }

  /** A picture goes to the sampler that it is dropped on, or else to the first. */
  #drop(event: DragEvent, { opaque }: Layout): void {
    const file = event.dataTransfer?.files[0];
    if (!file?.type.startsWith("image/")) return;
    event.preventDefault();
    event.stopPropagation();
    const label = (event.target as Element).closest("label")?.querySelector("span")?.textContent;
    this.#take((opaque.find(({ name }) => name === label) ?? opaque[0])?.name, file);
  }

  #uniform({ member, field }: Uniform): TemplateResult {
    const { key } = field;
    const slide = ({ target }: Changed<HTMLInputElement>): void => this.type(field, target.value);
    const [datum] = readField(this.texts, field).value ?? [];
    const number = typeof datum === "number" ? datum : 0;
    // The slider's range grows with what is typed, and never shrinks under the pointer.
    const range = this.#sliderRanges.get(key) ?? { min: 0, max: 1 };
    if (number < range.min) range.min = 2 * number;
    if (number > range.max) range.max = 2 * number;
    this.#sliderRanges.set(key, range);
    const slider = html`<input
      type="range"
      aria-label="${field.name} slider"
      min=${range.min}
      max=${range.max}
      step="0.001"
      .value=${live(String(number))}
      @input=${slide}
    />`;
    return html`${this.field(field)}
      ${/^(float|double)$/.test(member.glsl_type) ? slider : nothing}`;
  }

  #sampler(name: string): TemplateResult {
    const choices = { ...asChoices([...Object.keys(PATTERNS), ...userPictures.keys()]), "": "A file…" };
    const pick = (choice: string): void => {
      this.chooser.onchange = () => this.#take(name, this.chooser.files?.[0]);
      if (choice) this.#choosePicture(name, choice);
      else this.chooser.click();
      this.requestUpdate();
    };
    return picker(name, choices, this.#pictureName(name), pick);
  }

  /** There are none if a field has an error. */
  #uniformValues(scene: Scene, pictures: Map<string, ImageData>): Map<Uniform, Datum[]> | undefined {
    const channels = [0, 1, 2, 3].map((channel) => pictures.get(`iChannel${channel}`));
    const sizes = channels.flatMap((picture) => [picture?.width ?? 0, picture?.height ?? 0, 1]);
    const values = new Map<Uniform, Datum[]>();
    for (const uniform of scene.uniforms) if (uniform.member.name === CHANNEL_SIZES) values.set(uniform, sizes);
    for (const uniform of ownUniforms(scene)) {
      const { value } = readField(this.texts, uniform.field);
      if (!value) return undefined;
      values.set(uniform, value);
    }
    return values;
  }

  #drawing(scene: Scene): TemplateResult {
    const { opaque } = scene.layout;
    const pictures = new Map(
      opaque.map(({ name }) => [name, userPictures.get(this.#pictureName(name)) ?? pattern(this.#pictureName(name))]),
    );
    const fields = html`<div class="form">
        ${ownUniforms(scene).map((uniform) => this.#uniform(uniform))}
        ${opaque.map(({ name }) => this.#sampler(name))}
      </div>
      ${this.resetButton()}
      <p class="muted">Drawn from the optimised IR, lowered to GLSL ES 3.00.${opaque.length > 0 ? " Drop a picture here to use it." : ""}</p>`;
    return html`<div class="beside" @drop=${(event: DragEvent) => this.#drop(event, scene.layout)}>
      <div class="side">
        <div class="toolbar">
          <span class="buttons">
            ${action(this.isPaused ? "Play" : "Pause", () => (this.isPaused = !this.isPaused))} ${action("Rewind", () => this.canvas?.rewind())}
          </span>
        </div>
        ${scroller("Uniforms", fields)}
      </div>
      <div><lens-canvas .scene=${scene} .values=${this.#uniformValues(scene, pictures)} .pictures=${pictures} .paused=${this.isPaused}></lens-canvas></div>
      <input type="file" accept="image/*" hidden />
    </div>`;
  }

  override render(): unknown {
    return taskView(this.#prepared, (prepared) => {
      if ("scene" in prepared) return this.#drawing(prepared.scene);
      if (prepared.diagnostics.length === 0)
        return empty("The preview draws a fragment shader, and this program has none.");
      return html`${empty("WebGL 2 cannot draw this shader.")}<lens-diagnostics .diagnostics=${prepared.diagnostics}></lens-diagnostics>`;
    });
  }
}
