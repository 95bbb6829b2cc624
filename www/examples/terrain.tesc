#version 450

// An edge is cut more finely the nearer it is to the eye.

layout(vertices = 3) out;

uniform vec2 eye;

in vec2 ground[];
out vec2 corners[];

void main() {
    int i = gl_InvocationID;
    corners[gl_InvocationID] = ground[i];
    vec2 middle = 0.5 * (ground[(i + 1) % 3] + ground[(i + 2) % 3]);
    gl_TessLevelOuter[i] = clamp(32.0 / distance(middle, eye), 1.0, 64.0);
    if (i == 0)
        gl_TessLevelInner[0] = 8.0;
}
