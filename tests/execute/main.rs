//! Shaders of our own, run as machine code and as IR, against values that Rust works out by itself.

#![cfg(not(target_arch = "wasm32"))]

mod arithmetic;
#[path = "../common/mod.rs"]
mod common;
mod control;
mod cooperative_matrices;
mod debugger;
mod exact;
mod extensions;
mod formats;
mod fragment;
mod halves;
mod harness;
mod jobs;
mod memory;
mod meshes;
mod multisampling;
mod profiler;
mod ray_queries;
mod register_peaks;
mod stages;
mod subgroup;
mod textures;
mod undefined;
