#version 450

// With vectors left whole, and the indexed array in a register,
// this is the IR that a vec4 machine's back end would get.

uniform vec3 ink;

in vec2 uv;
out vec4 colour;

void main() {
    vec3 shades[4];
    for (int i = 0; i < 4; i++)
        shades[i] = mix(ink, vec3(1.0), float(i) / 4.0);
    int band = int(8.0 * uv.x) & 3;
    colour = vec4(shades[band] * (0.5 + 0.5 * uv.y), 1.0);
}
