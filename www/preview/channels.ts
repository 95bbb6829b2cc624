// What each sampler of the preview reads, and how. The choices are kept in the workspace's `values`.

export const FILTERS = { mipmap: "Mipmaps", linear: "Linear", nearest: "Nearest" };
export const WRAPS = { repeat: "Repeat", clamp: "Clamp" };

export interface Channel {
  /** The name of a pattern or of one of the workspace's pictures, or as in `Buffer A`. */
  source: string;
  /** Its letter, if the source is a buffer. */
  buffer: string | undefined;
  filter: keyof typeof FILTERS;
  wrap: keyof typeof WRAPS;
}

/** `buffer` is the letter of the pass that has the sampler. The image has none. */
export const channelKey = (buffer: string | undefined, sampler: string): string =>
  buffer ? `preview Buffer ${buffer} ${sampler}` : `preview ${sampler}`;

function oneOf<Name extends string>(choices: Record<Name, string>, chosen: string | undefined, usual: Name): Name {
  return chosen !== undefined && Object.hasOwn(choices, chosen) ? (chosen as Name) : usual;
}

/** A source that is not among those `offered` gives way to the first that is. */
export function readChannel(values: Record<string, string>, key: string, offered: string[]): Channel {
  const source = offered.find((name) => name === values[key]) ?? offered[0] ?? "";
  const buffer = /^Buffer ([A-D])$/.exec(source)?.[1];
  return {
    source,
    buffer,
    filter: oneOf(FILTERS, values[`${key} filter`], buffer ? "linear" : "mipmap"),
    wrap: oneOf(WRAPS, values[`${key} wrap`], buffer ? "clamp" : "repeat"),
  };
}
