//! Shaders that are run, against values worked out by hand or by Rust's own mathematics.

use crate::execute;

/// Each row has globals, the body of `main` and the value that it gives `r`. The compiler cannot know that `one` is 1.
#[rustfmt::skip]
const PROGRAMS: &[(&str, &str, i32)] = &[
    // Order of evaluation.
    ("", "int i = one; r = i++ * 10 + i;", 12),
    ("int f(int a, int b) { return a * 10 + b; }", "int i = one; r = f(i, ++i);", 12),
    ("", "int a[3] = int[](0, 0, 0), i = one; a[i++] += 5; r = a[1] * 10 + i;", 52),
    ("", "int i = 0; bool b = one == 0 && ++i > 0 || ++i > 5; r = i * 10 + int(b);", 10),
    ("", "int i = 0, j = 0; r = one == 1 ? ++i : ++j; r += 10 * i + 100 * j;", 11),
    ("int n; int[2] f() { n++; return int[](1, 2); }", "n = 0; r = f().length(); r += 10 * n;", 12),
    // Parameters are copied in and out.
    ("int g; int f(int x) { g = 5; return x; }", "g = one; r = f(g);", 1),
    ("int g; void f(inout int x) { x = 2; g += 10; }", "g = one; f(g); r = g;", 2),
    ("int g[2]; int f(int a[2]) { g[1] = 9; return a[1]; }", "g = int[](0, one); r = f(g);", 1),
    ("void f(int a[2]) { a[0] = 9; }", "int a[2] = int[](one, 2); f(a); r = a[0];", 1),
    ("void f(out int x, inout int i) { x = 7; i = 0; }", "int a[2] = int[](0, 0), i = one; f(a[i], i); r = a[1];", 7),
    ("void f(out int x) { x = 3; }", "float y; f(y); r = int(y / 2 * 10);", 15),
    ("void f(inout ivec2 v) { v += ivec2(1, 20); }",
        "ivec3 v = ivec3(one); f(v.zx); r = v.x * 100 + v.y * 10 + v.z;", 2112),
    // Vectors, matrices, structs and arrays.
    ("", "ivec4 v = ivec4(1, 2, 3, 4); v.wzy[one] = 9; r = v.z * 10 + v.zyx.zy[one];", 92),
    ("", "mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6); r = int((m * vec2(one, 10)).z + (vec3(one) * m).y * 100);", 1563),
    ("", "mat3 m = mat3(mat2(one, 2, 3, 4)); r = int(m[1][0] * 100 + m[2][1] * 10 + m[2][2]);", 301),
    ("", "mat2 m = mat2(one, 2, 3, 4); m *= m; m[one][0]++; r = int(m[0].y * 100 + m[1].x);", 1016),
    ("", "mat3 m = mat3(2 * one, 0, 1, 1, 3, 0, 0, 1, 4); r = int(round(determinant(m) + 100 * inverse(m)[0][1]));",
        29),
    ("struct S { int i; vec2 v[2]; };",
        "S a = S(one, vec2[](vec2(0), vec2(1))), b = a; b.v[one].y++; r = int(a == b) + 2 * int(a != b);", 2),
    ("const int table[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };", "r = table[one][2] * 10 + int[](7, 8)[one];", 68),
    ("", "r = int(bvec2(0.5, 0).x) + int(-2.7 * one) * 10 + int(uint(-one) >> 31) * 100 + (-8 * one >> 1) * 1000;",
        -3919),
    // Scopes.
    ("", "int x = one; { int x = x + 1; r = x; } r = r * 10 + x;", 21),
    ("", "switch (one) { case 0: int x = 4; break; case 1: x = 6; r = x; }", 6),
    ("", "int i = 3 * one; while (bool more = i > 0) { r += i--; }", 6),
    ("int g = 4; int h = g + 1;", "g = one; r = g * 10 + h;", 15),
];

#[test]
fn programs_give_their_values() {
    for &(globals, body, value) in PROGRAMS {
        let text = format!("{globals} void main() {{ int one = data[0], r = 0; {body} data[0] = r; }}");
        assert_eq!(execute(&[&text], &[1]), [value], "{body}");
    }
}

