// Whether the page around an element is light or dark. Sites switch in many ways, but all change the colour of their text.

const followers = new Set<() => void>();

let pixel: OffscreenCanvasRenderingContext2D | undefined;

function checkAll(): void {
  for (const check of followers) check();
}

function watchPage(): OffscreenCanvasRenderingContext2D {
  const changes = new MutationObserver(checkAll);
  for (const root of [document.documentElement, document.body]) if (root) changes.observe(root, { attributes: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", checkAll);
  addEventListener("transitionend", ({ propertyName }) => {
    if (propertyName === "color") checkAll();
  });
  // A theme may be a style sheet that is still on its way.
  document.addEventListener("load", checkAll, true);
  return new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
}

/** A computed colour can be in any colour space, which a canvas converts. */
function isLight(colour: string): boolean {
  pixel ??= watchPage();
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = pixel.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

/** Tells the scheme now and whenever it may have changed. Gives the function that stops that. */
export function followScheme(element: Element, tell: (scheme: "light" | "dark") => void): () => void {
  const check = (): void => tell(isLight(getComputedStyle(element).color) ? "dark" : "light");
  followers.add(check);
  check();
  return () => followers.delete(check);
}
