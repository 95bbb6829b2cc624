#version 450

in vec2 corner;

out vec2 uv;
out float glow;

void main() {
    uv = 0.5 * corner + 0.5;
    glow = pow(length(corner), 2.2);
    gl_Position = vec4(corner, 0.0, 1.0);
}
