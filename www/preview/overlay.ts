// What a pane can lay over the preview. All of it is in the shader's own terms: a pixel is the whole part of
// `gl_FragCoord.xy`, so row 0 is the lowest in OpenGL, and the highest in Vulkan and WGSL.

export interface Pixel {
  x: number;
  y: number;
}

export interface Overlay {
  /** It is stretched over the whole frame, with its alpha and without smoothing. Its first row lies at row 0. */
  image?: ImageData;
  /** Each gets a dot that stays in sight however large the frame is. */
  marks?: Pixel[];
}

const MARK_COLOUR = "#ff2bd6";
/** A mark is at least this share of the frame's width. */
const LEAST_MARK = 1 / 240;

/** Row 0 is the canvas's first. */
export function paintOverlay(canvas: HTMLCanvasElement, overlay: Overlay, width: number, height: number): void {
  const { image, marks = [] } = overlay;
  // Setting the size clears it.
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  if (image) {
    const source = new OffscreenCanvas(image.width, image.height);
    source.getContext("2d")?.putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(source, 0, 0, width, height);
  }
  const reach = Math.floor((width * LEAST_MARK) / 2);
  context.fillStyle = MARK_COLOUR;
  for (const { x, y } of marks) context.fillRect(x - reach, y - reach, 2 * reach + 1, 2 * reach + 1);
}
