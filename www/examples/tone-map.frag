#version 300 es
precision mediump float;

// Desktop drivers do mediump in 32 bits unless lower_mediump
// is on. With it, the results differ in their last digits.

uniform sampler2D scene;
uniform float exposure;

in vec2 uv;
out vec4 colour;

void main() {
    vec3 light = texture(scene, uv).rgb * (1.0 + 4.0 * exposure);
    float luma = dot(light, vec3(0.25, 0.65, 0.1));
    vec3 mapped = light / (1.0 + luma);
    vec2 fromCentre = uv - 0.5;
    float vignette = 1.0 - dot(fromCentre, fromCentre);
    colour = vec4(sqrt(mapped * vignette), 1.0);
}
