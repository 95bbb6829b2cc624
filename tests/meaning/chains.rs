//! A chain of `else if` or `?:` is length, not nesting.

use serde_json::json;
use shaderlens::{Emit, Engine};

use crate::{exported, request, run};

const ARMS: u32 = 300;

/// Arm `n` is chosen where `i <= n`, and gives `3 * n`; `tests` counts the conditions that are evaluated.
#[track_caller]
fn check(function_body: &str, counts_tests: bool) {
    let source = request(
        "a.vert",
        &format!(
            "#version 330\nin uint i; flat out uvec2 r; uint tests = 0u;
            bool at_most(uint n) {{ tests++; return i <= n; }}
            uint pick() {{ {function_body} }}
            void main() {{ r.x = pick(); r.y = tests; }}"
        ),
    );
    let inputs = [0, 1, 15, 16, 17, 31, 32, 200, ARMS - 1, ARMS, 5000];
    let expected = inputs.map(|i| json!([if i < ARMS { 3 * i } else { 1 }, u32::from(counts_tests) * ARMS.min(i + 1)]));
    for (request, engine) in
        [(source.clone(), Engine::Ir), (source.clone(), Engine::Gfx1100), (exported(&source, Emit::Wgsl), Engine::Ir)]
    {
        let ran = run(&request, engine, json!({"inputs": {"i": inputs}}));
        let results: Vec<_> = ran["outputs"].as_array().unwrap().iter().map(|vertex| vertex["r"].clone()).collect();
        assert_eq!(results, expected, "{engine}");
    }
}

fn arms(arm: impl Fn(u32) -> String) -> String {
    (0..ARMS).map(arm).collect()
}

#[test]
fn else_if() {
    check(&format!("uint x; {} x = 1u; return x;", arms(|n| format!("if (at_most({n}u)) x = 3u * {n}u; else "))), true);
}

#[test]
fn else_if_that_returns() {
    check(&format!("{} return 1u;", arms(|n| format!("if (at_most({n}u)) {{ return 3u * {n}u; }} else "))), true);
}

#[test]
fn conditional_with_effects() {
    check(&format!("return {} 1u;", arms(|n| format!("at_most({n}u) ? 3u * {n}u : "))), true);
}

#[test]
fn conditional_without_effects() {
    check(&format!("return {} 1u;", arms(|n| format!("i <= {n}u ? 3u * {n}u : "))), false);
}
