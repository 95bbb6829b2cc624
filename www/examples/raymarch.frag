#version 300 es
precision highp float;

// Each pixel leaves the loop when its own ray arrives,
// so the assembly has to keep track of lanes in exec.

uniform vec2 resolution;
uniform float time;

out vec4 colour;

float scene(vec3 p) {
    float ball = length(p - vec3(0.0, 0.3 * sin(time), 3.0)) - 1.0;
    return min(ball, p.y + 1.3);
}

void main() {
    vec2 screen = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 ray = normalize(vec3(screen, 1.5));

    float travelled = 0.0;
    int steps = 0;
    for (; steps < 80; steps++) {
        float room = scene(ray * travelled);
        if (room < 0.001 || travelled > 20.0)
            break;
        travelled += room;
    }

    float open = 1.0 - float(steps) / 80.0;
    colour = vec4(vec3(open * exp(-0.15 * travelled)), 1.0);
}
