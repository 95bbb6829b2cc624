#version 450

// Sorts points into two buffers. Each stream has its own.
// Tick "Run vertices" and move the point above or below 0.5.

layout(points) in;
layout(points, max_vertices = 1) out;

in vec3 position[];

layout(stream = 0, xfb_buffer = 0, xfb_offset = 0) out vec3 flying;
layout(stream = 1, xfb_buffer = 1, xfb_offset = 0) out vec2 landed;

void main() {
    if (position[0].y >= 0.5) {
        flying = position[0];
        EmitStreamVertex(0);
    } else {
        landed = position[0].xz;
        EmitStreamVertex(1);
    }
}
