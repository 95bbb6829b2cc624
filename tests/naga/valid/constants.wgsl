// Each `//#` begins a module of its own. See `harness.wgsl`.

//# bitcast in a constant
// out: 40000000 3f800000 c0000000 ffffffff ffffffff fffffffb
const TWO = bitcast<f32>(0x40000000u);
const BITS = bitcast<vec2u>(vec2(1.0, -2.0));
const ALL = bitcast<u32>(-1i);
const HIGH = bitcast<u32>(0xffffffff);
fn test() { f(TWO); u(BITS.x); u(BITS.y); u(ALL); u(HIGH); i(bitcast<i32>(-5)); }

//# bitcast of halves in a constant
// out: 40000000 40003c00 44004200
enable f16;
const PAIR = bitcast<vec2h>(0x40003c00u);
const WORDS = bitcast<vec2u>(vec4h(1, 2, 3, 4));
fn test() { f(f32(PAIR.y)); u(WORDS.x); u(WORDS.y); }

//# mix, smoothstep and ldexp in constants
// out: 3fc00000 40800000 3e200000 41c00000 40800000 3fc00000 3f580000 3e200000
const A = mix(1.0, 3.0, 0.25);
const B = mix(vec3(0.0), vec3f(2, 4, 8), 0.5);
const C = smoothstep(0.0, 4.0, 1.0);
const D = ldexp(1.5, 4);
const E = ldexp(vec2f(1, 3), vec2(2, -1));
const F = smoothstep(vec2(2, 0), vec2(0, 2), vec2(0.5));
fn test() { f(A); f(B.z); f(C); f(D); f(E.x); f(E.y); f(F.x); f(F.y); }

//# built-ins of abstract operands in a function
// out: 40a00000 3e200000 41000000 40400000 c0000000 41000000 40000000 3dccc000
fn test() {
    let a = mix(0, 10, 0.5);
    var b = smoothstep(0.0, 1.0, 0.25);
    f(a); f(b); f(ldexp(1.0, 3)); f(mix(0.0, 2.0, 0.5) * f32(data[3])); f(determinant(mat2x2(1, 2, 3, 4)));
    f(ldexp(1.0, i32(data[3]))); f(mix(1, 2, f32(data[1]))); f(quantizeToF16(0.1));
}

//# an abstract result stays abstract
// out: 3 3f000000 3f800000
enable f16;
const HALF = mix(0.0, 1.0, 0.5);
const TINY = ldexp(1.0, -200);
fn test() { i(frexp(vec2h(1, 6)).exp.y); let h: f16 = HALF; f(f32(h)); f(TINY * 0x1p200); }

//# modf and frexp in constants
// out: 3f400000 40000000 bf000000 40400000 3f400000 4 6
const M = modf(2.75);
const V = modf(vec2f(-1.5, 3.25));
const R = frexp(12.0);
const S = frexp(vec2f(0.75, 40)).exp;
fn test() { f(M.fract); f(M.whole); f(V.fract.x); f(V.whole.y); f(R.fract); i(R.exp); i(S.y); }

//# modf and frexp of constants as values
// out: 2 40000000 3 3f000000
const M = modf(2.75f);
var<private> start = frexp(3);
fn test() { i(start.exp); let a = M; var b = frexp(6.0); b = frexp(f32(data[5])); let c = modf(1.5); f(a.whole); i(b.exp); f(c.fract); }

//# matrices in constants
// out: 40c00000 41700000 40c00000 40e00000 41200000 41900000 41f00000 40000000
const M = mat2x2(1.0, 2.0, 3.0, 4.0);
const T = transpose(mat2x3f(1, 2, 3, 4, 5, 6));
const P = M * M;
const V = M * vec2(1, 1);
const W = vec2(1, 1) * M;
const S = 2 * M - M * 0.5 + M;
const D = determinant(mat3x3f(2, 0, 1, 1, 3, 2, 1, 1, 4));
const E = determinant(mat4x4(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0));
fn test() { f(T[2].y); f(P[1][0]); f(V.y); f(W.y); f(S[1].y); f(D); f(E); f(mat2x2f(M)[0].y); }

