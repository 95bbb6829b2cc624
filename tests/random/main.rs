//! Seeded random programs, which are valid, end, and have no undefined behaviour, give the same results in every way
//! that they can be run. A failure is shrunk before it is shown.
//!
//! `SHADERLENS_SEEDS=0..20000 cargo test --release --test random engines` runs more than the usual few.

#![cfg(not(target_arch = "wasm32"))]

mod choices;
#[path = "../common/mod.rs"]
mod common;
mod compare;
#[path = "../common/cuda/mod.rs"]
mod cuda;
mod expression;
mod fragment;
mod mutations;
mod program;
mod spirv;
mod statement;
mod types;
#[path = "../common/vulkan.rs"]
mod vulkan;
mod written;

use std::ops::Range;
use std::path::Path;

use ash::vk::DescriptorType;

use choices::Choices;
use compare::Outcome;
use fragment::generate_fragment;
use program::{LANES, Program, generate, generate_portable};

fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("SHADERLENS_SEEDS").map_or(usual, |range| {
        let (start, end) = range.split_once("..").expect("SHADERLENS_SEEDS is a range, such as 0..100");
        start.parse().unwrap()..end.parse().unwrap()
    })
}

fn compute_or_vertex(choices: &mut Choices) -> Program {
    generate(choices, LANES)
}

/// Goes on after a failure, and shrinks only the first.
fn check_each(seeds: Range<u64>, generate: impl Fn(&mut Choices) -> Program, check: impl Fn(&Program, u64) -> Outcome) {
    let mut failed = Vec::new();
    let mut first = None;
    for seed in seeds {
        let mut choices = Choices::seeded(seed);
        let program = generate(&mut choices);
        if let Err(fault) = check(&program, seed) {
            eprintln!("seed {seed}, in {}: {}", fault.0, fault.1.lines().next().unwrap_or_default());
            failed.push(seed);
            first.get_or_insert((choices, program, fault));
        }
    }
    let Some((choices, mut smallest, (way, mut fault))) = first else { return };
    choices.shrink(|choices| {
        let program = generate(choices);
        let Some((_, again)) = check(&program, failed[0]).err().filter(|again| again.0 == way) else { return false };
        if program.text.len() <= smallest.text.len() {
            smallest = program;
            fault = again;
        }
        true
    });
    panic!(
        "seeds {failed:?} fail. The first, in {way}: {fault}\n{}\n{}",
        smallest.earlier_stage.unwrap_or_default(),
        smallest.text
    );
}

#[test]
fn the_engines_agree() {
    check_each(seeds(0..64), compute_or_vertex, Program::check_engines);
}

#[test]
fn rdna2_and_rdna4_agree() {
    check_each(seeds(0..32), compute_or_vertex, Program::check_rdna2_and_rdna4);
}

#[test]
fn dg2_agrees_at_each_width() {
    check_each(seeds(0..32), compute_or_vertex, Program::check_dg2);
    // Its options leave a branch that yields 64 bits for the back end to flatten.
    check_each(1440..1441, compute_or_vertex, Program::check_dg2);
}

#[test]
fn nvidia_agrees() {
    check_each(seeds(0..32), compute_or_vertex, Program::check_nvidia);
    // A loop's only `continue` is inside a divergent branch.
    check_each(3665..3666, compute_or_vertex, Program::check_nvidia);
}

#[test]
fn silicon_agrees() {
    let Some(gpu) = cuda::Gpu::open() else { return };
    check_each(seeds(0..200), compute_or_vertex, |program, _| program.check_silicon(&gpu));
    check_each(seeds(0..200), generate_portable, |program, _| program.check_silicon(&gpu));
}

#[test]
fn llvmpipe_agrees() {
    let asks_size = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer Out { uint size; }; void main() { size = gl_SubgroupSize; }";
    let Some((device, code)) = vulkan::lavapipe().zip(common::through_glslang("comp", asks_size)) else { return };
    let buffer = vulkan::Binding { number: 0, kind: DescriptorType::STORAGE_BUFFER, words: vec![0] };
    // A workgroup that is one subgroup there is one subgroup here.
    let lanes = device.dispatch(&code, &[buffer], &[0])[0][0];
    // Mesa 22.3 gets a comparison of a sign-extended `int` wrong in seed 1. Mesa 26.2 agrees with us.
    check_each(seeds(2..10), |choices| generate(choices, lanes), |program, _| program.check_llvmpipe(&device));
}

#[test]
fn spirv_agrees_with_its_source() {
    check_each(seeds(0..8), compute_or_vertex, |program, _| program.check_spirv());
}

#[test]
fn fragment_shaders_agree_on_every_target() {
    check_each(seeds(0..32), generate_fragment, |program, seed| {
        program.check_engines(seed)?;
        program.check_rdna2_and_rdna4(seed)?;
        program.check_dg2(seed)?;
        program.check_nvidia(seed)
    });
}

#[test]
fn fragment_shaders_agree_with_their_spirv() {
    check_each(seeds(0..8), generate_fragment, |program, _| program.check_spirv());
}

#[test]
fn what_is_written_is_read_back_alike() {
    check_each(seeds(0..24), generate_portable, |program, seed| {
        // For `tests/webgpu/meaning.test.js`, which runs them in Chromium.
        if let Some(folder) = std::env::var_os("SHADERLENS_CASES") {
            std::fs::write(Path::new(&folder).join(format!("{seed}.comp")), program.as_case()?).unwrap();
        }
        program.check_read_back()
    });
}

#[test]
fn what_is_written_runs_alike_on_mesa() {
    let Some(device) = vulkan::lavapipe() else { return };
    check_each(seeds(0..6), generate_portable, |program, _| program.check_written_on_mesa(&device));
}

#[test]
fn hlsl_means_to_glslang_what_its_source_does() {
    check_each(seeds(0..12), generate_portable, |program, _| program.check_hlsl());
}

#[test]
fn a_failure_shrinks_to_what_causes_it() {
    let has_switch = |choices: &mut Choices| Some(generate(choices, LANES).text).filter(|text| text.contains("switch"));
    let mut starts = (0..).map(Choices::seeded);
    let (choices, text) = starts.find_map(|mut choices| has_switch(&mut choices).map(|text| (choices, text))).unwrap();
    let mut statements = text.matches(';').count();
    choices.shrink(|choices| {
        has_switch(choices).inspect(|text| statements = statements.min(text.matches(';').count())).is_some()
    });
    assert!(statements <= generate(&mut Choices::default(), LANES).text.matches(';').count() + 8, "{statements}");
}
