#version 450
// in: 1.5 2.5 0 0
// out: _ _ 4.0 -1.0
layout(local_size_x = 1) in;
layout(std430, binding = 0) volatile buffer Data { vec2 pair, results; };
void main() { results = vec2(pair.x + pair.y, pair.x - pair.y); }
