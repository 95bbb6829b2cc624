// GLSL's numeric types as a host program holds them.

export interface Scalar {
  bytes: number;
  c: string;
  rust: string;
  /** As in the names of typed arrays and of a DataView's methods. */
  js: string;
}

export interface Numeric extends Scalar {
  rows: number;
  columns: number;
}

/** A type such as `dvec3`, `mat2x4[3]` or `uint8_t`. Anything else is taken for a `uint`, as a `bool` is stored. */
export function numeric(glslType: string): Numeric {
  const [, prefix = "", form, first = "1", second] =
    /^(.*?)(?:(vec|mat)(\d)(?:x(\d))?)?(?:\[.*)?$/.exec(glslType) ?? [];
  const bits = /^d(ouble)?$/.test(prefix) ? 64 : Number(/^[fiu][a-z]*(\d+)(_t)?$/.exec(prefix)?.[1] ?? 32);
  const kind = /^(f\d+|float.*|d|double|)$/.test(prefix) ? "Float" : /^i(\d*|nt.*)$/.test(prefix) ? "Int" : "Uint";
  const floatInC = { 16: "_Float16", 32: "float", 64: "double" }[bits];
  return {
    bytes: bits / 8,
    c: kind === "Float" ? (floatInC ?? "") : `${kind.toLowerCase()}${bits}_t`,
    // Stable Rust has no half.
    rust: kind === "Float" && bits === 16 ? "u16" : `${kind.charAt(0).toLowerCase()}${bits}`,
    js: `${kind !== "Float" && bits === 64 ? "Big" : ""}${kind}${bits}`,
    rows: Number(second ?? first),
    columns: form === "mat" ? Number(first) : 1,
  };
}

export function read(view: DataView, { js }: Scalar, offset: number): number | bigint {
  return Reflect.get(view, `get${js}`).call(view, offset, true);
}

export function write(view: DataView, { js }: Scalar, offset: number, value: number | string | boolean): void {
  const whole = /^-?\d+$/.test(String(value)) ? String(value) : Math.trunc(Number(value) % 2 ** 64) || 0;
  Reflect.get(view, `set${js}`).call(view, offset, js.startsWith("Big") ? BigInt(whole) : Number(value), true);
}
