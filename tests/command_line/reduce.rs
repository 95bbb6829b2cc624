//! Shrinking a shader for a bug report.

use serde_json::json;
use shaderlens::{Engine, Request, Source};

use crate::{CHEAP, folder, run};

const MARCH: &str = include_str!("../../www/examples/raymarch.frag");

#[test]
fn a_refused_shader_shrinks_to_what_is_refused() {
    let text = "\u{feff}#version 450\r
#extension GL_EXT_shader_realtime_clock : require\r
/* café */ uniform float gain; // unused\r
#ifdef MISSING\r
#error no\r
#else\r
out vec4 colour;\r
#endif\r
float wave(float x) { for (int i = 0; i < 4; i++) x = sin(x * gain); return x; }\r
void main() {\r
    float a = wave(gl_FragCoord.x);\r
    if (a > 0.5) { colour = vec4(a, a * 2.0 + float(clockRealtime2x32EXT().x), 0.0, 1.0); } else { discard; }\r
}\r\n";
    let here = folder(&[("a.frag", text)]);
    let reduced = run(&here, "reduce a.frag --target dg2 --message clock -o small", "");
    assert_eq!(reduced.status, 0, "{}", reduced.errors);
    let small = std::fs::read_to_string(here.path().join("small/a.frag")).unwrap();
    assert!(run(&here, "compile small/a.frag --target dg2", "").errors.contains("clock"));
    assert!(small.len() < 40, "{small}");

    let small = run(&here, "reduce a.frag --target dg2 --message support", "").out;
    assert!(small.contains("clockRealtime2x32EXT()") && !small.contains("wave") && !small.contains("#if"), "{small}");
    assert!(small.len() < 150, "{small}");
}

#[test]
fn a_sound_shader_has_nothing_to_reduce() {
    let reduced = run(&folder(&[("a.frag", CHEAP)]), "reduce a.frag", "");
    assert!(reduced.status == 1 && reduced.out.is_empty() && reduced.errors.contains("nothing to reduce"));
}

#[test]
fn a_result_replaces_neither_its_source_nor_another_result() {
    let broken = "#version 450\nvoid main() { nope; }";
    let here = folder(&[("a.frag", broken)]);
    std::fs::create_dir(here.path().join("other")).unwrap();
    std::fs::write(here.path().join("other/a.frag"), broken).unwrap();
    for arguments in ["a.frag -o .", "a.frag -o other/..", "a.frag other/a.frag -o small"] {
        assert_eq!(run(&here, &format!("reduce --message nope {arguments}"), "").status, 2, "{arguments}");
    }
    assert_eq!(std::fs::read_to_string(here.path().join("a.frag")).unwrap(), broken);
}

#[test]
fn blanks_stay_where_they_are_the_fault() {
    let here = folder(&[("a.frag", "\u{a0}void main() {}\n")]);
    let reduced = run(&here, "reduce a.frag --message no-break", "");
    assert_eq!(reduced.status, 0, "{}", reduced.errors);
    assert!(run(&here, "check - --stage frag", &reduced.out).errors.contains("no-break"), "{}", reduced.out);
}

#[test]
fn a_shader_shrinks_while_it_keeps_a_result() {
    // It stands in for a wrong result: the code must run, and use a certain instruction.
    let still_fails = |request: &Request| {
        let compiled = shaderlens::compile(request);
        let has_root = compiled.ok && compiled.stages[0].asm.as_ref().unwrap().contains("v_sqrt_f32");
        has_root
            && shaderlens::run(
                request,
                Engine::Ir,
                &serde_json::from_value(json!({"step_limit": 100_000})).unwrap(),
                None,
            )
            .ok
    };
    let request = Request::new([Source::new("a.frag", MARCH)]);
    assert!(still_fails(&request));
    let smallest = shaderlens::reduce(&request, still_fails);
    assert!(still_fails(&smallest));
    assert!(smallest.sources[0].text.len() < MARCH.len() / 2, "{}", smallest.sources[0].text);
}

#[test]
fn any_text_can_be_reduced() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = [
        "{", "}", "(", ")", "[", "#if", "#else", "#endif", "\n", " ", "/*", "*/", "//", "é", "else", ";", ",", "+",
        "\\",
    ];
    for _ in 0..300 {
        let text: String = (0..40).map(|_| random.choice(pieces).unwrap()).collect();
        let request = Request::new([Source::new("a.frag", text.clone() + "x")]);
        let smallest = shaderlens::reduce(&request, |attempt| attempt.sources[0].text.contains('x'));
        assert!(smallest.sources[0].text.contains('x') && smallest.sources[0].text.len() <= text.len() + 1);
    }
}
