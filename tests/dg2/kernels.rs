//! Kernels that ANV compiled run on the emulator, and give what the host works out. Our own compiler has no part in this.
//!
//! Each `anv/NAME.simdN.hex` is ANV's code for `../kernels/NAME.comp`, an instruction a line. It came from the pipeline cache
//! of Mesa 26.2.6, for a DG2 with `INTEL_DEBUG=nocompact` and that required subgroup size. `matrices` has `-DROWS=8`.

use intel_emulator::{Bindings, Code, Error, SAMPLER_STATES, SCRATCH_STATE, Surface, Thread, Workgroup};
use intel_isa::Register;
use run::memory::Memory;
use run::resources::Buffer;
use run::texture::{Filter, Sampler};

use crate::host::*;

/// ANV numbers the surfaces in an order of its own.
#[derive(Clone, Copy)]
enum Binding {
    Inputs,
    Outputs,
    Layers,
    Storage,
}

pub struct Kernel {
    pub name: &'static str,
    pub lanes: usize,
    table: &'static [Binding],
    expected: Expected,
}

const IN_OUT: &[Binding] = &[Binding::Inputs, Binding::Outputs];
const OUT_IN: &[Binding] = &[Binding::Outputs, Binding::Inputs];
const IMAGES: &[Binding] = &[Binding::Layers, Binding::Storage, Binding::Inputs, Binding::Outputs];

pub const KERNELS: [Kernel; 11] = [
    Kernel { name: "integers", lanes: 8, table: IN_OUT, expected: integers },
    Kernel { name: "floats", lanes: 16, table: OUT_IN, expected: floats },
    Kernel { name: "control", lanes: 8, table: OUT_IN, expected: control },
    Kernel { name: "control", lanes: 32, table: OUT_IN, expected: control },
    Kernel { name: "workgroup", lanes: 16, table: IN_OUT, expected: workgroup },
    Kernel { name: "subgroup", lanes: 8, table: IN_OUT, expected: subgroup },
    Kernel { name: "subgroup", lanes: 16, table: IN_OUT, expected: subgroup },
    Kernel { name: "subgroup", lanes: 32, table: IN_OUT, expected: subgroup },
    Kernel { name: "scratch", lanes: 16, table: IN_OUT, expected: scratch },
    Kernel { name: "matrices", lanes: 16, table: IN_OUT, expected: matrices },
    Kernel { name: "images", lanes: 16, table: IMAGES, expected: images },
];

impl Kernel {
    pub fn code(&self) -> Vec<u32> {
        let path = format!("{}/tests/dg2/anv/{}.simd{}.hex", env!("CARGO_MANIFEST_DIR"), self.name, self.lanes);
        let text = std::fs::read_to_string(path).unwrap();
        text.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
    }

    /// The payload is ANV's: the header, the local ids, and then inline data that has the first workgroup's id.
    fn thread(&self, group: usize, index: usize) -> Thread {
        let mut thread = Thread::new(u32::MAX >> (32 - self.lanes), 16384);
        let numbers = ((GROUP_SIZE / self.lanes) << 24 | index) as u32;
        thread.set_dwords(Register::General(0), [0, group as u32, numbers, SAMPLER_STATES, 0, SCRATCH_STATE, 0, 0]);
        let ids = (index * self.lanes..).step_by(2).take(self.lanes / 2).map(|id| ((id + 1) << 16 | id) as u32);
        thread.set_dwords(Register::General(1), ids);
        thread.set_dwords(Register::General(1 + self.lanes.div_ceil(16) as u8), [0; 8]);
        thread
    }

    /// Gives the outputs of the first `groups` workgroups.
    pub fn run(&self, code: &[u32], groups: usize) -> Result<Vec<u32>, Error> {
        let inputs = inputs();
        let count = groups * GROUP_SIZE * (self.expected)(0, &inputs, self.lanes).len();
        let mut memory = Memory::default();
        let outputs = memory.allocate_dwords(&vec![0; count]);
        let mut surface = |binding: Binding| match binding {
            Binding::Inputs => Surface::Buffer(Buffer {
                address: memory.allocate_dwords(inputs.as_flattened()),
                bytes: size_of_val(&inputs) as u32,
            }),
            Binding::Outputs => Surface::Buffer(Buffer { address: outputs, bytes: 4 * count as u32 }),
            Binding::Layers | Binding::Storage => {
                let is_array = matches!(binding, Binding::Layers);
                Surface::Image { image: image(&mut memory, is_array), is_array }
            }
        };
        let surfaces = self.table.iter().map(|&binding| surface(binding)).collect();
        let bindings = Bindings { surfaces, samplers: vec![Sampler::new(Filter::Nearest)], ..Bindings::default() };

        let code = Code::decode(code);
        for group in 0..groups {
            let threads = (0..GROUP_SIZE / self.lanes).map(|index| self.thread(group, index)).collect();
            Workgroup::new(&code, &bindings, threads, 1024).run(&mut memory, 1_000_000)?;
        }
        Ok(memory.dwords(outputs, count).unwrap())
    }
}

#[test]
fn anvs_kernels_give_what_the_host_works_out() {
    for kernel in &KERNELS {
        let name = format!("{} at SIMD{}", kernel.name, kernel.lanes);
        let outputs = kernel.run(&kernel.code(), GROUPS).unwrap_or_else(|error| panic!("{name}: {error}"));
        check(&name, &outputs, kernel.expected, kernel.lanes);
    }
}
