#version 450

// Unrolled, the weights are constants and the samples can all
// be under way at once. As a loop, it takes fewer registers.

uniform sampler2D picture;
uniform float radius = 0.02;

in vec2 uv;
out vec4 colour;

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int tap = -3; tap <= 3; tap++) {
        float weight = exp(-0.3 * float(tap * tap));
        sum += weight * texture(picture, uv + vec2(radius * float(tap), 0.0));
        total += weight;
    }
    colour = sum / total;
}