//# packing in constants
// out: ffff8000 7f002081 ffff4000 7fffc001 c0003c00 42c02ff 4030201 47f0280 ff030201
const A = pack4x8unorm(vec4(0.0, 0.5, 1.0, 2.0));
const B = pack4x8snorm(vec4f(-1, 0.25, 0, 1));
const C = pack2x16unorm(vec2(0.25, 1));
const D = pack2x16snorm(vec2(-0.5, 1));
const E = pack2x16float(vec2(1, -2));
const F = array(pack4xI8(vec4(-1, 2, 300, 4)), pack4xU8(vec4(1, 2, 3, 260)));
const G = vec2(pack4xI8Clamp(vec4(-200, 2, 300, 4)), pack4xU8Clamp(vec4u(1, 2, 3, 260)));
fn test() { u(A); u(B); u(C); u(D); u(E); u(F[0]); u(F[1]); u(G.x); u(G.y); }

//# unpacking in constants
// out: 3f800000 bf800000 3f800000 3f800000 bf800000 c0000000 ffffff80 ff 3dccc000 447a0000
const A = unpack4x8unorm(0xff800040);
const B = unpack4x8snorm(0x807f00c0u);
const C = unpack2x16unorm(0xffff0000);
const D = unpack2x16snorm(0x80007fff);
const E = unpack2x16float(0xc0003c00);
const F = unpack4xI8(0x80ff017f);
const G = unpack4xU8(0x80ff017f);
const H = quantizeToF16(vec2(0.1, 1000.1));
fn test() { f(A.w); f(B.w); f(B.z); f(C.y); f(D.y); f(E.y); i(F.w); u(G.z); f(H.x); f(H.y); }

//# built-ins in sizes, attributes, labels and assertions
// out: 7 9
const N = u32(mix(2.0, 6.0, 0.5));
const_assert N == 4;
const_assert (N > 1) && (bitcast<u32>(1.0f) == 0x3f800000);
struct Padded { @size(u32(ldexp(1.0, 3))) a: u32, b: array<u32, N> }
fn test() {
    const LOCAL = unpack4xU8(0x04030201).z;
    var p: Padded;
    var a: array<u32, LOCAL>;
    p.b[3] = 7; a[2] = 9;
    switch data[3] { case LOCAL { u(p.b[data[3]]); } case bitcast<u32>(4i) { u(1); } default { u(0); } }
    u(a[data[2]]);
}

//# any constant expression as the operand
// out: 3e000000 3f666666 40c00000 40300000 3f800000
alias Color = vec3<f32>;
struct Light { color: Color, steps: array<i32, 2> }
const SUN = Light(Color(vec2(1, 0.5), 0.25), array(3, 4));
const A = mix(SUN.color.zyx, normalize(vec3(0, 3, 4)), f32(SUN.steps[1]) / 8);
const B = mix(sqrt(16.0), pow(2.0, 3.0), select(0.0, 0.5, all(vec2(1, 2) < vec2(3, 4)) || false));
const C = bitcast<f32>(((1u << 30) | (countOneBits(7u) << 20)) ^ 0);
fn test() { f(A.x); f(A.z); f(B); f(C); f(mix(Light().color.x, 2, 0.5)); }

//# names that hide a built-in or a constant
// out: 40400000 40000000 40800000 0 40000000 3f800000 40800000 41800000
const K = 0.5;
fn ldexp(a: f32, b: i32) -> f32 { return a + f32(b); }
fn blend(K: f32) -> f32 { return mix(0.0, 8.0, K); }
fn test() {
    f(ldexp(1.0, 2)); f(blend(0.25)); f(mix(0.0, 8.0, K));
    for (var K = 0.0; K < 0.5; K += 0.25) { f(mix(0.0, 8.0, K)); }
    { const K = K / 4; f(mix(0.0, 8.0, K)); }
    f(mix(0.0, 8.0, K));
    let K = mix(0.0, 2.0, K) + f32(data[1]);
    f(mix(0.0, 8.0, K));
}

//# constants in any order
// out: 41000000 3f000000
const LAST = mix(MIDDLE, 10.0, 0.5);
const MIDDLE = ldexp(FIRST, 1);
const FIRST = 3.0;
var<private> start = smoothstep(0.0, 16.0, LAST);
fn test() { f(LAST); f(start); }

//# abstract arithmetic
// out: 4 fffffffe 80000000 ffffffff 41200000 3fc00000 ffffffff 40400000 3f000000 41200000 3f000000 40000000 1f 40400000 3fc00000
const BIG = 1 << 40;
const LEAST = -9223372036854775807 - 1;
fn test() {
    i(BIG >> 38); i(LEAST / (1 << 62)); i(-2147483648); u(4294967295); f(1e300 / 1e299); f(7.5 % 2); i(-7 % 3);
    f(0x1.8p1); f(0x.8p0f); f(1e1f); f(.5); f(2.); i(0X1Fi); f(3f); f(1 + 0.5);
}

