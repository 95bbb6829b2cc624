//! AMD's instruction sets and their emulator, checked against LLVM.
#![cfg(not(target_arch = "wasm32"))]

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod encoding;
mod fixed_function;
mod graphics;
mod kernels;
mod llvm;
mod samples;
mod streamout;
mod strictness;

use amd::generation::{Generation, RDNA2, RDNA3, RDNA4};
use amd_emulator::Model;

const GENERATIONS: [&Generation; 3] = [&RDNA2, &RDNA3, &RDNA4];

fn model(generation: &Generation) -> &'static Model {
    Model::of(generation.family)
}
