#version 450

// Preview fills attributes and matrices by their names.

uniform mat4 modelViewProjection;
uniform mat3 normalMatrix;
uniform float time;
uniform float swell = 0.04;

in vec3 position;
in vec3 normal;
in vec2 uv;

out vec3 facing;
out float wave;

void main() {
    wave = sin(50.265 * uv.x + 3.0 * time);
    facing = normalMatrix * normal;
    vec3 moved = position + swell * wave * normal;
    gl_Position = modelViewProjection * vec4(moved, 1.0);
}
