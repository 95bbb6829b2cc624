// GLSL's numeric types as a host program holds them.

export interface Scalar {
  kind: "float" | "int" | "uint" | "bool";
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

const NUMERIC_TYPE = /^(bool|double|(u?int|float)(\d+_t)?|([biud]|[iuf]\d+)?(vec[234]|mat[234](x[234])?))(\[\d*\])*$/;

export const isNumericType = (glslType: string): boolean => NUMERIC_TYPE.test(glslType);

/** A type such as `dvec3`, `mat2x4[3]` or `uint8_t`. Any other in a block is a buffer reference, so an address. */
export function numeric(glslType: string): Numeric {
  if (!isNumericType(glslType)) return numeric("uint64_t");
  const [, prefix = "", form, first = "1", second] =
    /^(.*?)(?:(vec|mat)(\d)(?:x(\d))?)?(?:\[.*)?$/.exec(glslType) ?? [];
  const bits = prefix.startsWith("d") ? 64 : Number(/\d+/.exec(prefix)?.[0] ?? 32);
  const kind = ({ b: "bool", i: "int", u: "uint" } as const)[prefix.charAt(0)] ?? "float";
  // A `bool` is stored as a `uint`.
  const stored = kind === "float" ? "Float" : kind === "int" ? "Int" : "Uint";
  const floatInC = { 16: "_Float16", 32: "float", 64: "double" }[bits];
  return {
    kind,
    bytes: bits / 8,
    c: kind === "float" ? (floatInC ?? "") : `${stored.toLowerCase()}${bits}_t`,
    // Stable Rust has no half.
    rust: kind === "float" && bits === 16 ? "u16" : `${stored.charAt(0).toLowerCase()}${bits}`,
    js: `${kind !== "float" && bits === 64 ? "Big" : ""}${stored}${bits}`,
    rows: Number(second ?? first),
    columns: form === "mat" ? Number(first) : 1,
  };
}

export function read(view: DataView, { js }: Scalar, offset: number): number | bigint {
  return Reflect.get(view, `get${js}`).call(view, offset, true);
}

/** The value must be one that the scalar can hold. */
export function write(view: DataView, { kind, js }: Scalar, offset: number, value: number | string | boolean): void {
  const number = kind === "bool" ? Number(Number(value) !== 0) : Number(value);
  Reflect.get(view, `set${js}`).call(view, offset, js.startsWith("Big") ? BigInt(value) : number, true);
}
