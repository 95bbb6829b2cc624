#version 410
// Inputs and outputs that take several locations, or are wider than a word.

layout(location = 0) in mat4 model;
layout(location = 4) in dvec2 origin;
layout(location = 5) in ivec4 joints;

uniform vec4 planes[2];
layout(std140) uniform Skeleton {
    mat3x4 bones[4];
};

out vec2 trail[3];
flat out dvec3 far;
out float gl_ClipDistance[2];

void main() {
    gl_Position = model * bones[joints.x & 3][gl_VertexID % 3];
    for (int i = 0; i < 3; i++) trail[i] = vec2(0.0);
    trail[joints.y & 1] = gl_Position.xy + gl_InstanceID;
    far = dvec3(origin * 3.0, gl_Position.z);
    gl_ClipDistance[0] = dot(planes[0], gl_Position);
    gl_ClipDistance[1] = dot(planes[1], gl_Position);
}
