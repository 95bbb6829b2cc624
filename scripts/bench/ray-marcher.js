// A ray marcher of just over two hundred lines: 17 shapes, a march of up to 96 steps, a normal, a soft shadow and occlusion.

const SHAPES = 17;

/** @param {number} number */
const shape = (number) => `float shape${number}(vec3 p) {
    p -= vec3(${(number % 4) * 2 - 3}.0, 0.2 * sin(time + ${number}.0), ${Math.floor(number / 4) * 2 - 3}.0);
    float angle = 0.3 * time + ${number}.5;
    p.xz = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * p.xz;
    vec3 outside = abs(p) - vec3(0.4, 0.${number + 30}, 0.3);
    float box = length(max(outside, 0.0)) - 0.05;
    return max(box, length(p) - 0.6${number});
}
`;

export function rayMarcher() {
  const numbers = Array.from({ length: SHAPES }, (_, number) => number);
  return `#version 300 es
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;
${numbers.map(shape).join("\n")}
float scene(vec3 p) {
    float nearest = p.y + 0.7;
${numbers.map((number) => `    nearest = min(nearest, shape${number}(p));`).join("\n")}
    return nearest;
}
void main() {
    vec2 screen = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 ray = normalize(vec3(screen.x, screen.y - 0.7, 1.8));
    vec3 p = vec3(0.0, 2.5, -7.0);
    for (int i = 0; i < 96; i++) {
        float room = scene(p);
        if (room < 0.002 || room > 20.0) break;
        p += room * ray;
    }
    vec3 normal = vec3(0.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 step = 0.01 * vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
        normal += step * (scene(p + step) - scene(p - step));
    }
    normal = normalize(normal);
    vec3 sun = normalize(vec3(0.6, 0.7, -0.4));
    float lit = 1.0;
    for (float along = 0.05; along < 4.0 && lit > 0.01; ) {
        float room = scene(p + along * sun);
        lit = min(lit, 8.0 * room / along);
        along += clamp(room, 0.05, 0.5);
    }
    float open = 1.0;
    for (int i = 1; i < 4; i++) open -= 0.1 * float(i) - scene(p + 0.1 * float(i) * normal);
    colour = vec4(vec3(0.2 * open + max(lit, 0.0) * max(dot(normal, sun), 0.0)), 1.0);
}`;
}