#[test]
fn units_share_globals_and_functions() {
    let first =
        "int total; int a[]; void add(int); void main() { total = 1; a[0] = 2; add(data[0]); data[0] = total; }";
    let second =
        "int total; int a[]; int scale = 10; void add(int n) { a[4] = n; total += a[0] * scale + a[4] * a.length(); }";
    assert_eq!(execute(&[first, second], &[100]), [521]);
}

/// The functions that take several instructions, both when they are folded and when they run.
#[test]
fn built_in_functions_match_rusts() {
    type Reference = fn(f64) -> f64;
    const ANY: &[f32] = &[-7.5, -1.25, -0.6, -0.01, 0.0, 0.3, 0.9, 1.0, 2.5, 30.0];
    const UNIT: &[f32] = &[-0.99, -0.6, -0.01, 0.0, 0.3, 0.5, 0.9];
    let functions: &[(&str, &[f32], Reference)] = &[
        ("tan(x)", UNIT, f64::tan),
        ("asin(x)", UNIT, f64::asin),
        ("acos(x)", UNIT, f64::acos),
        ("atan(x)", ANY, f64::atan),
        ("atan(x, -2.0)", ANY, |x| x.atan2(-2.0)),
        ("atan(-0.5, x)", ANY, |x| (-0.5_f64).atan2(x)),
        ("sinh(x)", ANY, f64::sinh),
        ("cosh(x)", ANY, f64::cosh),
        ("tanh(4.0 * x)", ANY, |x| (4.0 * x).tanh()),
        ("asinh(x)", ANY, f64::asinh),
        ("acosh(x + 2.0)", UNIT, |x| (x + 2.0).acosh()),
        ("atanh(x)", UNIT, f64::atanh),
        ("exp(x)", ANY, f64::exp),
        ("log(x + 8.0)", ANY, |x| (x + 8.0).ln()),
        ("degrees(x)", ANY, f64::to_degrees),
        ("mod(x, 2.0)", ANY, |x| x.rem_euclid(2.0)),
        ("step(0.3, x)", ANY, |x| f64::from(x >= 0.3)),
        ("smoothstep(-1.0, 1.0, x)", UNIT, |x| 0.5 + 0.75 * x - 0.25 * x.powi(3)),
        ("distance(vec2(x, 1), vec2(0, 3))", ANY, |x| x.hypot(2.0)),
        ("normalize(vec2(x, 2)).x", ANY, |x| x / x.hypot(2.0)),
        ("cross(vec3(x, 2, 3), vec3(4, 5, 6)).y", ANY, |x| 12.0 - 6.0 * x),
        ("reflect(vec2(1, x), vec2(0, 1)).y", ANY, |x| -x),
        ("refract(vec2(x, -sqrt(1 - x * x)), vec2(0, 1), 0.5).y", UNIT, |x| -(1.0 - x * x / 4.0).sqrt()),
        ("unpackSnorm4x8(packSnorm4x8(vec4(0, 0, x, 1))).z", &[-2.0, -0.6, 0.3], |x| {
            (x.max(-1.0) * 127.0).round() / 127.0
        }),
    ];
    for &(call, arguments, reference) in functions {
        let count = arguments.len();
        let both = arguments.iter().enumerate().map(|(position, argument)| {
            format!(
                "{{ float x = intBitsToFloat(data[{position}]); data[{position}] = floatBitsToInt({call}); }}
                 {{ const float x = {argument:?}, y = {call}; data[{position} + {count}] = floatBitsToInt(y); }}"
            )
        });
        let twice = || arguments.iter().chain(arguments);
        let input: Vec<_> = twice().map(|argument| argument.to_bits() as i32).collect();
        let results = execute(&[&format!("void main() {{ {} }}", String::from_iter(both))], &input);
        for (&argument, bits) in twice().zip(results) {
            let found = f64::from(f32::from_bits(bits as u32));
            let wanted = reference(argument.into());
            assert!(
                (found - wanted).abs() <= 1e-5 * wanted.abs().max(1.0),
                "{call} at {argument}: {found}, not {wanted}"
            );
        }
    }
}
