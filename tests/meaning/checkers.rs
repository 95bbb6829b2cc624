//! Verify and `compare` say "same" only where they have seen it.

use shaderlens::{Emit, Request, Source, Verdict, Verification, compare, verify};

use crate::{request, text};

fn fragment(body: &str) -> Request {
    let declarations = "in float x; in float y; flat in int n; uniform int k; out vec4 o;";
    request("a.frag", &format!("#version 450\n{declarations}\nvoid main() {{ {body} }}"))
}

fn compared(before: &str, after: &str) -> Verification {
    let mut compared = compare(&fragment(before), &fragment(after), None);
    assert!(compared.ok, "{:#?}", compared.diagnostics);
    compared.stages.remove(0)
}

#[test]
fn a_small_result_is_held_to_its_own_size() {
    for (one, other) in [
        ("o = vec4(1e-5 * fract(x));", "o = vec4(0.0);"),
        ("o = vec4(1e-5 * fract(x));", "o = vec4(-1e-5 * fract(x));"),
        ("o = vec4(1e-20 * x, 0.0, 0.0, 1.0);", "o = vec4(2e-20 * x, 0.0, 0.0, 1.0);"),
        ("o = vec4(x > 0.5 ? 1.0 : 1e-6 * y);", "o = vec4(x > 0.5 ? 1.0 : 0.0);"),
    ] {
        assert_eq!(compared(one, other).verdict, Verdict::Differs, "{one}");
        assert_eq!(compared(other, one).verdict, Verdict::Differs, "{other}");
    }
}

#[test]
fn integers_that_are_stored_as_nans_are_not_taken_for_the_same() {
    let stored = |number: i32| format!("o = vec4(intBitsToFloat((n & 1) - {number}));");
    assert_eq!(compared(&stored(2), &stored(2)).verdict, Verdict::Same);
    assert_eq!(compared(&stored(2), &stored(9)).verdict, Verdict::Inconclusive);
}

#[test]
fn each_member_of_a_buffer_is_compared_as_its_own_type() {
    let kernel = |body: &str| {
        let block = "struct Item { int id; float size; }; buffer Data { uint count; vec2 range; Item items[]; };";
        request("a.comp", &format!("#version 450\nlayout(local_size_x = 1) in;\n{block}\nvoid main() {{ {body} }}"))
    };
    for (one, other, verdict) in [
        ("atomicMax(count, 1000000000u);", "atomicMax(count, 1000000001u);", Verdict::Differs),
        (
            "if (gl_WorkGroupID.x == 0) items[9].id = 3;",
            "if (gl_WorkGroupID.x == 0) items[9].id = 4;",
            Verdict::Differs,
        ),
        ("items[gl_WorkGroupID.x].size = 1.0;", "items[gl_WorkGroupID.x].size = 1.0000001;", Verdict::Same),
    ] {
        assert_eq!(compare(&kernel(one), &kernel(other), None).stages[0].verdict, verdict, "{one}");
    }
}

#[test]
fn cancellation_is_no_difference() {
    for (one, other) in [
        ("o = vec4(x * x - y * y);", "o = vec4((x - y) * (x + y));"),
        ("o = vec4(1e-3 * x);", "precise float sum = 1e-3 * x + 1.0; precise float back = sum - 1.0; o = vec4(back);"),
    ] {
        assert_eq!(compared(one, other).verdict, Verdict::Same, "{one}");
        assert_eq!(compared(other, one).verdict, Verdict::Same, "{other}");
    }
}

#[test]
fn one_job_that_cannot_tell_makes_the_verdict_inconclusive() {
    // Only the first job keeps `x` above zero.
    let looping = "float z = x; while (z <= -0.5) z *= 1.0 + 0.0 * y; o = vec4(z);";
    let verification = compared(looping, "o = vec4(abs(x));");
    assert_eq!(verification.verdict, Verdict::Inconclusive, "{}", verification.detail);
    assert!(verification.detail.contains("of 4 jobs agree, but on another it does not finish"));
}

#[test]
fn floats_that_leave_everything_undefined_are_made_positive() {
    let rooted = "o = vec4(y); if (sqrt(x) > 0.5) { while (o.x < 3.0) o += 1.0; }";
    assert_eq!(compared(rooted, rooted).verdict, Verdict::Same);
    assert_eq!(compared(rooted, &rooted.replace("vec4(y)", "vec4(-y)")).verdict, Verdict::Differs);
}

#[test]
fn undefined_results_agree_with_nothing() {
    assert_eq!(compared("vec4 unset; o = unset;", "o = vec4(x);").verdict, Verdict::Inconclusive);
}

#[test]
fn a_stage_that_one_program_lacks_is_not_passed_over() {
    let mut both = fragment("o = vec4(1.0);");
    let alone = both.clone();
    let outputs = "out float x; out float y; flat out int n;";
    both.sources
        .push(Source::new("a.vert", format!("#version 450\n{outputs} void main() {{ gl_Position = vec4(1); }}")));
    let verdicts: Vec<_> = compare(&both, &alone, None).stages.iter().map(|stage| stage.verdict).collect();
    assert_eq!(verdicts[0], Verdict::Inconclusive);
}

#[test]
fn a_job_indexes_within_the_arrays() {
    for (declarations, value) in [
        ("uniform transform { mat4 MVP; } Transform[2];", "Transform[Instance].MVP * Position"),
        ("uniform sampler2D maps[3]; uniform int pick;", "textureLod(maps[pick], Position.xy, 0.0)"),
        ("uniform vec4 bones[1];", "bones[Instance]"),
        ("const vec4 corners[2] = vec4[](vec4(1), vec4(2));", "corners[Instance - 1] + Position"),
    ] {
        let text = format!(
            "#version 410\n{declarations} in vec4 Position; in int Instance; void main() {{ gl_Position = {value}; }}"
        );
        let verified = verify(&request("a.vert", &text), None);
        assert_eq!(verified.stages[0].verdict, Verdict::Same, "{value}: {}", verified.stages[0].detail);
    }
}

#[test]
fn integers_that_are_no_indices_keep_their_variety() {
    let body = |factor| format!("float list[2] = float[](x, y); o = vec4(list[n] * float({factor}));");
    assert_eq!(compared(&body("k"), &body("min(k, 3)")).verdict, Verdict::Differs);
}

#[test]
fn verify_checks_the_code_without_the_skipped_passes() {
    let mut request = fragment("o = vec4(gl_FragCoord.y, x * 1.0, float(n / 7), 1.0);");
    request.options.insert("lower_wpos_ytransform".into(), true.into());
    let usual = text(&request, Emit::Asm);
    request.skip = vec!["lower_wpos_ytransform".into(), "opt_idiv_const".into()];
    assert_ne!(text(&request, Emit::Asm), usual);
    assert_eq!(verify(&request, None).stages[0].verdict, Verdict::Same);
}
