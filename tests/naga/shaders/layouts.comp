#version 450
// std140 in a storage block: padded arrays, narrow and row-major matrices, booleans and gaps.

layout(local_size_x = 4) in;

struct Pair {
    bool is_set;
    uint halves[2];
};

layout(std140, binding = 0) buffer Data {
    uint scalars[4];
    uvec2 pairs[4];
    mat2 narrow[4];
    layout(row_major) mat2x3 turned[4];
    Pair structs[4];
    layout(offset = 1024) bvec2 truths[4];
    int counters[4];
    uvec3 rest[];
};

const uint PRIMES[5] = uint[](2, 3, 5, 7, 11);
shared uint total;

void main() {
    if (gl_WorkGroupID.x > 0) return;
    uint i = gl_LocalInvocationIndex;
    if (i == 0) total = 0;
    barrier();
    atomicAdd(total, scalars[i] % 1000);
    atomicCompSwap(total, 5000u, 1u);
    barrier();
    pairs[i].y += total * PRIMES[scalars[i] % 5];
    narrow[i] = mat2(1, 2, 3, i);
    turned[i] = mat2x3(1, 2, 3, 4, 5, 6);
    turned[i][i % 2][i % 3] = 9.0;
    narrow[i][i % 2] += turned[i][1].zx;
    structs[i].is_set = (structs[i].halves[i % 2] & 4) == 0;
    truths[i] = not(truths[i]);
    counters[i] = -counters[i] / 7;
    uint high, low;
    umulExtended(scalars[i], pairs[i].x, high, low);
    rest[i] = uvec3(rest.length(), high, bitfieldInsert(low, findMSB(high), 3, 7));
}
