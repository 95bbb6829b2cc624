//! The dg2 target: its instruction set, its emulator and its back end, checked against Intel's assembler and ANV's code.
#![cfg(not(target_arch = "wasm32"))]

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod encoding;
#[path = "../kernels/host.rs"]
mod host;
mod iga;
mod kernels;
mod messages;
mod strictness;
