#version 450
// Vulkan's resources: push constants, separate samplers, and arrays of descriptors chosen at run time.

layout(push_constant) uniform Push {
    uint which;
    float gains[3];
} push;

layout(set = 1, binding = 0) uniform texture2D maps[3];
layout(set = 1, binding = 1) uniform sampler filtering;
layout(set = 1, binding = 2) uniform Tint {
    vec4 tint;
} tints[2];
layout(set = 2, binding = 5, r32ui) uniform uimage2D visits;

layout(location = 0, component = 0) in vec2 uv;
layout(location = 0, component = 2) in float fade;
layout(location = 0) out vec4 color;

void main() {
    uint which = push.which % 3;
    color = texture(sampler2D(maps[which], filtering), uv) * tints[which % 2].tint * push.gains[which] * fade;
    ivec2 at = ivec2(gl_FragCoord.xy);
    if (all(lessThan(at, imageSize(visits)))) imageStore(visits, at, imageLoad(visits, at) + which);
    gl_FragDepth = fade;
}