//# concrete arithmetic wraps
// out: 1 80000000 ffffffff 0 80000000 80000000
fn test() { u(4294967295u + 2u); i(2147483647i + 1i); u(0u - 1u); i(65536i * 65536i); i(-(-2147483647i - 1i)); i(abs(-2147483647i - 1i)); }

//# conversions of constants
// out: 3 fffffffd ffffffff ffffffff 1 0 1 7fffff80 0 2 3f800000 0 ee6b2800 ffffffff
fn test() {
    i(i32(3.9)); i(i32(-3.9f)); u(u32(-1i)); i(i32(4294967295u)); u(u32(true)); f(f32(false)); u(u32(bool(2))); i(i32(1e20f));
    u(u32(-4.0)); u(vec2u(vec2(1.5, 2.5)).y); f(vec3f(vec3(true)).z); u(u32(bool(0.0))); u(u32(4000000000)); u(u32(5e9));
}

//# constructors without types
// out: 0 0 40200000 3 40600000 3f800000 40400000 40400000 3
fn test() {
    let a = vec3(); let b: vec2u = vec2(); let c = array(1, 2.5); let d = array(vec2(1, 2), vec2(3u));
    let e = mat2x2(vec2(1, 2), vec2(3.5)); let g = vec4(vec2(1), 2, 3.0); let h = array(array(1, 2), array(3, 4.0));
    let m = mat2x2(mat2x2(1, 2, 3, 4)); let v = vec3(vec3(1, 2, 3));
    i(a.x); u(b.y); f(c[data[1]]); u(d[data[1]].x); f(e[1].y); f(g.y); f(h[data[1]][data[0]]); f(m[1].x); i(v.z);
}

//# short circuits in constants
// out: 0 1 1 0
const A = false && (1 / 0 == 0);
const B = true || array(1, 2)[1] == 2;
fn test() { const C = !A && B; u(u32(A)); u(u32(B)); u(u32(C)); var x: array<u32, u32(true && true)>; u(x[0]); }

//# short circuits of constants in a function
// out: 40400000 4
fn test() {
    if false && (1 / 0 == 0) { u(1); }
    let h = select(1, 2, true && true) * 1.5;
    f(h); u(select(3, 4, false || true));
}

//# constant vectors, indexed and swizzled
// out: 3 2 3f800000 0 7 1 3f800000 1 fffffffc 9 fffffffe 1e 8
const V = vec4(1, 2, 3, 4);
const NESTED = vec4(vec2(1u, 2u), vec2(3u));
const Z = vec3f();
const A = array<vec2f, 2>();
fn test() {
    i(V[data[2]]); u(NESTED.wzyx.z); f((Z + 1).y); f(A[1].y); i((V * 2 + V.wzyx).y); u((NESTED >> vec4(1)).w); f((-Z).x + 1);
    u(u32(any(V == vec4(3)))); i(select(V, -V, V > vec4(2)).w); i((10 - V).x); i((~V).x); i(dot(V, V)); i((vec2(1) << vec2(3)).x);
}

//# zero values in constants
// out: 0 0 0 0 0 0 0 3f800000
struct S { a: vec2f, m: mat2x2f, list: array<i32, 3> }
const Z = S();
fn test() { f(Z.a.y); f(Z.m[1].x); i(Z.list[2]); f((Z.m * vec2(1.0)).x); f(length(vec2f())); f(dot(Z.a, vec2(1))); i(Z.list[data[1]]); f(max(vec2f(), vec2(1)).x); }

//# numeric built-ins in constants
// out: 40000000 40000000 40400000 3f800000 40400000 41000000 bf800000 41200000 3f400000 3f000000 40a00000 40400000 40200000 3f800000 40000000 3f800000 bf800000 3f800000 bf800000 c0000000 3f800000 bf800000
const A = array(abs(-2.0), ceil(1.5), clamp(5, 0.0, 3), cross(vec3(1, 0, 0), vec3(0, 1, 0)).z, distance(1.0, 4.0), exp2(3), floor(-0.5),
    fma(2, 3, 4), fract(-0.25), inverseSqrt(4), length(vec2(3, 4)), log2(8), max(1, 2.5), min(1, 2.5), round(2.5), saturate(3), sign(-2.0),
    step(1, 2), trunc(-1.5), faceForward(vec2(1, 2), vec2(1), vec2(1)).y, reflect(vec2(1, -1), vec2(0, 1)).y, refract(vec2(0, -1), vec2(0, 1), 1).y);
