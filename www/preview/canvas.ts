// Shows the player's canvas, with what is laid over it, and takes the pointer and the keys.

import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { empty } from "../components/controls.ts";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import type { Inputs } from "./inputs.ts";
import { type Overlay, type Pixel, paintOverlay } from "./overlay.ts";
import type { Player } from "./player.ts";
import { FIT, parseSize, type Size, sizeOf } from "./size.ts";

/** Across and up the screen. */
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const LONG_STEP = 10;
/** A pointer that has moved further than this, in CSS pixels, has dragged and not clicked. */
const CLICK_REACH = 4;

const within = (value: number, length: number): number => Math.min(Math.max(Math.floor(value), 0), length - 1);

@customElement("lens-canvas")
export class PreviewCanvas extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex: 1;
        flex-direction: column;
        min-width: 0;
        min-height: 0;
        background: var(--bar);
      }
      :host(:fullscreen) {
        background: black;
      }
      :host(:fullscreen) .readout {
        display: none;
      }
      .room {
        display: grid;
        flex: 1;
        place-items: center;
        min-height: 0;
        container-type: size;
      }
      .frame {
        position: relative;
        width: min(100cqw, 100cqh * var(--aspect));
        aspect-ratio: var(--aspect);
        overflow: hidden;
        cursor: crosshair;
        touch-action: none;
      }
      .frame:focus-visible {
        outline-offset: 0;
      }
      canvas {
        position: absolute;
        width: 100%;
        height: 100%;
      }
      .coarse canvas {
        image-rendering: pixelated;
      }
      .upward {
        scale: 1 -1;
      }
      .cursor {
        position: absolute;
        width: 11px;
        height: 11px;
        border: 1px solid white;
        border-radius: 50%;
        box-shadow: 0 0 0 1px black;
        translate: -50% -50%;
      }
      .readout {
        flex: none;
        padding: 0 12px;
        overflow: hidden;
        font-size: 12px;
        font-variant-numeric: tabular-nums;
        line-height: 22px;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
    `,
  ];

  @property({ attribute: false }) player!: Player;
  /** There are none while a field cannot be read. */
  @property({ attribute: false }) inputs: Inputs | undefined;
  /** As the workspace has it. */
  @property() size = "";
  @property({ attribute: false }) overlay: Overlay | undefined;
  /** The pointer only picks pixels, and does not reach the shader. */
  @property({ type: Boolean }) picksOnly = false;
  /** Where the arrow keys have got to, until Enter picks it. */
  @state() private cursor: Pixel | undefined;
  @state() private room: Size | undefined;
  @query(".room") private roomElement!: HTMLElement;
  @query(".frame") private frameElement!: HTMLElement;
  @query(".overlay") private overlayCanvas!: HTMLCanvasElement | null;

  #press: PointerEvent | undefined;
  #resizes = new ResizeObserver(() => {
    const { clientWidth, clientHeight } = this.roomElement;
    if (clientWidth > 0) this.room = sizeOf(clientWidth * devicePixelRatio, clientHeight * devicePixelRatio);
  });
  #onPlayerChange = (): void => {
    this.requestUpdate();
    this.dispatchEvent(new Event("change"));
    if (this.player.isStill || !this.inputs) emit(this, "lens-frame", null);
  };

  get #frameSize(): Size {
    const fits = this.size === FIT || (this.size === "" && this.matches(":fullscreen"));
    // Until the room has been measured, the frame stays as another pane has left it.
    const fitting = this.room ?? (this.player.frame.width > 0 ? this.player.frame : undefined);
    return (fits && fitting) || parseSize(this.size);
  }

  #show(): void {
    const { width, height } = this.#frameSize;
    this.player.watch(this.#onPlayerChange);
    this.player.show(this.inputs, width, height);
  }

  /** In pixels of the frame, from its lower left corner. */
  #placeOf({ clientX, clientY }: PointerEvent): Pixel {
    const box = this.frameElement.getBoundingClientRect();
    const { width, height } = this.player.frame;
    return {
      x: within(((clientX - box.left) * width) / box.width, width),
      y: within(((box.bottom - clientY) * height) / box.height, height),
    };
  }

  /** Turns a row of the shader's into one from the bottom, or back. */
  #flipped({ x, y }: Pixel): Pixel {
    return { x, y: this.player.isTopDown ? this.player.frame.height - 1 - y : y };
  }

  #pick(pixel: Pixel): void {
    this.player.picked = pixel;
    this.cursor = undefined;
    this.requestUpdate();
    emit(this, "lens-pixel", pixel);
  }

  #tellShader(action: "press" | "drag" | "release", event: PointerEvent): void {
    const { x, y } = this.#placeOf(event);
    // A press at zero could not be told from a release, which negates it.
    if (!this.picksOnly) this.player.point(action, x + 0.5, y + 0.5);
  }

  #down(event: PointerEvent): void {
    if (event.button !== 0) return;
    // The release then comes here, wherever it happens.
    this.frameElement.setPointerCapture(event.pointerId);
    this.#press = event;
    this.#tellShader("press", event);
  }

  #move(event: PointerEvent): void {
    if (this.#press) this.#tellShader("drag", event);
  }

  #up(event: PointerEvent): void {
    const press = this.#press;
    if (!press) return;
    this.#press = undefined;
    this.#tellShader("release", event);
    const moved = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (event.type === "pointerup" && moved <= CLICK_REACH) this.#pick(this.#flipped(this.#placeOf(event)));
  }

  #key(event: KeyboardEvent): void {
    const { width, height } = this.player.frame;
    const from = this.cursor ?? this.player.picked ?? { x: width >> 1, y: height >> 1 };
    const arrow = ARROWS[event.key];
    if (arrow) {
      const step = event.shiftKey ? LONG_STEP : 1;
      const up = this.player.isTopDown ? -arrow[1] : arrow[1];
      this.cursor = { x: within(from.x + step * arrow[0], width), y: within(from.y + step * up, height) };
    } else if (event.key === "Enter" || event.key === " ") {
      this.#pick(from);
    } else {
      return;
    }
    event.preventDefault();
  }

  #readout(pixel: Pixel | undefined): string {
    const { frame, isStill } = this.player;
    const parts = [`${frame.width} × ${frame.height}`];
    if (this.player.isPaused) parts.push(`frame ${frame.number}, ${frame.seconds.toFixed(2)} s`);
    const colour = pixel && isStill ? this.player.colourAt(pixel) : undefined;
    const channels = colour?.map((byte) => (byte / 255).toFixed(3)).join(" ");
    if (pixel) parts.unshift(`pixel ${pixel.x}, ${pixel.y}${channels ? `: ${channels}` : ""}`);
    return parts.join(" · ");
  }

  #cursorAt(pixel: Pixel): TemplateResult {
    const { width, height } = this.player.frame;
    const { x, y } = this.#flipped(pixel);
    const style = `left: ${(100 * (x + 0.5)) / width}%; top: ${100 - (100 * (y + 0.5)) / height}%`;
    return html`<div class="cursor" .style=${style}></div>`;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // Another pane may have had the canvas meanwhile.
    if (this.hasUpdated) this.requestUpdate("inputs", null);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
    this.player.unwatch(this.#onPlayerChange);
  }

  override willUpdate(changed: PropertyValues): void {
    if (!this.isConnected) return;
    const { width, height } = this.#frameSize;
    const isResized = width !== this.player.frame.width || height !== this.player.frame.height;
    if (isResized) this.cursor = undefined;
    if (isResized || changed.has("inputs") || changed.has("player")) this.#show();
  }

  override render(): TemplateResult {
    const { frame, picked, isTopDown } = this.player;
    const obstacle = this.inputs ? this.player.obstacle : "a field cannot be read";
    const pixel = this.cursor ?? picked;
    const isCoarse = (this.room?.width ?? 0) > 4 * frame.width;
    // Pixels can be picked, and a picture laid over them, even where WebGL draws nothing.
    const isBlank = !!obstacle && !this.picksOnly;
    return html`${obstacle && empty(`It cannot be drawn: ${obstacle}.`)}
      <div class="room">
        <div
          class="frame ${isCoarse ? "coarse" : ""}"
          role="application"
          tabindex="0"
          aria-label="Pixels. The arrow keys move, further with Shift, and Enter picks one."
          ?hidden=${isBlank}
          .style=${`--aspect: ${frame.width / frame.height}`}
          @pointerdown=${this.#down}
          @pointermove=${this.#move}
          @pointerup=${this.#up}
          @lostpointercapture=${this.#up}
          @keydown=${this.#key}
        >
          <div class="picture" ?hidden=${!!obstacle}></div>
          ${this.overlay ? html`<canvas class="overlay ${isTopDown ? "" : "upward"}" aria-hidden="true"></canvas>` : nothing}
          ${pixel ? this.#cursorAt(pixel) : nothing}
        </div>
      </div>
      <div class="readout muted" aria-live="polite" ?hidden=${isBlank}>${this.#readout(pixel)}</div>`;
  }

  override updated(changed: PropertyValues): void {
    if (!this.isConnected) return;
    this.#resizes.observe(this.roomElement);
    const holder = this.frameElement.querySelector(".picture");
    const { canvas, frame } = this.player;
    if (canvas.parentElement !== holder) holder?.replaceChildren(canvas);
    const { overlay, overlayCanvas } = this;
    if (!overlay || !overlayCanvas) return;
    if (changed.has("overlay") || overlayCanvas.width !== frame.width || overlayCanvas.height !== frame.height)
      paintOverlay(overlayCanvas, overlay, frame.width, frame.height);
  }
}
