//! Our sm90 code as a cubin, and on a real GPU where there is one. `tests/random` does the same for random programs.

use nvidia_isa::{Generation, WARP_SIZE};
use serde_json::json;
use shaderlens::Engine;

use crate::compiled::{KERNELS, kernel_request};
use crate::cuda::{Gpu, Kernel};
use crate::host::{self, GROUPS, INVOCATIONS};
use crate::kernels::decode;
use crate::nvdisasm;

#[test]
fn nvdisasm_finds_the_kernel_in_its_cubin() {
    let kernel = Kernel::compile(&kernel_request("integers")).unwrap();
    let Some(theirs) = nvdisasm::run(&["--print-code"], &kernel.cubin) else { return };
    let ours = decode(Generation::Sm90, &kernel.program.code);
    assert!(theirs.len() > ours.len());
    // In a cubin, it spells a branch's target as a label.
    for (ours, theirs) in ours.iter().zip(theirs).filter(|(ours, _)| ours.target().is_none()) {
        assert_eq!(nvdisasm::bare(&ours.text(Generation::Sm90).to_string()), theirs);
    }
}

#[test]
fn the_kernels_give_on_a_gpu_what_the_interpreter_does() {
    let Some(gpu) = Gpu::open() else { return };
    let inputs = host::inputs();
    for (name, expected) in KERNELS {
        let request = kernel_request(name);
        let Some(kernel) = Kernel::compile(&request) else { continue };
        let words = inputs.as_flattened().to_vec();
        let zeros = vec![0; INVOCATIONS * expected(0, &inputs, WARP_SIZE).len()];
        let job = json!({"groups": [GROUPS, 1, 1], "buffers": {"In": {"words": words}, "Out": {"words": zeros}}});
        let interpreted = shaderlens::run(&request, Engine::Ir, &serde_json::from_value(job).unwrap(), None);
        let outputs = gpu.dispatch(&kernel, [GROUPS as u32, 1, 1], vec![("In", words), ("Out", zeros)]).remove(1);
        // The GPU's functions are approximate, which only the host's check allows for.
        if name != "floats" {
            assert_eq!(json!(outputs), json!(interpreted)["buffers"]["Out"]["words"], "{name}");
        }
        host::check(name, &outputs, expected, WARP_SIZE);
    }
}
