//! WGSL that is long, and WGSL that is deep.

use shaderlens::Engine;

use crate::valid::results;
use crate::{rejection, request};

/// naga recurses over expressions, and a thread of a test has less stack than the command or the WebAssembly.
fn with_the_products_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

fn joined(count: u32, separator: &str, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_table_can_have_thousands_of_constants() {
    let squares = joined(4096, ",", |n| (n * n).to_string());
    let pairs = joined(3000, ",", |n| format!("Pair({n}, {n}.5)"));
    let text = format!(
        "struct Pair {{ a: u32, @align(16) b: f32 }}
        const SQUARES = array<u32, 4096>({squares});
        const ABSTRACT = array({squares});
        const PAIRS = array({pairs});
        var<private> copy = SQUARES;
        fn test() {{
            let n = data[3] * 900;
            copy[n]++;
            u(SQUARES[n]); u(SQUARES[4095]); u(ABSTRACT[7]); i(ABSTRACT[n]); u(copy[n]); u(PAIRS[n].a); f(PAIRS[n].b);
        }}"
    );
    let square = 2700 * 2700;
    let expected = [square, 4095 * 4095, 49, square, square + 1, 2700, 2700.5f32.to_bits()];
    assert_eq!(results("tables", &text, Engine::Ir), expected);
}

#[test]
fn a_chain_can_have_thousands_of_arms() {
    let arms = joined(2000, " else ", |n| format!("if n <= {n} {{ return {}; }}", 3 * n));
    let text = format!(
        "fn pick(n: u32) -> u32 {{ {arms} else {{ return 7; }} }}
        fn test() {{ for (var n = 0u; n < 4; n++) {{ u(pick(data[n] * 800 + 15)); }} }}"
    );
    for engine in [Engine::Ir, Engine::Gfx1100] {
        assert_eq!(results("chain", &text, engine), [45, 2445, 4845, 7]);
    }
}

#[test]
fn a_long_chain_takes_one_arm_and_stops_testing() {
    let arms =
        joined(40, " else ", |n| format!("if is({n}) {{ u({n}); if k == 1 {{ continue; }} if k == 2 {{ break; }} }}"));
    let text = format!(
        "var<private> wanted: u32; var<private> tests: u32;
        fn is(n: u32) -> bool {{ tests++; return n >= wanted; }}
        fn test() {{ for (var k = 0u; k < 9; k++) {{ wanted = 16 * k + data[1]; {arms} u(100); }} u(tests); }}"
    );
    assert_eq!(results("chain", &text, Engine::Ir), [1, 100, 17, 33, 2 + 18 + 34]);
}

#[test]
fn a_function_can_have_thousands_of_statements() {
    let steps = joined(3000, "\n", |n| format!("let v{} = v{n} * 3 + v{}; sum += v{n} ^ {n};", n + 1, n / 2));
    let text = format!(
        "fn test() {{ let v0 = data[5]; var sum = 0u; for (var k = 0; k < 2; k++) {{ {steps} u(v3000); }} u(sum); }}"
    );
    let mut values = vec![5u32];
    let mut sum = 0u32;
    for n in 0..3000 {
        values.push(values[n].wrapping_mul(3).wrapping_add(values[n / 2]));
        sum = sum.wrapping_add(values[n] ^ n as u32);
    }
    assert_eq!(results("statements", &text, Engine::Ir), [values[3000], values[3000], sum.wrapping_mul(2)]);
}

#[test]
fn constants_can_depend_on_thousands_of_later_ones() {
    let constants = joined(20_000, "\n", |n| format!("const c{n} = c{} + 2;", n + 1));
    let text = format!("{constants} const c20000 = 1; fn test() {{ u(c0); }}");
    assert_eq!(results("constants", &text, Engine::Ir), [40_001]);
}

#[test]
fn what_is_as_deep_as_chromium_allows_compiles() {
    with_the_products_stack(|| {
        let sum = format!("fn test() {{ let x = data[1]; u(x{}); }}", " + x".repeat(500));
        assert_eq!(results("sum", &sum, Engine::Ir), [501]);
        let blocks = format!("fn test() {{ {}u(1);{} }}", "{".repeat(126), "}".repeat(126));
        assert_eq!(results("blocks", &blocks, Engine::Ir), [1]);
        let brackets = format!("fn test() {{ u({}data[2]{}); }}", "abs(".repeat(60), ")".repeat(60));
        assert_eq!(results("brackets", &brackets, Engine::Ir), [2]);
    });
}

#[test]
fn what_is_deeper_or_larger_names_a_limit() {
    with_the_products_stack(|| {
        let doubling = joined(40, "", |n| format!("const a{} = array(a{n}, a{n});", n + 1));
        for text in [
            format!("fn f(x: u32) {{ _ = x{}; }}", " + x".repeat(100_000)),
            format!("fn f(x: u32) {{ _ = {}x; }}", "(".repeat(100_000)),
            format!("fn f(x: i32) {{ _ = {}x; }}", "-".repeat(100_000)),
            format!("fn f() {}", "{".repeat(100_000)),
            format!("alias A = {}u32{};", "array<".repeat(100_000), ">".repeat(100_000)),
            format!("const a0 = 1; {doubling}"),
        ] {
            let message = rejection(&request("a.wgsl", &text));
            assert!(message.contains("than the limit of"), "{}: {message}", &text[..40]);
        }
    });
}
