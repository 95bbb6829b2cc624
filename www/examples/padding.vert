#version 450

// Every kind of gap that xfb qualifiers can leave.
// Point at the byte map to see the rule behind each.

struct Body {
    float mass;
    dvec2 place; // aligned to 8
    int id;      // and the struct is padded to 8
};

layout(location = 0) in vec4 corner;
layout(location = 1) in dvec2 place;

layout(xfb_offset = 0) flat out Body body;

layout(xfb_buffer = 1, xfb_stride = 48) out Trail {
    layout(xfb_offset = 4) vec3 tint;
    layout(xfb_offset = 24) float widths[3];
} trail;

void main() {
    body = Body(corner.w, place, gl_VertexID);
    trail.tint = abs(corner.xyz);
    for (int i = 0; i < 3; i++)
        trail.widths[i] = corner.w * float(i + 1);
    gl_Position = corner;
}
