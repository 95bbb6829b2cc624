// Each `//#` begins a module of its own. See `harness.wgsl`.

//# a function that ends in a loop
// out: 10 1 2 3
fn grow(x: u32) -> u32 { var v = x; loop { if v > 9u { return v; } v *= 2u; } }
fn nested(x: u32) -> u32 { if x > 1 { loop { { return 1; } } } else { switch x { default { loop { return 2; } } } } }
fn inner() -> u32 { loop { loop { break; } switch 1 { default { break; } } return 3; } }
fn test() { u(grow(data[4])); u(nested(data[2])); u(nested(data[0])); u(inner()); }

//# statements after a jump
// out: 1 2 4
fn early() -> u32 { return 1; let x = 2; }
fn both(x: u32) -> u32 { if x > 0 { return 2; } else { return 3; } u(9); }
fn block() -> u32 { { return 4; } ; const_assert true; }
fn test() { u(early()); u(both(data[1])); u(block()); loop { break; u(7); } for (var n = 0; n < 2; n++) { continue; u(8); } return; u(6); }

//# a switch that returns from every case
// out: 5 6 6 1
fn pick(x: u32) -> u32 { switch x { case 0, 1, { return 5; } case 2, default: { return 6; } } }
fn test() { u(pick(data[1])); u(pick(data[2])); u(pick(data[7])); switch 1 { case 1u { u(1); } default { } } }

//# continuing blocks
// out: 0 2 3 7 8
fn test() {
    var n = 0u;
    loop {
        let step = n + 1;
        if n == 1 { continue; }
        u(n);
        continuing { for (var k = 0; k < 2; k++) { if k == 0 { continue; } break; } switch n { default { break; } } n = step; break if n > 3 || data[0] > 0; }
    }
    while n > 0 && data[1] == 1 { n--; }
    for (;;) { break; }
    for (u(7); n < 1; u(8)) { n++; }
}

//# pointers to every address space as parameters
// out: 45 8 2 7 1
struct Pair { a: u32, b: array<u32, 2> }
var<workgroup> tile: array<Pair, 2>;
var<workgroup> total: atomic<u32>;
var<private> own: Pair;
fn fetch(p: ptr<storage, array<u32>, read_write>, at: u32) -> u32 { return p[at] + arrayLength(p); }
fn word(p: ptr<storage, u32, read_write>) -> u32 { return *p; }
fn forward(p: ptr<storage, array<u32>, read_write>) -> u32 { return fetch(p, 2) + word(&p[3]); }
fn fill(p: ptr<workgroup, Pair>, x: u32) { p.b[1] = x; (*p).a++; }
fn count(p: ptr<workgroup, atomic<u32>>) -> u32 { atomicAdd(p, 2); return atomicLoad(p); }
fn set_to(p: ptr<private, u32>, q: ptr<function, u32>) { *p = 3; *q = 4; }
fn shared_by_all(p: ptr<workgroup, u32>) -> u32 { return workgroupUniformLoad(p); }
fn test() {
    var local = Pair();
    fill(&tile[data[1]], 8); set_to(&own.b[data[1]], &local.b[0]);
    u(forward(&data)); u(tile[1].b[1]); u(count(&total)); u(own.b[1] + local.b[0]); u(shared_by_all(&tile[1].a));
}

//# pointers in lets
// out: 2 7 2 7 f
fn test() {
    var a = array(vec2(1, 2), vec2(3, 4)); var n = 0;
    let p = &a[n]; n = 1; let q = &*p; let whole: ptr<function, array<vec2i, 2>> = &a;
    p.y = 7; q[0] += 1; (*whole)[1].x--; (a[1]).y = 9; *&n = 5; (n)++;
    i(a[0].x); i(a[0].y); i(whole[1].x); i(p.yx.x); i(n + a[1].y);
}

//# the order of evaluation
// out: 2 20 2c 9 a c
var<private> n = 0u;
fn next() -> u32 { n++; return n; }
fn test() {
    var a = array(0u, 0, 0, 0, 0, 0, 0, 0);
    a[next()] += next(); u(a[1]); u(n + next() * 10); u(next() * 10 + n);
    n += next(); u(n); _ = next() > 0 || next() > 0; u(n); u(select(next(), next(), next() > 0));
}

//# phony assignments and unused results
// out: 1 1
fn one() -> u32 { u(1); return 1; }
var<workgroup> total: atomic<u32>;
fn test() { _ = one(); one(); _ = &data; _ = 1; _ = 1.5; _ = vec2(1, 2); _ = &total; atomicAdd(&total, 1); atomicLoad(&total); _ = data[0]; _ = array(1, 2); }

