#version 450

// Vulkan GLSL. The number of bones is specialised to 2:
// see Constants, under All options.

layout(constant_id = 0) const int BONES = 4;

layout(push_constant) uniform Draw {
    mat4 toClip;
    uint firstBone;
};

layout(std430, set = 1, binding = 0) readonly buffer Skeleton {
    mat3x4 bones[];
};

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;

void main() {
    vec3 posed = vec3(0.0);
    for (int i = 0; i < BONES; i++)
        posed += weights[i] * (vec4(position, 1.0) * bones[firstBone + joints[i]]);
    gl_Position = toClip * vec4(posed, 1.0);
}
