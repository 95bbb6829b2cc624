#version 450
// in: 0 0
// out: _ 0
// routes: ir machine wgsl
// Every exact quotient comes out exact, also where the divisor's reciprocal is out of range.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint zero, wrong; };
void main() {
    uint count = 0u;
    for (uint i = zero; i < 60u; i++) {
        double divisor = double(3u * i + 1u), quotient = double(7u * i + 1u);
        if (i % 3u == 1u) divisor = packDouble2x32(uvec2(3u * i, 0u));
        if (i % 3u == 2u) { divisor = -ldexp(divisor, 1014); quotient = double(i % 4u); }
        count += uint(divisor * quotient / divisor != quotient);
    }
    wrong = count;
}