//# diagnostic filters everywhere
// out: 1 2 3 4 5
diagnostic(off, derivative_uniformity);
diagnostic(warning, some.rule);
@diagnostic(off, subgroup_uniformity) fn helper() @diagnostic(off, derivative_uniformity) { u(1); }
fn test() {
    helper();
    @diagnostic(off, derivative_uniformity) { u(2); }
    @diagnostic(off, derivative_uniformity) if data[1] == 1 @diagnostic(info, derivative_uniformity) { u(3); } else @diagnostic(off, derivative_uniformity) { }
    @diagnostic(off, derivative_uniformity) for (var n = 0; n < 1; n++) { u(4); }
    @diagnostic(off, derivative_uniformity) while false { }
    @diagnostic(off, derivative_uniformity) switch 1 @diagnostic(off, derivative_uniformity) { default @diagnostic(off, derivative_uniformity) { u(5); } }
    @diagnostic(off, derivative_uniformity) loop @diagnostic(off, derivative_uniformity) { continuing @diagnostic(off, derivative_uniformity) { break if true; } }
}

//# lists of extensions
// out: 40000000
enable f16, subgroups,;
enable
    subgroups /* again */ ;
requires readonly_and_readwrite_storage_textures, packed_4x8_integer_dot_product, unrestricted_pointer_parameters, pointer_composite_access;
// enable subgroups; in a comment
fn test() { f(f32(subgroupAdd(2h))); }

//# trailing commas, stray semicolons and nested comments
// out: 4 0
;;
struct S { @align(8,) @size(16,) a: u32, b: array<vec2<u32,>, 2,>, };
alias P = ptr<function, u32,>;
var<private,> x: u32;
fn add(a: u32, b: u32,) -> u32 { ;; return a + b; };
/* outer /* inner */ still outer */
fn test() { var<function,> s = S(1, array(vec2(2, 3,), vec2u(),),); u(add(s.a, s.b[0].y,)); u(bitcast<u32,>(x,)); }
@compute @workgroup_size(1, 1, 1,) fn other(@builtin(local_invocation_index,) index: u32,) {}

//# comparisons that look like templates
// out: 1 1 1 2 0
fn two(a: bool, b: bool) -> u32 { return u32(a) + 2 * u32(b); }
fn test() {
    let a = data[1]; let b = data[2];
    u(two((a < b), a > b)); u(u32(a < b || b > a)); u(u32(a<<b>a)); var v: array<vec2<u32>,(4>>1)>= array(vec2(a), vec2(b)); u(v[1].x); i(i32(a)---1);
}

//# names that are built in, or not ASCII
// out: 5 3f800000 1
struct vec5 { f32: f32, array: u32 }
alias half = f32;
const größe = 3u;
fn 関数(min: u32, position: u32) -> u32 { let vec3 = min + position; let read = vec3; return read; }
fn test() { let sin = vec5(1, 2); let _a = sin.array; let storage: half = sin.f32; u(関数(größe, _a)); f(storage); let ptr = 1u; u(ptr); }

//# a predeclared type can be declared again
// out: 2 4 5
alias vec2f = vec2<u32>;
struct mat2x2 { a: u32 }
fn max(a: u32) -> u32 { return a + 1; }
fn test() { u(vec2f(1, 2).y); u(mat2x2(4).a); u(max(4)); }

//# aliases are the types that they name
// out: 3 3 2 2 2
alias Word = u32;
alias Words = array<Word, 2>;
alias Vector = vec2<Word>;
struct S { w: Words }
alias T = S;
fn sum(a: array<u32, 2>) -> Word { return a[0] + a[1]; }
fn nested(a: array<array<u32, 2>, 1>) -> Word { return a[0][1]; }
fn bump(p: ptr<function, array<u32, 2>>) { p[0]++; }
fn test() {
    var w = Words(1, 2); var plain: array<u32, 2> = w; bump(&w); w = plain;
    let t: T = S(plain); let all = array<Words, 1>(plain);
    u(sum(t.w)); u(Vector(3).x); u(Word(2.5)); u(nested(all)); u(array(w, plain)[1][1]);
}

//# else if with side effects in its conditions
// out: 0 1 2 3 0 1 2 3 67 c8
fn is(n: u32) -> bool { u(n); return data[3] == n; }
fn test() {
    for (var k = 0; k < 2; k++) {
        if is(0) { u(100); } else if is(1) { break; } else if is(2) && is(9) { u(102); } else if is(3) { if k == 0 { continue; } u(103); } else if is(4) { u(104); } else { u(105); }
        u(200);
    }
}

