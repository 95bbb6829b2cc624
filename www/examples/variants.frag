#version 450

// The table below compiles every combination. Without FOG,
// DENSE changes nothing, so those variants share a row.

layout(constant_id = 0) const int LIGHTS = 1;

layout(set = 0, binding = 0) uniform Scene {
    vec4 lights[8];
    vec3 haze;
};

layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 colour;

void main() {
    float light = 0.0;
    for (int i = 0; i < LIGHTS; i++)
        light += lights[i].w * max(dot(normal, normalize(lights[i].xyz - world)), 0.0);
    colour = vec4(vec3(light), 1.0);
#ifdef FOG
    float depth = length(world);
#ifdef DENSE
    depth *= depth;
#endif
    colour.rgb = mix(haze, colour.rgb, exp(-0.1 * depth));
#endif
}
