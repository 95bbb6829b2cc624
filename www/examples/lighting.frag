#version 450

// Work that all pixels share goes to the scalar unit.
// The Resources tab shows where std140 puts each member.

struct Light {
    vec3 position;
    float reach;
    vec3 colour;
};

layout(std140, binding = 0) uniform Scene {
    mat4 toShadow;
    vec3 eye;
    int lightCount;
    Light lights[4];
};

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2DShadow shadow;

in vec3 world;
in vec3 normal;
in vec2 uv;

out vec4 colour;

void main() {
    vec4 surface = texture(albedo, uv);
    if (surface.a < 0.5)
        discard;

    vec3 n = normalize(normal);
    vec3 view = normalize(eye - world);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < lightCount; i++) {
        vec3 toLight = lights[i].position - world;
        float fade = max(1.0 - length(toLight) / lights[i].reach, 0.0);
        vec3 l = normalize(toLight);
        float gloss = pow(max(dot(n, normalize(l + view)), 0.0), 32.0);
        sum += lights[i].colour * fade * (max(dot(n, l), 0.0) + gloss);
    }

    float lit = textureProj(shadow, toShadow * vec4(world, 1.0));
    colour = vec4(surface.rgb * (0.1 + lit * sum), 1.0);
}
