#version 450
#include "noise.glsl"

// The listings follow the tab. Nothing here reads `glow`, so
// the linker takes it out of the vertex shader.

uniform float time;
uniform float cover = 0.55;

in vec2 uv;
out vec4 colour;

void main() {
    vec2 p = vec2(6.0, 4.0) * uv + vec2(0.2 * time, 0.0);
    float density = 0.0;
    for (float scale = 1.0; scale < 10.0; scale *= 2.0)
        density += noise(p * scale) / (2.0 * scale);
    vec3 sky = mix(vec3(0.6, 0.75, 0.95), vec3(0.2, 0.4, 0.8), uv.y);
    float cloud = smoothstep(0.0, 0.3, density + cover - 1.0);
    colour = vec4(mix(sky, vec3(1.0), cloud), 1.0);
}
