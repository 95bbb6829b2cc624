#version 300 es
precision mediump float;

// Desktop drivers do mediump in 32 bits unless lower_mediump
// is on. With it, the results differ in their last digits.
// Half floats pay where whole vectors stay in 16 bits: two
// share a register, and one instruction works on both.

uniform mediump sampler2D scene;
uniform mediump sampler2D bloom;
uniform float exposure;

in highp vec2 uv;
out vec4 colour;

void main() {
    vec4 glow = textureOffset(bloom, uv, ivec2(-1, -1))
              + textureOffset(bloom, uv, ivec2(1, -1))
              + textureOffset(bloom, uv, ivec2(-1, 1))
              + textureOffset(bloom, uv, ivec2(1, 1));
    vec4 light = texture(scene, uv) + 0.1 * glow;
    vec4 level = clamp(light * (0.5 + exposure), 0.0, 1.0);

    // An S-curve, which rolls off the lights and the darks.
    vec4 curve = level * level * (3.0 - 2.0 * level);
    colour = mix(level, curve, 0.7);
}
