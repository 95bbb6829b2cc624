//! The preprocessor, and what the caller passes in: macros, included files and specialisation constants.

use shaderlens::{Request, Source};

use crate::{assert_refused, compile, errors, ir, request};

fn writing(before: &str, value: &str) -> Request {
    request(&[("a.frag", &format!("#version 450\n{before}\nout int o; void main() {{ o = {value}; }}"))])
}

#[track_caller]
fn assert_writes(request: &Request, value: i32) {
    assert_eq!(ir(shaderlens::compile(request)), ir(shaderlens::compile(&writing("", &value.to_string()))));
}

#[test]
fn macros_expand_as_in_c() {
    for (before, expression, value) in [
        ("#define A B + 1\n#define B 2", "A * 3", 5),
        ("const int X = 4;\n#define X (X + 1)", "X", 5),
        ("#define F(x) x * 2\n#define G F", "G(G(3))", 12),
        ("#define F(x) 1\nconst int F = 7;", "F + F((a, b))", 8),
        ("#define CAT(a, b) a ## b", "CAT(1, 2) + CAT(, 3)", 15),
        ("#define LO\\\nNG 1\\\n0", "LONG", 10),
        (
            "#if 0\n#if 1 +\n' \"\n#endif\n#elif defined GL_core_profile && 7 / 2 == 3\n#define V 1\n#else\n\
             #error\n#endif",
            "V",
            1,
        ),
        ("#if 0 && 1 / 0\n#else\n#define V __VERSION__\n#endif", "V", 450),
        ("#line 70 3\n#if __LINE__ == 70\n#define V __LINE__ + __FILE__\n#endif", "V", 76),
    ] {
        assert_writes(&writing(before, expression), value);
    }
}

#[test]
fn the_caller_defines_macros() {
    let mut request = writing("", "SIZE");
    request.defines.insert("SIZE".into(), "3 + 4".into());
    assert_writes(&request, 7);
}

#[test]
fn included_files_are_read_once_and_blamed_by_name() {
    let including = |library: &str| {
        let mut request = writing("#include \"lib.glsl\"\n#include <lib.glsl>", "f()");
        request.includes.push(Source::new("lib.glsl", library));
        request
    };
    assert_writes(&including("#pragma once\nint f() { return 9; }"), 9);
    let compiled = shaderlens::compile(&including("#pragma once\nint f() { return x; }"));
    let place = errors(&compiled)[0].location.clone().unwrap();
    assert_eq!((place.file.as_str(), place.line), ("lib.glsl", 2));
    assert_refused(&shaderlens::compile(&including("#include \"lib.glsl\"")), "limit of 32 levels");
    assert_refused(&shaderlens::compile(&writing("#include \"no.glsl\"", "0")), "cannot find the file `no.glsl`");
}

#[test]
fn specialisation_constants_take_the_callers_values() {
    let with = |value: Option<&str>| {
        let text = "#version 450\nlayout(constant_id = 5) const int N = 2; int a[N * 2];
            layout(location = 0) out int o; void main() { if (N > 1) a[3] = 0; o = a.length(); }";
        let mut request = request(&[("a.frag", text)]);
        request.spec.extend(value.map(|value| ("5".into(), value.into())));
        shaderlens::compile(&request)
    };
    let writes = |value| {
        let text = format!(
            "#version 450\nlayout(constant_id = 0) const int N = 0; layout(location = 0) out int o;
                void main() {{ o = {value}; }}"
        );
        ir(compile("a.frag", &text))
    };
    assert_eq!(ir(with(None)), writes(4));
    assert_eq!(ir(with(Some("0x10"))), writes(32));
    assert_eq!(ir(with(Some("1"))), writes(2));
    assert_refused(&with(Some("0.5")), "does not fit");
}

#[test]
fn an_unknown_extension_is_refused_by_name() {
    assert_refused(&shaderlens::compile(&writing("#extension GL_NV_mesh_shader : require", "0")), "GL_NV_mesh_shader");
    assert_writes(&writing("#extension GL_NV_mesh_shader : enable", "0"), 0);
}

#[test]
fn a_precision_makes_a_source_without_a_version_webgl() {
    let version = |declaration: &str| {
        let text = format!("{declaration}\n#if __VERSION__ == 100\n#error WebGL\n#endif\nvoid main() {{}}");
        compile("a.frag", &text)
    };
    assert!(version("varying vec2 v;").ok);
    assert_refused(&version("precision mediump float;"), "WebGL");
    assert!(version("#ifdef GL_ES\nprecision mediump float;\n#endif").ok);
}
