// Fragment shaders that grow in one way each. A thousand steps are about as long as the largest real shaders.

/** @type {(count: number, line: (step: number) => string) => string} */
const lines = (count, line) => Array.from({ length: count }, (_, step) => line(step)).join("\n");

/** @type {(globals: string, body: string) => string} */
const shader = (globals, body) => `#version 450
in vec4 v; out vec4 colour; uniform vec4 table[64]; uniform sampler2D map;
${globals}
void main() { vec2 a = v.xy, b = v.zw;
${body}
colour = vec4(a, b); }`;

/** @param {number} step */
const work = (step) =>
  `a = fract(a * table[${step % 64}].xy + b.yx); b = max(b * ${step}.5, a) - table[${step % 61}].zw;`;

/** @type {Record<string, (steps: number) => string>} */
export const SHAPES = {
  "Straight-line code": (steps) => shader("", lines(steps, work)),
  Branches: (steps) =>
    shader(
      "",
      lines(steps, (step) => `if (a.x > b.y + ${step}.0) { b += textureLod(map, a, 0.0).xy; } else { a = a.yx * b; }`),
    ),
  Discards: (steps) =>
    shader(
      "",
      lines(steps, (step) => `if (a.x > ${step}.5) discard; ${work(step)}`),
    ),
  "Early returns": (steps) =>
    shader(
      "",
      lines(steps, (step) => `if (a.x > ${step}.5) { colour = v * a.y; return; } a = fract(a * b + ${step}.5);`),
    ),
  "Cases of a switch": (steps) =>
    shader("", `switch (int(v.x)) {\n${lines(steps, (step) => `case ${step}: ${work(step)} break;`)} }`),
  Loops: (steps) =>
    shader(
      "",
      lines(
        steps,
        (step) => `for (int i = 0; i < int(b.x); i++) { a = a * b + table[i & 63].xy * ${step}.5; } b = b.yx + a;`,
      ),
    ),
  "Variables, all live at once": (steps) =>
    shader(
      "",
      `${lines(steps, (step) => `float x${step} = a.x = sin(a.x * b.y + ${step}.5);`)}
${lines(steps, (step) => `if (b.x > a.y) b.x = b.x * x${steps - 1 - step} + b.y;`)}`,
    ),
  "Variables, live across branches": (steps) =>
    shader(
      "",
      `${lines(steps / 2, (step) => `float x${step} = a.x = sin(a.x * b.y + ${step}.5);`)}
${lines(steps / 2, (step) => `if (b.x > a.y) b += textureLod(map, b * x${step}, 0.0).xy;`)}`,
    ),
  "Members of a struct": (steps) =>
    shader(
      `struct S {\n${lines(steps, (step) => `vec2 m${step};`)} };\nlayout(std430) readonly buffer Data { S data[]; };`,
      `S s;\n${lines(steps, (step) => `s.m${step} = fract(a * data[int(v.x)].m${step} + b); a = s.m${step}.yx * s.m${Math.max(step - 3, 0)};`)}`,
    ),
  "Overloads of one name": (steps) =>
    shader(
      lines(
        steps,
        (step) => `struct S${step} { vec2 b; }; vec2 f(vec2 a, S${step} s) { vec2 b = s.b; ${work(step)} return b; }`,
      ),
      lines(steps, (step) => `a = f(a, S${step}(b));`),
    ),
  "Overloads that need conversions": (steps) =>
    shader(
      lines(
        steps,
        (step) => `struct S${step} { vec2 b; }; vec2 f(vec2 a, float k, S${step} s) { return a * s.b + k; }`,
      ),
      lines(steps, (step) => `a = f(a, ${step}, S${step}(b));`),
    ),
  "Continues, in a loop that reads many values": (steps) =>
    shader(
      "",
      `${lines(steps / 2, (step) => `float x${step} = a.x = sin(a.x * b.y + ${step}.5);`)}
for (int i = 0; i < int(v.y); i++) {
${lines(steps / 2, (step) => `if (b.x > x${step}) continue; b.x = fract(b.x * b.y);`)} }`,
    ),
  "Terms of a sum": (steps) => shader("", `a.x = 0.0\n${lines(10 * steps, (step) => `+ sin(b.x + ${step}.5) * b.y`)};`),
  Functions: (steps) =>
    shader(
      lines(steps, (step) => `void f${step}(inout vec2 a, inout vec2 b) { ${work(step)} }`),
      lines(steps, (step) => `f${step}(a, b);`),
    ),
};
