// The kernels of ../../kernels once more, and one for wide and narrow types, in a language that clang turns into PTX.

typedef unsigned uint;
typedef unsigned long long ulong;
typedef _Float16 half;
typedef half half2 __attribute__((ext_vector_type(2)));
typedef uint uint4 __attribute__((ext_vector_type(4)));

#define GLOBAL __attribute__((address_space(1)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define KERNEL(name) \
    __attribute__((nvptx_kernel)) void name(GLOBAL const uint4 *restrict inputs, GLOBAL uint *restrict outputs)
#define OWN ((uint)__nvvm_read_ptx_sreg_tid_x())
#define ID (64 * (uint)__nvvm_read_ptx_sreg_ctaid_x() + OWN)
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define BITS(type, value) __builtin_bit_cast(type, value)
#define PTX(text, constraint, type, ...) ({ type result; asm(text : constraint(result) : __VA_ARGS__); result; })
#define WORD(text, ...) PTX(text, "=r", uint, __VA_ARGS__)
#define APPROXIMATE(name, x) PTX(name ".approx.ftz.f32 %0, %1;", "=f", float, "f"(x))

static inline ulong pack(uint low, uint high) { return (ulong)high << 32 | low; }

KERNEL(integers) {
    GLOBAL uint *out = outputs + 24 * ID;
    uint4 v = inputs[ID];
    uint a = v.x, b = v.y, c = v.z;
    *out++ = a * b + c;
    *out++ = (ulong)a * b >> 32;
    *out++ = (long long)(int)a * (int)b >> 32;
    *out++ = a / (b | 1);
    *out++ = (int)a / 7;
    *out++ = a + b - c;
    *out++ = ((ulong)a + b) >> 32;
    *out++ = (a & b) | (~a & c);
    *out++ = (a << (b & 31)) ^ (a >> (c & 31)) ^ ((int)b >> (a & 31));
    *out++ = a << 7 | a >> 25;
    *out++ = WORD("bfe.u32 %0, %1, %2, %3;", "r"(a), "r"(b & 15), "r"(c & 15));
    *out++ = WORD("bfe.s32 %0, %1, %2, %3;", "r"(a), "r"(b & 15), "r"(c & 15));
    *out++ = WORD("bfi.b32 %0, %1, %2, %3, %4;", "r"(v.w), "r"(a), "r"(b & 15), "r"(c & 15));
    *out++ = __builtin_bitreverse32(a) + __builtin_popcount(b);
    *out++ = __builtin_ctzg(a, -1);
    *out++ = WORD("bfind.u32 %0, %1;", "r"(a));
    *out++ = WORD("bfind.s32 %0, %1;", "r"(a));
    *out++ = MIN(a, b) - MAX((int)a, (int)c);
    *out++ = WORD("abs.s32 %0, %1;", "r"(a)) + ((int)b > 0) - ((int)b < 0);
    *out++ = (int)a < (int)b ? c : v.w;
    *out++ = (pack(a, b) * pack(c, v.w) + pack(b, c)) >> 20;
    *out++ = (short)((short)a * (short)b + (signed char)c);
    *out++ = WORD("dp4a.s32.s32 %0, %1, %2, 0;", "r"(a), "r"(b));
    *out++ = __builtin_elementwise_add_sat(WORD("dp4a.u32.u32 %0, %1, %2, 0;", "r"(a), "r"(b)), c);
}

KERNEL(floats) {
    GLOBAL float *out = (GLOBAL float *)outputs + 14 * ID;
    uint4 v = inputs[ID];
    float x = ((int)(v.x & 63) - 32) * 0.25f, y = ((int)(v.y & 63) - 32) * 0.25f, z = ((int)(v.z & 63) - 32) * 0.25f;
    *out++ = x * y - __builtin_fabsf(z);
    *out++ = __nvvm_saturate_f(x + y);
    *out++ = MIN(x, -y) + 16 * MAX(y, z);
    *out++ = __builtin_floorf(x) + 32 * __builtin_ceilf(y) + 1024 * __builtin_truncf(z);
    *out++ = __builtin_rintf(x) + (y - __builtin_floorf(y));
    *out++ = x > 0 ? y : z;
    *out++ = x <= y && y != z ? 1 : 2;
    *out++ = (float)(int)(x * 3) + (float)(uint)__builtin_fabsf(y);
    *out++ = v.w;
    *out++ = APPROXIMATE("sqrt", __builtin_fabsf(x)) + APPROXIMATE("rsqrt", 1 + __builtin_fabsf(y)) + APPROXIMATE("rcp", 9 + z);
    *out++ = APPROXIMATE("ex2", x) + APPROXIMATE("lg2", 9 + y);
    *out++ = 4 + APPROXIMATE("sin", x) + APPROXIMATE("cos", y);
    *out++ = BITS(half2, WORD("cvt.rn.f16x2.f32 %0, %1, %2;", "f"(y), "f"(x))).y;
    *out++ = __builtin_elementwise_fma((half)x, (half)y, (half)z);
}

