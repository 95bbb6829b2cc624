// The preview's canvas, with its clock and its pointer.

import { css, html, LitElement, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import type { Datum } from "../../pkg/shaderlens.js";
import { empty } from "../components/controls.ts";
import { messageOf } from "../errors.ts";
import { controls } from "../styles.ts";
import type { Uniform } from "../values/uniforms.ts";
import { automatic, type Frame } from "./automatic.ts";
import { Renderer, type Scene } from "./renderer.ts";

const WIDTH = 480;
const HEIGHT = 270;

@customElement("lens-canvas")
export class PreviewCanvas extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        position: relative;
        flex: 1;
        min-height: 0;
        background: var(--bar);
      }
      canvas {
        position: absolute;
        width: 100%;
        height: 100%;
        object-fit: contain;
        touch-action: none;
      }
    `,
  ];

  @property({ attribute: false }) scene!: Scene;
  /** Of the uniforms that are not automatic. Without them nothing is drawn. */
  @property({ attribute: false }) values: Map<Uniform, Datum[]> | undefined;
  /** By sampler. */
  @property({ attribute: false }) pictures = new Map<string, ImageData>();
  @property({ type: Boolean }) paused = false;
  @state() private errorMessage = "";
  @query("canvas") private canvas!: HTMLCanvasElement;

  #renderer: Renderer | undefined;
  #loaded = "";
  #frame: Frame = { width: WIDTH, height: HEIGHT, seconds: 0, delta: 0, number: 0, pointer: [0, 0, 0, 0] };
  #next = 0;

  rewind(): void {
    Object.assign(this.#frame, { seconds: 0, delta: 0, number: 0 });
    this.#draw();
  }

  #draw(): void {
    cancelAnimationFrame(this.#next);
    const { values } = this;
    if (this.errorMessage || !values || !this.isConnected) return;
    let isAnimated = false;
    this.#renderer?.draw(this.scene, (uniform) => {
      const own = automatic(uniform.member.name);
      isAnimated ||= !!own?.isAnimated;
      return own?.value(this.#frame) ?? values.get(uniform) ?? [];
    });
    if (!isAnimated || this.paused) return;
    const last = performance.now();
    this.#next = requestAnimationFrame(() => {
      const delta = Math.min((performance.now() - last) / 1000, 0.25);
      Object.assign(this.#frame, { seconds: this.#frame.seconds + delta, delta, number: this.#frame.number + 1 });
      this.#draw();
    });
  }

  #point({ type, buttons, offsetX, offsetY }: PointerEvent): void {
    if (type === "pointermove" && buttons === 0) return;
    const { clientWidth, clientHeight } = this.canvas;
    const scale = Math.max(WIDTH / clientWidth, HEIGHT / clientHeight);
    const x = WIDTH / 2 + (offsetX - clientWidth / 2) * scale;
    const y = HEIGHT / 2 - (offsetY - clientHeight / 2) * scale;
    const [, , startX, startY] = this.#frame.pointer;
    this.#frame.pointer =
      type === "pointerdown" ? [x, y, x, y] : [x, y, Math.abs(startX) * (buttons ? 1 : -1), -Math.abs(startY)];
    this.#draw();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#renderer?.release();
  }

  override render(): TemplateResult {
    const obstacle = this.errorMessage || (this.values ? "" : "a field cannot be read");
    return html`${obstacle && empty(`It cannot be drawn: ${obstacle}.`)}
      <canvas
        role="img"
        aria-label="The shader's picture"
        width=${WIDTH}
        height=${HEIGHT}
        ?hidden=${!!obstacle}
        @pointerdown=${this.#point}
        @pointermove=${this.#point}
        @pointerup=${this.#point}
        @webglcontextlost=${() => (this.errorMessage = "the browser has taken WebGL away. Choose another pane and come back")}
      ></canvas>`;
  }

  override updated(changed: PropertyValues): void {
    const { fragment } = this.scene;
    try {
      const isNew = fragment !== this.#loaded;
      if (isNew) {
        this.#loaded = fragment;
        this.errorMessage = "";
        this.#renderer ??= new Renderer(this.canvas);
        this.#renderer.load(fragment);
      }
      if (!this.errorMessage && (isNew || changed.has("pictures")))
        this.#renderer?.setTextures(this.scene, (name) => this.pictures.get(name) ?? new ImageData(1, 1));
      this.#draw();
    } catch (error) {
      this.errorMessage = messageOf(error);
    }
  }
}