//# atomics
// out: ffffffff ffffffff 0 3
struct Counters { a: atomic<i32>, list: array<atomic<u32>, 2> }
var<workgroup> c: Counters;
fn test() {
    atomicStore(&c.a, -2); atomicMax(&c.a, -1); atomicSub(&c.list[data[1]], 1);
    let r = atomicCompareExchangeWeak(&c.list[0], 1, 2); var copy = r; copy = atomicCompareExchangeWeak(&c.list[0], 5, 2);
    i(atomicExchange(&c.a, 3)); u(atomicLoad(&c.list[1])); u(r.old_value + u32(copy.exchanged)); i(workgroupUniformLoad(&c.a));
}

//# subgroup functions
// out: 1 1 3 4 3fc00000 2 1 3 5 0
enable subgroups;
fn test() {
    u(u32(subgroupElect())); u(subgroupBallot(true).x); u(subgroupBroadcast(data[3], 0)); i(subgroupBroadcastFirst(4)); f(subgroupAdd(1.5));
    u(subgroupShuffle(data[2], 0i)); u(u32(subgroupAll(true))); u(subgroupInclusiveMul(vec2(3u)).y); u(subgroupOr(5u)); i(subgroupExclusiveAdd(2));
    _ = quadBroadcast(1.0, 1); _ = quadSwapX(data[0]); _ = subgroupShuffleXor(1, 1); _ = subgroupShuffleUp(1u, 1); _ = subgroupBroadcast(1u, 1i);
}

//# operators on booleans and vectors
// out: 1 1 1 0 1 1 1 1 4 a 3f800000 4a 5 40a00000
fn test() {
    let t = data[1] == 1; let v = vec2(t, !t); var b = t; b &= false; b |= t;
    u(u32(t & b)); u(u32((v | !v).y)); u(u32((v == v).x)); u(u32(t != b)); u(u32(all(t))); u(u32(select(v, !v, t).y)); u(u32(select(false, true, t)));
    let n = vec2(data[5], data[7]); u((n % 3).y); u((20 / n).x); u((n << vec2(1)).x); f((vec2f(n) % 2.0).x); u(dot(n, n)); u(abs(n).x); f(-(-f32(n.x)));
}

//# bitcasts at run time
// out: 40000000 40003c00 40003c00 3f800000 1 3f800000 40000000 2 40800000
enable f16;
fn test() {
    let h = bitcast<vec2h>(data[1] + 0x40003bff); f(f32(h.y)); u(bitcast<u32>(h)); u(bitcast<vec2u>(vec4(h, h)).y);
    f(bitcast<f32>(bitcast<f32>(data[0] + 0x3f800000))); u(bitcast<u32>(1)); f(f32(bitcast<f16>(h.x))); f(f32(modf(h).whole.y)); i(frexp(h.y).exp); f(f32(ldexp(h.x, 2)));
}

//# assignment to a swizzle
// out: f a 9 f 3f800000 3
requires swizzle_assignment;
var<private> n = 0u;
fn next() -> u32 { n++; return n; }
fn test() {
    var v = vec4(1, 2, 3, 4); var a = array(vec3f(), vec3f(), vec3f()); let p = &v;
    v.zx = vec2(7, 8); v.xy += v.yx; p.wz *= 2; v.wzyx.xy = v.zw; a[next()].rgb = vec3(1, 2, 3); a[1].yz -= vec2(f32(next())); v.yx.x = 5; p.wzy[n] += 10;
    for (v.xy = v.yx; n < 3; v.zw += vec2(1)) { n++; }
    i(v.x); i(v.y); i(v.z); i(v.w); f(a[1].z); u(n);
}

//# indices are clamped
// out: 1 2 3 4 5 40c00000 0 7 2 40c00000 9 8 8
struct Neighbours { before: u32, list: array<u32, 2>, after: u32, m: mat2x2f, v: vec3u }
var<workgroup> tile: Neighbours;
var<private> own: Neighbours;
const TABLE = array(5, 6, 7);
fn test() {
    let far = data[7]; let negative = -i32(data[1]);
    var local: Neighbours;
    tile.list[far] = 1; own.list[negative] = 2; local.list[far] = 3; tile.v[far] = 4; local.v[far] = 5; own.m[far][far] = 6;
    u(tile.list[1]); u(own.list[1]); u(local.list[1]); u(tile.v.z); u(local.v.z); f(own.m[1].y); u(tile.after + own.before + local.after);
    i(TABLE[far]); u(vec3(far, 1, 2)[far]); f(own.m[negative].y); u(array(far, 9)[far]);
    data[far * 1000] = 8; u(data[63]); u(data[negative]); data[63] = data[62];
}
