#version 450
// Gives every list in a result an element.
layout(points) in;
layout(points, max_vertices = 1) out;

struct Light { vec4 colour; };
buffer Lights { Light lights[]; };
layout(rgba32f) uniform image2D picture;

in vec4 tint[];
layout(xfb_offset = 4) out vec4 colour;

void main() {
    colour = tint[0] * lights[0].colour * imageLoad(picture, ivec2(0));
    EmitVertex();
}