fn test() { for (var n = 0; n < 22; n++) { f(A[n]); } }

//# integer built-ins in constants
// out: 1f 8 3 f 4 ffffffff 30 80000000 a fffffffe 3 ffffffff ffffffff ffffffff 5
const A = array(countLeadingZeros(1u), countOneBits(255u), countTrailingZeros(8u), extractBits(0xf0u, 4, 4), firstLeadingBit(16u),
    firstTrailingBit(0u), insertBits(0u, 3, 4, 2), reverseBits(1u), dot4U8Packed(0x01020304, 0x01010101), u32(dot4I8Packed(0xffu, 2u)),
    u32(countOneBits(7)), u32(firstLeadingBit(-1)), u32(sign(-3i)), u32(extractBits(-16, 4, 4)), clamp(7, 1u, 5));
fn test() { for (var n = 0; n < 15; n++) { u(A[n]); } }

//# a let is not a constant
// out: 7 0 2 80000000 8 4 3f800000 5 0 80000000 4 9 4 3 2 1
fn test() {
    let z = 0; let s = 33u; let m = 2147483647; let v = vec2(0u, 2u); let big = 3e38; let low = 5; let nine = 9u;
    i(7 / z); i(7 % z); i(1 << s); i(m + 1); u((vec2(8u) / v).x); u(8u >> s); f(min(big / 2, 1.0)); i(clamp(3, low, 9));
    u(extractBits(255u, s, nine)); i((-m - 1) / (z - 1));
    var x = 8; x /= z; x %= 3; x <<= s; i(x);
    let copy = z; i(9 / copy);
    for (let zero = 0; x > 0; x--) { i(x / zero); }
}

//# a let as an index out of bounds
// out: 5 5 6 40e00000 8
fn test() {
    let far = 9; let before = -1;
    var a = array(5, 5, 5); let v = vec2(6); var m = mat2x2f(7, 7, 7, 7);
    a[far] = 5; i(a[far]); i(a[before]); i(v[far]); f(m[far][far]); i(array(8, 8)[far]);
}

//# a let leaves the constant that it copies constant
// out: 2 3
fn test() {
    const N = 2u; const LIST = array(1u, 2u);
    let n = N; let list = LIST;
    var a: array<u32, N>; const SECOND = LIST[1];
    u(n + a[1]); u(list[0] + SECOND);
}

//# overrides in expressions
// out: 40400000 40000000 1 40c00000 4 5 7 40800000 7
override scale = 2.0;
override count: u32 = 3;
override blend = mix(scale, 4.0, 0.5);
override bits = bitcast<u32>(scale);
override both = count > 2 && scale < 3;
override zero = 0;
var<private> start = vec2(scale, blend) * 2;
var<private> list = array(count, count + 1);
var<workgroup> tile: array<u32, count * 2>;
var<workgroup> other: array<u32, count>;
fn test() {
    tile[5] = 4; other[2] = 1;
    let z = zero; var local = blend + 1;
    f(blend); u(bits); u(u32(both)); f(start.y); u(list[data[1]]); u(tile[data[5]] + other[2]); i(7 / z); f(local); u(array(4u, 5, 6, 7)[count]);
}

//# an override that nothing uses needs no value
// out: 1
override unused: f32;
override derived = unused * 2;
fn never() -> f32 { return derived; }
fn test() { u(1); }

//# conversions of abstract operands at run time
// out: 3f800000 40800000 40200000 2 40800000 41000000 3f800000 3 40a00000 41000000 40800000 11 41000000 42e00000
fn test() {
    let x = f32(data[2]); let n = data[1];
    f(clamp(x, 0, 1)); f(pow(2, x)); f(select(1, 2.5, n == 1)); i(1 << n); f((vec2(1, 2) * x).y); f((mat2x2(1, 2, 3, 4) * vec2(x)).x);
    f(step(1, x)); u(max(n, 3)); f(fma(x, 2, 1)); f(mix(vec2(0), vec2(4), x).x); f((mat2x2f(x, 0, 0, x) * 2)[0].x); u(insertBits(1, n, 4, 1));
    var v = vec2f(1); v *= 2; v += vec2(1, 2); v *= mat2x2(1, 0, 0, 2); f(v.y);
    var m = mat2x2f(1, 2, 3, 4); m *= 2; m += m; m *= m; f(m[0].x);
}
