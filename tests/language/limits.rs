//! A source past a limit gets an error that names the limit, and one just within compiles.

use shaderlens::Compiled;

use crate::{assert_refused, errors, request};

/// Compiles with the stack that the WebAssembly build has.
fn compile(globals: &str, body: &str) -> Compiled {
    let text = format!("#version 450\nin float x; out float o;\n{globals}\nvoid main() {{ {body} }}");
    let mut request = request(&[("a.frag", &text)]);
    request.emit = Some(Vec::new());
    std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || shaderlens::compile(&request))
        .unwrap()
        .join()
        .unwrap()
}

fn numbered(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|number| line(number, number + 1)).collect()
}

#[test]
fn nesting_is_bounded() {
    for (open, inside, close) in [
        ("(", "x", ")"),
        ("- ", "x", ""),
        ("sin(", "x", ")"),
        ("o = ", "x", ""),
        ("x > 0 ? x : ", "x", ""),
        ("{", "o = x;", "}"),
        ("if (x > 0) ", "o = x;", ""),
        ("if (x > 0) o = 1; else ", "o = x;", ""),
        ("while (o < x) {", "o++;", "}"),
        ("", "x", ".x"),
    ] {
        let nest = |depth| compile("", &format!("{}{inside}{};", open.repeat(depth), close.repeat(depth)));
        assert!(nest(190).ok, "{open}");
        assert_refused(&nest(50_000), "limit");
    }
}

#[test]
fn length_is_not_nesting() {
    assert!(compile("", &format!("o = x{};", " + x".repeat(50_000))).ok);
    assert!(compile("", &numbered(3000, |n, _| format!("if (x == {n}) return; o++;"))).ok);
    assert!(
        compile("", &format!("switch (int(x)) {{ {} }}", numbered(3000, |n, _| format!("case {n}: o = {n}; break;"))))
            .ok
    );
    let table = numbered(20_000, |n, _| format!("{n},"));
    assert!(compile(&format!("const float table[] = {{ {table} }};"), "o = table[int(x)];").ok);
}

#[test]
fn macros_are_bounded() {
    let doubling = numbered(40, |n, next| format!("#define M{next} M{n} M{n}\n"));
    assert_refused(&compile(&doubling, "M40"), "macros expand to more than the limit");
    assert_refused(&compile("#define F(a) a", &format!("{}x{};", "F(".repeat(500), ")".repeat(500))), "limit");
    assert_refused(&compile(&format!("#if {}1\n#endif", "(".repeat(50_000)), ""), "limit");
}

#[test]
fn inlining_is_bounded() {
    let calls = |count, body: fn(usize) -> String| {
        let functions = numbered(count, |n, next| format!("void f{next}() {{ {} }}\n", body(n)));
        compile(&format!("void f0() {{}} {functions}"), &format!("f{count}();"))
    };
    assert_refused(&calls(60, |n| format!("f{n}(); f{n}();")), "grows past the limit");
    assert_refused(&calls(5000, |n| format!("f{n}();")), "nests deeper than the limit");
    assert!(calls(100, |n| format!("f{n}();")).ok);
}

#[test]
fn types_are_bounded() {
    assert_refused(&compile("float a[1 << 20][1 << 20];", ""), "limit");
    assert_refused(&compile("float a[1 << 20], b[1 << 20];", "a = b;"), "limit");
    let structs = |members: &'static str| {
        format!(
            "struct S0 {{ float f; }}; {}",
            numbered(100, |n, next| format!("struct S{next} {{ S{n} {members}; }};"))
        )
    };
    assert_refused(&compile(&structs("a"), ""), "levels of nesting");
    assert_refused(&compile(&structs("a, b"), ""), "members");
}

#[test]
fn sources_and_errors_are_bounded() {
    assert_refused(&compile(&" ".repeat(17 << 20), ""), "limit of 16 MiB");
    assert_eq!(errors(&compile("", &"o = true;\n".repeat(1000))).len(), 51);
}
