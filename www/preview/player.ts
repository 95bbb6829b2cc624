// A workspace's picture, with its clock and its pointer. Every pane that shows the preview shows this one, so that all
// mean the same frame, and it is as it was left when the user comes back.

import type { Job } from "../../pkg/shaderlens.js";
import { messageOf } from "../errors.ts";
import type { Frame } from "./automatic.ts";
import { type Inputs, isAnimated } from "./inputs.ts";
import { jobOf } from "./job.ts";
import type { Pixel } from "./overlay.ts";
import { Renderer } from "./renderer.ts";

const STEP_SECONDS = 1 / 60;
const LONGEST_STEP_SECONDS = 0.25;

export class Player {
  canvas = this.#newCanvas();
  readonly frame: Frame = { width: 0, height: 0, seconds: 0, delta: 0, number: 0, pointer: [0, 0, 0, 0] };
  picked: Pixel | undefined;
  /** Why it cannot be drawn. */
  obstacle = "";

  #isPaused = matchMedia("(prefers-reduced-motion: reduce)").matches;
  #renderer: Renderer | undefined;
  #inputs: Inputs | undefined;
  /** Told when the picture has come to stand on a frame, or the state above has changed. Nothing moves without one. */
  #viewer: (() => void) | undefined;
  #nextFrame = 0;

  get isPaused(): boolean {
    return this.#isPaused;
  }

  /** Row 0 of the shader's pixels is at the top. */
  get isTopDown(): boolean {
    return this.#inputs?.scene.clipSpace !== "gl";
  }

  /** It has been drawn, and will not change by itself. */
  get isStill(): boolean {
    return !!this.#inputs && (this.#isPaused || !!this.obstacle || !isAnimated(this.#inputs.scene));
  }

  watch(viewer: () => void): void {
    this.#viewer = viewer;
  }

  unwatch(viewer: () => void): void {
    if (this.#viewer === viewer) this.#viewer = undefined;
  }

  release(): void {
    this.#viewer = undefined;
    this.#renderer?.release();
  }

  show(inputs: Inputs | undefined, width: number, height: number): void {
    if (width !== this.frame.width || height !== this.frame.height) {
      Object.assign(this.canvas, { width, height });
      // A shader fills its buffers in frame 0.
      Object.assign(this.frame, { width, height, number: 0 });
      this.#renderer?.clearBuffers();
      this.picked = undefined;
    }
    this.#inputs = inputs;
    this.#redraw();
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#redraw();
  }

  step(): void {
    this.#isPaused = true;
    this.#advance(STEP_SECONDS);
    this.#redraw();
  }

  rewind(): void {
    Object.assign(this.frame, { seconds: 0, delta: 0, number: 0 });
    this.#renderer?.clearBuffers();
    this.#redraw();
  }

  /** As Shadertoy has it: from the lower left corner, with the start of the drag, which is negative once it is over. */
  point(action: "press" | "drag" | "release", x: number, y: number): void {
    const [lastX, lastY, startX, startY] = this.frame.pointer;
    if (action === "press") this.frame.pointer = [x, y, x, y];
    else if (action === "drag") this.frame.pointer = [x, y, startX, -Math.abs(startY)];
    else this.frame.pointer = [lastX, lastY, -Math.abs(startX), -Math.abs(startY)];
    this.#redraw();
  }

  colourAt({ x, y }: Pixel): number[] | undefined {
    return this.obstacle ? undefined : this.#renderer?.colourAt(x, this.isTopDown ? this.frame.height - 1 - y : y);
  }

  job(): Job | undefined {
    const renderer = this.obstacle ? undefined : this.#renderer;
    return (
      this.#inputs && jobOf(this.#inputs, this.frame, (letter, pass) => renderer?.texelsOf(letter, pass, this.frame))
    );
  }

  /** A canvas whose context is lost stays so, and the next picture gets another. */
  #newCanvas(): HTMLCanvasElement {
    const canvas = document.createElement("canvas");
    canvas.role = "img";
    canvas.ariaLabel = "The shader's picture";
    canvas.addEventListener("webglcontextlost", () => {
      this.canvas = Object.assign(this.#newCanvas(), { width: canvas.width, height: canvas.height });
      this.#renderer = undefined;
      this.#isPaused = true;
      this.obstacle =
        "the browser has taken WebGL away, perhaps because a shader ran too long. Press Play to try again";
      cancelAnimationFrame(this.#nextFrame);
      this.#viewer?.();
    });
    return canvas;
  }

  #advance(delta: number): void {
    Object.assign(this.frame, { seconds: this.frame.seconds + delta, delta, number: this.frame.number + 1 });
    this.#renderer?.advance();
  }

  #redraw(): void {
    this.#draw();
    this.#viewer?.();
  }

  #draw(): void {
    cancelAnimationFrame(this.#nextFrame);
    if (!this.#inputs || !this.#viewer) return;
    try {
      if (this.#inputs.scene.errors.length > 0) throw new Error("WebGL 2 cannot draw this shader");
      this.#renderer ??= new Renderer(this.canvas);
      this.#renderer.draw(this.#inputs, this.frame);
      this.obstacle = "";
    } catch (error) {
      this.obstacle = messageOf(error);
    }
    if (this.isStill) return;
    const last = performance.now();
    this.#nextFrame = requestAnimationFrame(() => {
      if (!this.#viewer) return;
      this.#advance(Math.min((performance.now() - last) / 1000, LONGEST_STEP_SECONDS));
      this.#draw();
    });
  }
}

let current: { generation: number; player: Player } | undefined;

/** `generation` is the session's. The player of the workspace before gives its memory back. */
export function playerFor(generation: number): Player {
  if (current?.generation !== generation) {
    current?.player.release();
    current = { generation, player: new Player() };
  }
  return current.player;
}
