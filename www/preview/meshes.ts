// The built-in meshes, and which of their attributes an input of a vertex shader gets.

type Vector = [number, number, number];

/** The point at `u` and `v`, which go from 0 to 1. Seen from outside, `v` turns left from `u`. */
type Surface = (u: number, v: number) => Vector;

export type Attribute = "position" | "normal" | "tangent" | "uv" | "colour";

/** Three scalars for each vertex of each attribute, and the indices of the triangles. */
export type Mesh = Record<Attribute, number[]> & { indices: number[] };

const DIVISIONS = 64;
const TURN = 2 * Math.PI;

const ring = (u: number, radius: number, y: number): Vector => [
  radius * Math.sin(TURN * u),
  y,
  radius * Math.cos(TURN * u),
];

function cubeFace(axis: number, sign: number): Surface {
  return (u, v) => {
    const point: Vector = [0, 0, 0];
    point[axis] = 0.6 * sign;
    point[(axis + 1) % 3] = 1.2 * (u - 0.5) * sign;
    point[(axis + 2) % 3] = 1.2 * (v - 0.5);
    return point;
  };
}

export const MESHES: Record<string, { label: string; surfaces: Surface[] }> = {
  sphere: { label: "Sphere", surfaces: [(u, v) => ring(u, Math.sin(Math.PI * v), -Math.cos(Math.PI * v))] },
  cube: { label: "Cube", surfaces: [0, 1, 2].flatMap((axis) => [cubeFace(axis, 1), cubeFace(axis, -1)]) },
  torus: { label: "Torus", surfaces: [(u, v) => ring(u, 0.75 + 0.3 * Math.cos(TURN * v), 0.3 * Math.sin(TURN * v))] },
  plane: { label: "Plane", surfaces: [(u, v) => [2 * u - 1, 2 * v - 1, 0]] },
};

function direction([x, y, z]: Vector, [toX, toY, toZ]: Vector): Vector {
  const length = Math.hypot(toX - x, toY - y, toZ - z);
  return [(toX - x) / length, (toY - y) / length, (toZ - z) / length];
}

const cross = ([a, b, c]: Vector, [x, y, z]: Vector): Vector => [b * z - c * y, c * x - a * z, a * y - b * x];

function addVertex(mesh: Mesh, surface: Surface, u: number, v: number): void {
  const step = 1e-4;
  // At a sphere's poles the tangent is that of a point close by.
  const inside = Math.min(Math.max(v, step), 1 - step);
  const tangent = direction(surface(u - step, inside), surface(u + step, inside));
  const normal = cross(tangent, direction(surface(u, inside - step), surface(u, inside + step)));
  mesh.position.push(...surface(u, v));
  mesh.normal.push(...normal);
  mesh.tangent.push(...tangent);
  mesh.uv.push(u, v, 0);
  mesh.colour.push(...normal.map((part) => 0.5 + 0.5 * part));
}

export function buildMesh(name: string): Mesh {
  const mesh: Mesh = { position: [], normal: [], tangent: [], uv: [], colour: [], indices: [] };
  for (const surface of MESHES[name]?.surfaces ?? []) {
    for (let row = 0; row <= DIVISIONS; row++) {
      for (let column = 0; column <= DIVISIONS; column++) {
        const here = mesh.position.length / 3;
        const above = here + DIVISIONS + 1;
        addVertex(mesh, surface, column / DIVISIONS, row / DIVISIONS);
        if (row < DIVISIONS && column < DIVISIONS) mesh.indices.push(here, here + 1, above, above, here + 1, above + 1);
      }
    }
  }
  return mesh;
}

const NAMES: [Attribute, RegExp][] = [
  ["normal", /norm/i],
  ["tangent", /tang/i],
  ["uv", /uv|tex/i],
  ["colour", /col/i],
  ["position", /pos|vert/i],
];

/** The input at the first location is the position, unless its name says otherwise. */
export function attributeOf(input: string, location: number): Attribute | undefined {
  return NAMES.find(([, name]) => name.test(input))?.[0] ?? (location === 0 ? "position" : undefined);
}
