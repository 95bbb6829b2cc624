//! The gfx1100 instruction set and its emulator, checked against LLVM.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod encoding;
mod llvm;
mod samples;
