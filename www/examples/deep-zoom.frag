#version 450

// This view is too narrow for floats. WebGL 2 has no doubles,
// so the preset builds them from 32-bit integers.

uniform vec2 resolution;
uniform dvec2 centre = dvec2(0.0, 1.0);
uniform double height = 1e-9lf;

out vec4 colour;

void main() {
    vec2 screen = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    dvec2 c = dvec2(centre + height * dvec2(screen));
    dvec2 z = c;
    int steps = 0;
    for (; steps < 48 && dot(vec2(z), vec2(z)) < 4.0; steps++)
        z = dvec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    vec3 phase = 0.55 * float(steps) + vec3(0.0, 0.7, 1.4);
    colour = vec4(0.5 + 0.5 * cos(phase), 1.0);
}
