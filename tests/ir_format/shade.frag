#version 450
struct Light { vec3 colour; float range; };
layout(std140, binding = 1) uniform Scene { Light lights[4]; int count; };
layout(binding = 2) uniform sampler2D map;
uniform bool fades;
centroid in vec2 uv;
flat in uint bits;
out vec4 colour;
const float weights[3] = float[](0.25, 0.5, 2.0);
void main() {
    colour = texture(map, uv) * weights[bits % 3u];
    if (colour.a < -0.5) discard;
    for (int i = 0; i < min(count, 40); i++) {
        if (i > 3 || lights[i].range < 0.0) break;
        precise float near = lights[i].range * 2.0 + dFdx(uv.x);
        colour.rgb += fades ? lights[i].colour * near : vec3(0.1);
    }
}
