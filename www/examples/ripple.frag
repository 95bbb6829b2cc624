#version 450

in vec3 facing;
in float wave;

out vec4 colour;

void main() {
    float light = max(dot(normalize(facing), vec3(-0.4, 0.6, 0.7)), 0.0);
    vec3 paint = mix(vec3(0.1, 0.4, 0.8), vec3(0.9, 0.7, 0.3), 0.5 + 0.5 * wave);
    colour = vec4(paint * (0.2 + 0.8 * light), 1.0);
}
