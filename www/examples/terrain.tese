#version 450

// The listings and the Run pane follow the tab.

layout(triangles, fractional_odd_spacing) in;

uniform sampler2D heights;
uniform mat4 toClip;

in vec2 corners[];

void main() {
    vec2 at = mat3x2(corners[0], corners[1], corners[2]) * gl_TessCoord;
    float height = textureLod(heights, at, 0.0).r;
    gl_Position = toClip * vec4(at.x, height, at.y, 1.0);
}
