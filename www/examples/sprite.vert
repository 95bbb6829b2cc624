#version 450

// The last passes turn variables into loads and stores at
// offsets, split them, and move the uniforms into a buffer.

uniform vec2 viewport;
uniform vec4 frames[4];

in vec2 corner;
in vec4 sprite; // centre, size and frame

out vec2 uv;

void main() {
    vec4 frame = frames[int(sprite.w) & 3];
    uv = frame.xy + corner * frame.zw;
    vec2 pixel = sprite.xy + (corner - 0.5) * sprite.z;
    gl_Position = vec4(2.0 * pixel / viewport - 1.0, 0.0, 1.0);
}