KERNEL(control) {
    uint4 v = inputs[ID];
    uint sum = 0;
    for (uint n = v.x % 40 + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
        if (n % 5 == v.y % 5) continue;
#pragma nounroll
        for (uint i = 0; i < n % 7; i++) {
            if (i == v.z % 8) break;
            if ((i + n) % 3 == 0) {
                sum += inputs[(i + n) % 64].w;
            } else {
                sum ^= inputs[i].x;
            }
        }
        if (n == v.w % 64) {
            outputs[ID] = ~sum;
            return;
        }
    }
    outputs[ID] = sum;
}

KERNEL(workgroup) {
    SHARED uint sums[64];
    SHARED uint greatest;
    uint4 v = inputs[ID];
    sums[OWN] = v.x;
    greatest = 0;
    __syncthreads();
    __atomic_fetch_max(&greatest, v.y, __ATOMIC_RELAXED);
    for (uint step = 1; step < 64; step *= 2) {
        uint before = OWN >= step ? sums[OWN - step] : 0;
        __syncthreads();
        sums[OWN] += before;
        __syncthreads();
    }
    outputs[2 * ID] = sums[OWN] ^ greatest;
    __atomic_fetch_add(&outputs[2 * (ID ^ 37) + 1], v.z, __ATOMIC_RELAXED);
}

KERNEL(subgroup) {
    GLOBAL uint *out = outputs + 7 * ID;
    uint4 v = inputs[ID];
    uint stays = v.z % 3 != 0;
    uint staying = __nvvm_vote_ballot_sync(~0u, stays);
    uint sum = stays ? v.x : 0;
    for (uint distance = 1; distance < 32; distance *= 2) {
        uint before = __nvvm_shfl_sync_up_i32(~0u, sum, distance, 0);
        sum += OWN % 32 >= distance ? before : 0;
    }
    uint results[] = {
        __nvvm_shfl_sync_idx_i32(~0u, v.x, v.y % 32, 31),
        __nvvm_shfl_sync_bfly_i32(~0u, v.x, 2, 31),
        __nvvm_vote_ballot_sync(~0u, stays && v.x < v.y),
        __nvvm_shfl_sync_idx_i32(~0u, v.w, __builtin_ctz(staying), 31),
        sum,
        __nvvm_redux_sync_umin(stays ? v.y : ~0u, ~0u),
        __nvvm_vote_any_sync(~0u, stays && v.w % 16 == 0) ? 1 : 2,
    };
    for (uint i = 0; i < 7; i++) out[i] = stays || i < 2 ? results[i] : 0;
}

KERNEL(scratch) {
    uint4 v = inputs[ID];
    uint table[256];
#pragma nounroll
    for (uint i = 0; i < 256; i++) table[(i + v.x) % 256] = i ^ v.y;
    outputs[ID] = table[v.z % 256] + table[v.w % 256];
}

KERNEL(widths) {
    GLOBAL ulong *out = (GLOBAL ulong *)outputs + 12 * ID;
    uint4 v = inputs[ID];
    ulong p = pack(v.x, v.y), q = pack(v.z, v.w);
    double x = (int)v.x * 1.0009765625, y = v.y;
    half2 g = BITS(half2, v.x & 0xbfffbfff), h = BITS(half2, v.y & 0xbfffbfff);
    *out++ = (p << (v.z & 63)) ^ (q >> (v.x & 63)) ^ ((long long)p >> (v.w & 63));
    *out++ = MIN(p, q) - MAX((long long)p, (long long)q);
    *out++ = 8 * (long long)(int)v.x + q;
    *out++ = (unsigned __int128)p * q >> 64;
    *out++ = BITS(ulong, __builtin_elementwise_fma(x, y, 3.0) - (double)(long long)q);
    *out++ = x < y ? (long long)__builtin_floor(x) : -1;
    *out++ = pack(BITS(uint, (float)x), BITS(uint, (float)p));
    *out++ = pack(BITS(uint, g * h.yx), BITS(uint, g.xx - h));
    *out++ = pack(BITS(uint, (float)g.y), g.x < h.y);
    *out++ = pack(BITS(uint, __nvvm_ui2f_rz(v.x)), BITS(uint, __nvvm_add_rp_f(v.y >> 8, 0.3f)));
    *out++ = pack(__builtin_bswap32(v.z), BITS(uint, (float)(signed char)(v.w >> 16)));
    *out++ = ((GLOBAL const signed char *)inputs)[5 * ID] + ((GLOBAL const unsigned short *)inputs)[ID + 3];
}
