//! Shaders of our own, run as machine code and as IR, against values that Rust works out by itself.

#![cfg(not(target_arch = "wasm32"))]

mod arithmetic;
mod control;
mod exact;
mod fragment;
mod harness;
mod jobs;
mod memory;
mod stages;
mod subgroup;
mod textures;
mod undefined;
