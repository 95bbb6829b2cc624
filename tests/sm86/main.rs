//! The NVIDIA targets: their instruction set, their emulator and their back end, checked against NVIDIA's disassembler
//! and the code of NVK and `ptxas`.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod compiled;
#[path = "../common/cuda/mod.rs"]
mod cuda;
mod encoding;
#[path = "../kernels/host.rs"]
mod host;
mod kernels;
mod nvdisasm;
mod silicon;
mod strictness;
