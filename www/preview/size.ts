// The size of the preview's frame, as the workspace stores it.

export interface Size {
  width: number;
  height: number;
}

export const FIT = "fit";
export const USUAL_SIZE: Size = { width: 480, height: 270 };
export const LONGEST_SIDE = 8192;

/** By what is stored. The usual size gives way to the screen's own in full screen. */
export const SIZES: Record<string, string> = {
  "": "480 × 270",
  "800x450": "800 × 450",
  "1280x720": "1280 × 720",
  "1920x1080": "1920 × 1080",
  "3840x2160": "3840 × 2160",
  [FIT]: "Fit the pane",
};

const side = (pixels: number): number => Math.min(Math.max(Math.round(pixels), 1), LONGEST_SIDE);

export const sizeOf = (width: number, height: number): Size => ({ width: side(width), height: side(height) });

export function parseSize(text: string): Size {
  const [, width, height] = /^(\d+)x(\d+)$/.exec(text) ?? [];
  return width ? sizeOf(Number(width), Number(height)) : USUAL_SIZE;
}

export const printSize = ({ width, height }: Size): string => `${width}x${height}`;
