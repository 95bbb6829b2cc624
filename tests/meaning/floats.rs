//! An export leaves its arithmetic to the next compiler, and passes on what the source says about it.

use serde_json::json;
use shaderlens::{Emit, Engine, Preset, Request};

use crate::{exported, input, request, run, text, warnings};

fn fragment(expression: &str) -> Request {
    let head = "#version 450\nin float a, b, c; flat in int i; flat in double p, q; out float o;";
    request("a.frag", &format!("{head}\nvoid main() {{ o = float({expression}); }}"))
}

fn statement(request: &Request) -> String {
    text(request, Emit::Glsl).unwrap().lines().find_map(|line| line.trim().strip_prefix("o = ")).unwrap().into()
}

#[test]
fn no_drivers_lowerings_or_liberties_reach_an_export() {
    for expression in [
        "a / b",
        "a / 3.0",
        "mod(a, b)",
        "mod(a, 1.0)",
        "pow(a, b)",
        "pow(a, 2.0)",
        "mix(a, b, c)",
        "a * b + c",
        "a * 3.0 * 5.0",
        "a * 0.0",
        "a + 0.0",
        "1.0 / sqrt(a)",
        "float(p / q)",
        "float(sqrt(p))",
        "float(i / 7)",
    ] {
        for preset in [Preset::Radv, Preset::Intel, Preset::Asahi] {
            let mut source = fragment(expression);
            source.preset = preset;
            assert_eq!(statement(&source), format!("{expression};"), "{preset}");
        }
    }
}

#[test]
fn an_option_that_is_set_does() {
    for (option, value, expression, expected) in
        [("lower_fdiv", true, "a / b", "a * (1.0 / b);"), ("no_reassociation", false, "a * 3.0 * 5.0", "a * 15.0;")]
    {
        let mut source = fragment(expression);
        source.options.insert(option.into(), value.into());
        assert_eq!(statement(&source), expected);
    }
}

#[test]
fn precise_is_kept_or_gets_a_warning() {
    let mut source = request(
        "a.frag",
        "#version 450\nin vec3 v; out vec2 o; void main() { precise float s = v.x * v.y + v.z; o = vec2(s, v.x * v.z); }",
    );
    let hlsl = text(&source, Emit::Hlsl).unwrap();
    assert_eq!(hlsl.matches("    precise float ").count(), 2, "{hlsl}");
    assert!(text(&source, Emit::Msl).unwrap().contains("#pragma METAL fp contract(off)"));
    assert!(text(&source, Emit::Spirv).is_none_or(|text| text.matches("NoContraction").count() == 2));
    assert!(warnings(&source, Emit::Wgsl).contains("WGSL has no `precise`"));
    source.preset = Preset::Webgl2;
    assert!(warnings(&source, Emit::Glsl).contains("GLSL ES 3.00 has no `precise`"));
}

#[test]
fn spirv_relaxes_what_the_source_does_and_nothing_else() {
    for version in ["310 es", "450"] {
        let source = request(
            "a.frag",
            &format!(
                "#version {version}\nprecision highp float;
                layout(location = 0) in mediump float low; layout(location = 0) out vec3 o;
                float widened(float x) {{ return x; }}
                void main() {{ float high = low; o = vec3(sin(low), cos(high), sqrt(widened(low))); }}"
            ),
        );
        let Some(listing) = text(&source, Emit::Spirv) else { return };
        let is_relaxed = |what: &str| {
            let definition = listing.lines().find(|line| line.contains(what)).unwrap();
            listing.contains(&format!("OpDecorate {} RelaxedPrecision", definition.split_whitespace().next().unwrap()))
        };
        let found = ["%low =", " Sin ", " Cos ", " Sqrt ", "%o ="].map(is_relaxed);
        assert_eq!(found, [true, true, false, false, false], "{listing}");
    }
}

#[test]
fn wgsl_with_half_floats_enables_them() {
    assert!(text(&input("half-no-enable.wgsl"), Emit::Wgsl).unwrap().contains("enable f16;"));
}

#[test]
fn a_demoted_pixel_still_gives_its_neighbour_a_derivative_in_webgl() {
    let mut source = input("discard-then-derivative.wgsl");
    source.preset = Preset::Webgl2;
    let ran = run(&exported(&source, Emit::Glsl), Engine::Ir, json!({"size": [2, 1]}));
    assert_eq!(ran["outputs"], json!([null, {"result": [1.0, 1.0, 1.0, 1.0]}]));
}

#[test]
fn a_test_for_nan_or_infinity_sees_what_the_arithmetic_makes() {
    let source = request(
        "a.comp",
        "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer B { float x; uint found[3]; };
        void main() { float d = x - x; found = uint[](uint(isnan(d)), uint(isnan(x * 0.0)), uint(isinf(log2(exp2(x))))); }",
    );
    for engine in [Engine::Ir, Engine::Gfx1100] {
        let ran = run(&source, engine, json!({"buffers": {"B": {"words": [f32::INFINITY.to_bits(), 0, 0, 0]}}}));
        assert_eq!(ran["buffers"]["B"]["words"], json!([f32::INFINITY.to_bits(), 1, 1, 1]), "{engine}");
    }
}
