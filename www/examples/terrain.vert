#version 450

in vec2 corner;
out vec2 ground;

void main() {
    ground = corner;
}
