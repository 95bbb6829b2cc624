#version 300 es

// WebGL 2 has no xfb qualifiers, only a list of names.
// Edit it in the transform-feedback pane.

in vec3 position;
in vec3 velocity;
in float age;

out vec3 nextPosition;
out vec3 nextVelocity;
out float nextAge;

uniform Simulation {
    vec3 gravity;
    float timeStep;
    float bounce;
};

void main() {
    nextVelocity = velocity + gravity * timeStep;
    nextPosition = position + nextVelocity * timeStep;
    if (nextPosition.y < 0.0) {
        nextPosition.y = -nextPosition.y;
        nextVelocity.y *= -bounce;
    }
    nextAge = age + timeStep;
    gl_Position = vec4(nextPosition, 1.0);
}
