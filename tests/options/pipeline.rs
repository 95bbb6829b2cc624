//! There is one pipeline: the trace, the listings, the engines and Verify agree on what the code is.

use shaderlens::{Emit, Phase, Request, TracedPass, compile, passes, targets};

use crate::{BUSY, assert_keeps_its_meaning, emit, request};

const LIT: &str = "#version 450
    in vec2 uv; in float fade; flat in int count; uniform sampler2D map; out vec4 colour;
    void main() {
        colour = vec4(0);
        for (int i = 0; i < (count & 3); i++) colour += texture(map, uv + float(i)) * vec4(uv, uv.yx) * 1.0;
        if (fade > 0.5) colour += textureLod(map, uv.yx, 0.0);
        colour *= fade;
    }";

/// A request for each target.
fn on_each_target(text: &str) -> Vec<Request> {
    let aim = |target: shaderlens::TargetInfo| {
        let mut request = request(text, &[]);
        request.target = target.name;
        request.preset = target.default_preset;
        request
    };
    graphics_targets().into_iter().map(aim).collect()
}

fn graphics_targets() -> Vec<shaderlens::TargetInfo> {
    targets().into_iter().filter(|target| target.stages.contains(&shaderlens::Stage::Fragment)).collect()
}

fn without(request: &Request, passes: &[&str]) -> Request {
    let mut request = request.clone();
    request.skip = passes.iter().map(|&name| name.into()).collect();
    request
}

fn trace(request: &Request) -> Vec<TracedPass> {
    emit(request, Emit::Trace).trace.unwrap().passes
}

/// The words of a listing that are mnemonics.
fn mnemonics(listing: &str) -> Vec<&str> {
    let first_words = listing.lines().filter_map(|line| line.split_whitespace().next());
    first_words.filter(|word| word.starts_with(char::is_alphabetic) && !word.ends_with(':')).collect()
}

#[test]
fn a_skipped_pass_is_skipped_in_the_back_end_too() {
    let text = "#version 450\nin float x; out float y; void main() { y = x * 1.0; }";
    for usual in on_each_target(text) {
        let unsimplified = without(&usual, &["opt_algebraic"]);
        assert!(trace(&unsimplified).iter().all(|pass| pass.name != "opt_algebraic"));
        let length = |request| mnemonics(&emit(request, Emit::Asm).asm.unwrap()).len();
        assert!(length(&unsimplified) > length(&usual));
    }
}

#[test]
fn the_trace_ends_in_the_code_that_is_shown() {
    for usual in on_each_target(LIT) {
        for request in [without(&usual, &["opt_cse", "opt_algebraic"]), usual] {
            let traced = trace(&request);
            let last = traced.last().unwrap();
            assert!(last.is_machine_code);
            assert_eq!(mnemonics(&last.ir), mnemonics(&emit(&request, Emit::Asm).asm.unwrap()));
        }
    }
}

#[test]
fn each_entry_of_a_trace_differs_from_the_one_that_it_started_from() {
    for request in on_each_target(LIT) {
        let traced = trace(&request);
        for pass in &traced[1..] {
            let base = &traced[pass.base.unwrap() as usize];
            assert!([Phase::Common, pass.phase].contains(&base.phase), "{} follows {}", pass.name, base.name);
            assert_ne!(base.ir, pass.ir, "{}", pass.name);
        }
        assert!([Phase::Final, Phase::Target].iter().all(|&phase| traced.iter().any(|pass| pass.phase == phase)));
    }
}

#[test]
fn a_back_ends_own_passes_can_be_skipped() {
    for (target, usual) in graphics_targets().into_iter().zip(on_each_target(LIT)) {
        let traced = trace(&usual);
        let busy: Vec<_> =
            target.passes.iter().filter(|pass| traced.iter().any(|entry| entry.name == pass.name)).collect();
        assert!(!busy.is_empty());
        for pass in busy {
            let request = without(&usual, &[pass.name]);
            assert!(trace(&request).iter().all(|entry| entry.name != pass.name));
            // In so small a shader, the scheduler finds the same order without it.
            if pass.name != "nvidia_sink" {
                assert_ne!(emit(&request, Emit::Bin).bin, emit(&usual, Emit::Bin).bin, "{}", pass.name);
            }
            assert_keeps_its_meaning(&request);
        }
    }
}

#[test]
fn no_output_needs_a_pass_that_can_be_skipped() {
    let names: Vec<_> = passes().iter().map(|pass| pass.name).collect();
    for (text, outputs) in [(BUSY, vec![Emit::Bin, Emit::Spirv, Emit::Glsl]), (LIT, vec![Emit::Wgsl, Emit::Msl])] {
        for usual in on_each_target(text) {
            for skipped in names.chunks(1).chain([&names[..]]) {
                let mut request = without(&usual, skipped);
                request.emit = Some(outputs.clone());
                let compiled = compile(&request);
                assert!(compiled.ok, "without {skipped:?}: {:#?}", compiled.diagnostics);
            }
        }
    }
}
