#version 450
// in: nan 1.0 -inf 0 0 0 0
// out: _ _ _ 1 1 2 0
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { float n, one, low; uint unequal, infinite, lanes, ordered; };
void main() {
    unequal = uint(n != one);
    infinite = uint(isinf(low));
    lanes = uint(dot(vec3(isnan(vec3(n, one, n))), vec3(1)));
    ordered = uint(n >= n);
}
