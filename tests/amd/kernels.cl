// Kernels for checking the emulator against code that clang emits. kernels.rs has what each should compute.
// Each runs as one workgroup of 128 invocations, with three input words and one 64-bit result for each.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define INVOCATIONS 128
#define ID __builtin_amdgcn_workitem_id_x()
#define INLINE static inline __attribute__((always_inline))
#define KERNEL(name) \
    kernel __attribute__((reqd_work_group_size(INVOCATIONS, 1, 1))) \
    void name(global const uint *restrict in, global ulong *restrict out)

// A function of three words, compiled once for the vector ALU and once, with uniform inputs, for the scalar ALU.
#define FUNCTION(name) \
    INLINE ulong name##_of(uint a, uint b, uint c); \
    KERNEL(name) { out[ID] = name##_of(in[3 * ID], in[3 * ID + 1], in[3 * ID + 2]); } \
    KERNEL(name##_uniform) { \
        if (ID == 0) \
            _Pragma("nounroll") for (int i = 0; i < INVOCATIONS; i++) \
                out[i] = name##_of(in[3 * i], in[3 * i + 1], in[3 * i + 2]); \
    } \
    INLINE ulong name##_of(uint a, uint b, uint c)

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define ADD_SAT __builtin_elementwise_add_sat
#define SUB_SAT __builtin_elementwise_sub_sat
#define RELAXED __ATOMIC_RELAXED

INLINE ulong pair(uint low, uint high) { return (ulong)high << 32 | low; }
INLINE uint float_bits(float x) { return x != x ? 1 : as_uint(x); }
INLINE uint half_bits(half x) { return x != x ? 1 : as_ushort(x); }
INLINE ulong double_bits(double x) { return x != x ? 1 : as_ulong(x); }
INLINE float moderate(uint word) { return (int)word * 0x1p-24f; }
INLINE void synchronize(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

FUNCTION(add_and_multiply) { return pair(a + b + c, a * b - c); }
FUNCTION(logic) { return pair((a & b) | (~a & c), ~(a ^ b) + (b | ~c)); }
FUNCTION(shifts) { return pair((a << b) + (a >> c), ((int)a >> b) ^ __builtin_rotateright32(a, c)); }
FUNCTION(bit_fields) { return pair((a >> 5 & 0x3ff) + ((int)(b << 7) >> 20), (char)c + (short)a); }
FUNCTION(bit_counts) {
    return pair(__builtin_popcount(a) | __builtin_clzg(b, 32) << 8 | __builtin_ctzg(c, 32) << 16,
                __builtin_bitreverse32(a) ^ __builtin_bswap32(b));
}
FUNCTION(extremes) { return pair(MIN(MIN(a, b), c) ^ MAX(a, c), MAX(MIN((int)a, (int)b), (int)c)); }
FUNCTION(saturate) { return pair(ADD_SAT(a, b) ^ SUB_SAT(b, c), ADD_SAT((int)a, (int)c) ^ SUB_SAT((int)a, (int)b)); }
FUNCTION(multiply_24) { return (ulong)(a >> 8) * (b >> 8) + (long)((int)a >> 8) * ((int)c >> 8); }
FUNCTION(multiply_wide) { return ((ulong)a * b + c) ^ (long)(int)a * (int)c; }
FUNCTION(divide_unsigned) { return pair(a / (b | 1), a % (c >> 20 | 1)); }
FUNCTION(divide_signed) { return pair(((int)a >> 1) / ((int)b >> 12 | 1), (int)c % 7); }
FUNCTION(long_arithmetic) { return pair(a, b) * pair(b, c) - pair(c, a); }
FUNCTION(long_shifts) { return (pair(a, b) << c) ^ (pair(b, c) >> a) ^ ((long)pair(c, a) >> b); }
FUNCTION(long_compare) { return MIN(pair(a, b), pair(c, b)) + MAX((long)pair(a, c), (long)pair(b, a)); }
FUNCTION(long_divide) { return pair(a, b) / (pair(c, a) >> b | 1); }
FUNCTION(short_arithmetic) {
    ushort x = a, y = b >> 16, z = c;
    return pair((ushort)((uint)x * y + z), (ushort)MIN((short)x, (short)y) | (uint)(ushort)((short)z >> (x & 15)) << 16);
}
FUNCTION(packed_shorts) {
    ushort2 x = as_ushort2(a), y = as_ushort2(b), z = as_ushort2(c);
    return pair(as_uint(x * y + z.yx), as_uint(MAX(as_short2(a), as_short2(b)) - as_short2(x >> z)));
}
FUNCTION(bytes) { return pair(as_uint(as_uchar4(a) + as_uchar4(b).wzyx), as_uint(as_uchar4(c).zxwy)); }

FUNCTION(float_arithmetic) {
    float x = as_float(a), y = as_float(b), z = as_float(c);
    return pair(float_bits(x * y - __builtin_fabsf(z)), float_bits(__builtin_fmaf(-x, y, z)));
}
FUNCTION(float_divide) { return pair(float_bits(as_float(a) / as_float(b)), float_bits(moderate(b) / moderate(c))); }
FUNCTION(float_root) { return float_bits(__builtin_sqrtf(as_float(a))); }
FUNCTION(float_round) {
    float x = moderate(a), y = moderate(b);
    return pair(as_uint(__builtin_floorf(x) + 3 * __builtin_ceilf(y)), as_uint(__builtin_truncf(x) * __builtin_rintf(y)));
}
FUNCTION(float_compare) {
    float x = as_float(a), y = as_float(b);
    return (x < y) | (x == y) << 1 | !(x >= y) << 2 | __builtin_isinf(x) << 3 | __builtin_isnormal(y) << 4;
}
FUNCTION(float_clamp) { return pair(as_uint(MIN(MAX(moderate(a), 0.0f), 1.0f)), as_uint(MAX(moderate(b), moderate(c)))); }
FUNCTION(float_convert) { return pair((int)moderate(a) + (uint)(b * 0.25f), as_uint((float)(c >> 8 & 255))); }
FUNCTION(float_exponent) {
    int exponent;
    float mantissa = __builtin_frexpf(moderate(a), &exponent);
    return pair(as_uint(__builtin_ldexpf(mantissa, (int)b >> 24)), exponent);
}
FUNCTION(transcendentals) {
    float x = (a & 255) / 64.0f + 0.5f;
    float sum = __builtin_amdgcn_exp2f(x) + __builtin_amdgcn_logf(x) + __builtin_amdgcn_rsqf(x);
    return (int)(64 * (sum + __builtin_amdgcn_sinf(x) + 2 * __builtin_amdgcn_cosf(x)) + 0.3f);
}
FUNCTION(double_arithmetic) { return double_bits(__builtin_fma((int)a * 0.1, as_double(pair(b, c)), 3.0) + b); }
FUNCTION(double_divide) { return double_bits(as_double(pair(a, b)) / as_double(pair(b, c))); }
FUNCTION(double_convert) { return pair((int)__builtin_floor((int)a / 3.0), float_bits((float)((double)b * c))); }
FUNCTION(half_arithmetic) {
    half2 x = as_half2(a), y = as_half2(b);
    return pair(half_bits(x.x * y.y + x.y), half_bits((half)moderate(c)));
}
FUNCTION(packed_halves) {
    half2 result = as_half2(a) * as_half2(b).yx - as_half2(c);
    return pair(half_bits(result.x), half_bits(result.y));
}
FUNCTION(mixed_precision) { return float_bits(__builtin_fmaf(as_half2(a).y, moderate(b), as_half2(c).x)); }

FUNCTION(collatz) {
    uint steps = 0;
    for (uint n = (a & 15) + 1; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}
FUNCTION(nested_loops) {
    for (uint i = 0; i < (a & 3); i++) {
        if (b >> i & 1)
            continue;
        for (uint j = 0; j < (b >> 8 & 7); j++) {
            c = c * 5 + j;
            if (c % 8 == 0)
                return pair(c, i);
        }
    }
    return c;
}
FUNCTION(cases) {
    switch (a & 7) {
    case 0: return b / (c | 1);
    case 1: b ^= c;
    case 2: return b * 3;
    case 5: return pair(c, b);
    default: return 7;
    }
}
FUNCTION(indexed_vector) {
    uint16 vector = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * a;
    vector[b & 15] = c;
    return pair(vector[c & 15], vector[b >> 1 & 15]);
}
FUNCTION(scratch_array) {
    volatile ushort array[8];
    for (uint i = 0; i < 8; i++)
        array[i] = a >> i;
    array[b & 7] = c;
    return pair(array[c & 7], (short)array[a & 7]);
}

KERNEL(narrow_loads) {
    global const char *bytes = (global const char *)in;
    global const ushort *shorts = (global const ushort *)in;
    ((global int *)out)[2 * ID] = bytes[5 * ID] + shorts[ID + 3];
    ((global short *)out)[4 * ID + 2] = bytes[ID];
    ((global uchar *)out)[8 * ID + 7] = in[ID] >> 16;
}
KERNEL(wide_loads) {
    uint4 words = ((global const uint4 *)in)[ID / 2];
    out[ID] = pair(words.x + words.w, words.y ^ words.z);
}
KERNEL(buffer_loads) {
    __amdgpu_buffer_rsrc_t buffer = __builtin_amdgcn_make_buffer_rsrc((void *)in, 0, 400, 0x31016fac);
    uint2 words = __builtin_amdgcn_raw_buffer_load_b64(buffer, 4 * ID, 0, 0);
    out[ID] = pair(words.x, words.y);
}
KERNEL(global_atomics) {
    __atomic_fetch_add(out + ID % 4, pair(in[ID], 1), RELAXED);
    __atomic_fetch_max((global int *)(out + 4), in[ID], RELAXED);
    uint expected = 0;
    if (ID >= 8)
        __atomic_compare_exchange_n((global uint *)(out + ID), &expected, in[ID], false, RELAXED, RELAXED);
    if (ID >= 8)
        ((global uint *)(out + ID))[1] = __atomic_fetch_xor((global uint *)(out + ID), ID, RELAXED);
}
KERNEL(lds_neighbours) {
    local uint shared[INVOCATIONS + 2];
    shared[ID] = in[ID];
    if (ID < 2)
        shared[INVOCATIONS + ID] = 0;
    synchronize();
    out[ID] = pair(shared[INVOCATIONS - 1 - ID], shared[ID] - shared[ID + 2]);
}
KERNEL(lds_reduction) {
    local ulong sums[INVOCATIONS];
    sums[ID] = in[ID];
    for (uint stride = INVOCATIONS / 2; synchronize(), stride > 0; stride /= 2)
        if (ID < stride)
            sums[ID] += sums[ID + stride];
    out[ID] = sums[0];
}
KERNEL(lds_histogram) {
    local uint bins[INVOCATIONS];
    bins[ID] = 0;
    synchronize();
    __atomic_fetch_add(bins + in[ID] % 16, 1, RELAXED);
    synchronize();
    out[ID] = bins[ID % 16];
}
KERNEL(ballot) {
    ulong votes = __builtin_amdgcn_ballot_w64(in[ID] & 1);
    out[ID] = pair(votes >> (ID % __builtin_amdgcn_wavefrontsize() & 32),
                   __builtin_amdgcn_mbcnt_lo(0x55555555, 0) * (ID % 64 < 32));
}
KERNEL(lane_permutes) {
    uint word = in[ID];
    uint other_row = __builtin_amdgcn_permlanex16(word, word, 0x76543210, 0xfedcba98, false, false);
    out[ID] = pair(__builtin_amdgcn_ds_bpermute(4 * (ID ^ 5), word) - __builtin_amdgcn_ds_swizzle(word, 0x0c1f), other_row);
}
KERNEL(row_scan) {
    uint sum = in[ID];
    sum += __builtin_amdgcn_update_dpp(0u, sum, 0x111, 15, 15, false);
    sum += __builtin_amdgcn_update_dpp(0u, sum, 0x112, 15, 15, false);
    sum += __builtin_amdgcn_update_dpp(0u, sum, 0x114, 15, 15, true);
    sum += __builtin_amdgcn_update_dpp(0u, sum, 0x118, 15, 15, true);
    out[ID] = pair(sum, __builtin_amdgcn_update_dpp(9u, in[ID], 0x1b, 15, 5, false));
}
