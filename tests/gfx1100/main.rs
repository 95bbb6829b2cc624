//! The gfx1100 instruction set and its emulator, checked against LLVM.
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
mod strictness;
