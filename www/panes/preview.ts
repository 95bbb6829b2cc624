// Draws the fragment shader from the GLSL ES that the compiler writes, with controls for its uniforms and textures.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, query, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { Block, Datum, Diagnostic, Job, Layout, Member, Request } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, type Changed, empty, picker, scroller, textField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { automatic } from "../preview/automatic.ts";
import type { PreviewCanvas, Scene } from "../preview/canvas.ts";
import "../preview/canvas.ts";
import { decodePicture, PATTERNS, pattern } from "../preview/textures.ts";
import { controls, pane } from "../styles.ts";
import { kindOf } from "../workspace/files.ts";
import { parseData, showData } from "../workspace/job.ts";
import { form, JobPane } from "./job-pane.ts";
import { outcome } from "./outcome.ts";

/** Pictures that the user has given, by file name. They last until the page is closed. */
const given = new Map<string, ImageData>();

type Prepared = { scene: Scene; sample: Job } | { refusals: Diagnostic[] };

@customElement("lens-preview")
export class PreviewPane extends JobPane {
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

  @state() private isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  @query("lens-canvas") private canvas!: PreviewCanvas | null;
  @query("input[type=file]") private chooser!: HTMLInputElement;

  #reaches = new Map<string, [number, number]>();
  #prepared = new Task(this, {
    args: () => [this.request] as const,
    task: async ([whole]): Promise<Prepared | undefined> => {
      const sources = whole?.sources?.filter(({ name }) => ["frag", "wgsl"].includes(kindOf(name)));
      if (!sources?.length) return whole && { refusals: [] };
      const request: Request = { ...whole, sources, preset: "webgl2", xfb_varyings: [], emit: ["glsl"] };
      const { stages, layout, diagnostics } = await background.call(this, "compile", request);
      const fragment = stages.find(({ stage }) => stage === "frag")?.glsl;
      const sample = fragment && (await background.call(this, "sampleJob", request, "frag"));
      return sample && layout ? { scene: { fragment, layout }, sample } : { refusals: diagnostics };
    },
  });

  /** A member's key in the workspace, which the Run pane shares, and its text. */
  #entry({ uniforms = {} }: Job, block: Block, { name }: Member): [string, string] {
    const known = [`${block.name}.${name}`, name].find((each) => Object.hasOwn(uniforms, each)) ?? name;
    const key = `frag uniforms ${known}`;
    return [key, this.values[key] ?? showData(uniforms[known] ?? [])];
  }

  #pictureName(sampler: string): string {
    const chosen = this.values[`preview ${sampler}`] ?? "";
    return given.has(chosen) || Object.hasOwn(PATTERNS, chosen) ? chosen : "Checks";
  }

  async #take(sampler: string | undefined, file: File | undefined): Promise<void> {
    if (!sampler || !file) return;
    try {
      given.set(file.name, await decodePicture(file));
      this.setValue(`preview ${sampler}`, file.name);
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

  #uniform(member: Member, [key, text]: [string, string]): TemplateResult {
    const slide = ({ target }: Changed<HTMLInputElement>): void => this.setValue(key, target.value);
    const number = Number(text) || 0;
    // The slider's reach grows with what is typed, and never shrinks under the pointer.
    const [least, most] = this.#reaches.get(key) ?? [0, 1];
    const reach: [number, number] = [number < least ? 2 * number : least, number > most ? 2 * number : most];
    this.#reaches.set(key, reach);
    const slider = html`<input
      type="range"
      aria-label="${member.name} slider"
      min=${reach[0]}
      max=${reach[1]}
      step="0.001"
      .value=${live(String(number))}
      @input=${slide}
    />`;
    return html`${textField(member.name, text, (text) => this.setValue(key, text))}
      ${/^(float|double)$/.test(member.glsl_type) ? slider : nothing}`;
  }

  #sampler(name: string): TemplateResult {
    const choices = { ...asChoices([...Object.keys(PATTERNS), ...given.keys()]), "": "A file…" };
    const pick = (choice: string): void => {
      this.chooser.onchange = () => this.#take(name, this.chooser.files?.[0]);
      if (choice) this.setValue(`preview ${name}`, choice);
      else this.chooser.click();
      this.requestUpdate();
    };
    return picker(name, choices, this.#pictureName(name), pick);
  }

  #drawing(scene: Scene, sample: Job): TemplateResult {
    const { blocks, opaque } = scene.layout;
    const pictures = new Map(
      opaque.map(({ name }) => [name, given.get(this.#pictureName(name)) ?? pattern(this.#pictureName(name))]),
    );
    const valuesOf = (block: Block, member: Member): Datum[] => {
      if (member.name !== "iChannelResolution") return parseData(this.#entry(sample, block, member)[1]);
      return [0, 1, 2, 3]
        .map((channel) => pictures.get(`iChannel${channel}`))
        .flatMap((each) => [each?.width ?? 0, each?.height ?? 0, 1]);
    };
    const own = (block: Block): Member[] =>
      block.members.filter(({ name }) => !automatic(name) && name !== "iChannelResolution");
    const fields = html`<div class="form">
        ${blocks.map((block) => own(block).map((member) => this.#uniform(member, this.#entry(sample, block, member))))}
        ${opaque.map(({ name }) => this.#sampler(name))}
      </div>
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
      <div><lens-canvas .scene=${scene} .valuesOf=${valuesOf} .pictures=${pictures} .paused=${this.isPaused}></lens-canvas></div>
      <input type="file" accept="image/*" hidden />
    </div>`;
  }

  override render(): unknown {
    return outcome(this.#prepared, (prepared) => {
      if ("scene" in prepared) return this.#drawing(prepared.scene, prepared.sample);
      if (prepared.refusals.length === 0)
        return empty("The preview draws a fragment shader, and this program has none.");
      return html`${empty("WebGL 2 cannot draw this shader.")}<lens-diagnostics .diagnostics=${prepared.refusals}></lens-diagnostics>`;
    });
  }
}
