//! An invariant output has the same bits in every shader that computes it by the same expression.

use serde_json::{Value, json};
use shaderlens::{Emit, Engine, Preset, Request};

use crate::{compile, exported, input, request, run};

/// The product needs 25 bits, so the sum is 0 if the product is rounded first, and 1 if it is not.
const OPERANDS: [f32; 3] = [4097.0, 4097.0, -16_785_408.0];

fn position(request: &Request, engine: Engine) -> Value {
    let [a, b, c] = OPERANDS;
    let words = [a, b, c, 0.0].map(f32::to_bits);
    let block = compile(request, Emit::Ir).layout.unwrap().blocks.remove(0).name;
    let job = match block.as_str() {
        "" => json!({"vertices": 1, "uniforms": {"a": [a], "b": [b], "c": [c]}}),
        _ => json!({"vertices": 1, "buffers": {block: {"words": words}}}),
    };
    run(request, engine, job)["outputs"][0]["gl_Position"].clone()
}

#[track_caller]
fn assert_alike(passes: [Request; 2]) {
    for preset in [Preset::Radv, Preset::Intel, Preset::LowerAll, Preset::LowerNone] {
        let passes = passes.clone().map(|mut pass| {
            pass.preset = preset;
            pass
        });
        let exports = [Emit::Glsl, Emit::Wgsl].map(|emit| passes.each_ref().map(|pass| exported(pass, emit)));
        for [first, second] in exports.iter().chain([&passes]) {
            for engine in [Engine::Ir, Engine::Gfx1100] {
                let position = |pass| position(pass, engine);
                assert!(position(first)[0].is_number());
                assert_eq!(position(first), position(second), "{preset}, {engine}:\n{}", first.sources[0].text);
            }
        }
    }
}

fn pair(body: &str) -> [Request; 2] {
    ["", "extra = product;"].map(|more| {
        let head = "#version 450\ninvariant gl_Position; uniform float a, b, c; out float extra;";
        request("a.vert", &format!("{head}\nvoid main() {{ float product = a * b; {body} {more} }}"))
    })
}

#[test]
fn a_product_that_one_shader_also_outputs() {
    assert_alike([input("invariant-depth-pass.vert"), input("invariant-colour-pass.vert")]);
}

#[test]
fn in_wgsl() {
    assert_alike(["depth", "colour"].map(|entry_point| {
        let mut request = input("invariant-pair.wgsl");
        request.entry_point = Some(entry_point.into());
        request
    }));
}

#[test]
fn a_condition_that_chooses_the_value() {
    assert_alike(pair("gl_Position = vec4(2); if (product + c > 0.5) gl_Position = vec4(3);"));
}

#[test]
fn a_condition_that_ends_a_loop() {
    assert_alike(pair("float n = 0.0; while (n < product + c) n += 1.0; gl_Position = vec4(n);"));
}

#[test]
fn a_loop_that_only_one_shader_unrolls() {
    let body =
        "float sum = 0.0; for (int i = 1; i < 9; i++) sum += mix(0.1, 7.7, float(i) / 4.1); gl_Position = vec4(sum);";
    let [unrolled, mut rolled] = pair(body);
    rolled.options.insert("max_unroll_iterations".into(), 0.into());
    assert_eq!(position(&unrolled, Engine::Gfx1100), position(&rolled, Engine::Gfx1100));
}
