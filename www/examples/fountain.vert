#version 450

// Each step takes what the one before captured: nextPosition
// feeds position. Move the step below to watch them fly.

in vec2 position;
in vec2 velocity;
in int age;

layout(xfb_offset = 0) out vec2 nextPosition;
layout(xfb_offset = 8) out vec2 nextVelocity;
layout(xfb_offset = 16) flat out int nextAge;

uniform float gravity = 9.8;
uniform float bounce = 0.6;

const float TIME_STEP = 0.03;

void main() {
    float angle = 0.8 * fract(0.618 * float(gl_VertexID)) - 0.4;
    vec2 launch = (5.0 + 0.05 * float(gl_VertexID)) * vec2(sin(angle), cos(angle));
    nextVelocity = (age == 0 ? launch : velocity) - vec2(0.0, gravity * TIME_STEP);
    nextPosition = position + nextVelocity * TIME_STEP;
    if (nextPosition.y < 0.0) {
        nextPosition.y = -nextPosition.y;
        nextVelocity.y *= -bounce;
    }
    nextAge = age + 1;
    gl_Position = vec4(nextPosition, 0.0, 1.0);
}
