// The two shaders that WebGL needs, in GLSL ES 3.00, from those that the compiler has written.

export interface Shaders {
  vertex: string;
  fragment: string;
}

/** Lights each triangle by the slope of its depth, which needs nothing of the vertex shader but its position. */
const FACETS = `#version 300 es
  precision highp float;
  out vec4 colour;
  void main() {
    float depth = 1.0 / gl_FragCoord.w + 2.0 * gl_FragCoord.z;
    vec3 normal = normalize(vec3(dFdx(depth), dFdy(depth), 0.008));
    float light = 0.6 + 0.4 * dot(normal, vec3(-0.4, 0.6, 0.7));
    colour = vec4(light * vec3(0.62, 0.76, 0.98), 1);
  }`;

/** One triangle that covers the canvas. Each input of the fragment shader gets the position, from 0 to 1. */
function coveringTriangle(fragment: string): string {
  const inputs = [...fragment.matchAll(/^(.*)\bin ((?:[iu]?vec|mat)[\dx]+|float|u?int) (\w+)(\[\d+\])?;$/gm)];
  const declarations = inputs.map(
    ([, qualifiers, type, name, size = ""]) => `${qualifiers}out ${type} ${name}${size};`,
  );
  const stores = inputs.map(([, , type = "", name, size]) => {
    const value = type.startsWith("mat") ? `${type}(1)` : `${type}(vec4(at_, 1, 1))`;
    return size ? `for (int i_ = 0; i_ < ${name}.length(); i_++) ${name}[i_] = ${value};` : `${name} = ${value};`;
  });
  return `#version 300 es
    ${declarations.join("\n")}
    void main() {
      vec2 at_ = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
      gl_Position = vec4(at_ * 2.0 - 1.0, 0, 1);
      ${stores.join("\n")}
    }`;
}

export function completed({ vertex, fragment }: Partial<Shaders>): Shaders | undefined {
  if (vertex && fragment) return { vertex, fragment };
  if (fragment) return { vertex: coveringTriangle(fragment), fragment };
  return vertex ? { vertex, fragment: FACETS } : undefined;
}
