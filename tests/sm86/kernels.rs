//! Kernels that NVK and `ptxas` compiled run on the emulator, and give what the host works out. Our own compiler has no
//! part in this. Each `.hex` file has an instruction a line.
//!
//! - `nvk/NAME.sm86.hex` is for `../kernels/NAME.comp`, from the pipeline cache of Mesa 26.2.6.
//! - `ptxas/NAME.smNN.hex` is the section `.text.NAME` of what `ptxas -arch sm_NN` 12.9 makes of `ptxas/kernels.c`, after
//!   `clang-22 -target nvptx64 -march=sm_86 -Xclang -target-feature -Xclang +ptx78 -O2 -fwrapv -ffp-contract=off -S`.

use std::array::from_fn;

use half::f16;
use nvidia_emulator::{Bindings, Code, Error, TextureHeader, Warp, Workgroup};
use nvidia_isa::{Generation, INSTRUCTION_BYTES, Instruction, WARP_SIZE};
use run::memory::Memory;
use run::resources::Buffer;

use crate::encoding::assert_agrees;
use crate::host::{self, Expected, GROUP_SIZE, GROUPS, Inputs};

const LOCAL_BYTES: usize = 1024;
/// On Hopper, CUDA keeps the first kilobyte for itself.
const SHARED_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compiler {
    Nvk,
    Ptxas,
}

#[derive(Clone, Copy)]
pub struct Kernel {
    pub name: &'static str,
    pub compiler: Compiler,
    pub generation: Generation,
    expected: Expected,
}

pub fn kernels() -> Vec<Kernel> {
    let common: [(&str, Expected); 6] = [
        ("integers", host::integers),
        ("floats", host::floats),
        ("control", host::control),
        ("workgroup", host::workgroup),
        ("subgroup", host::subgroup),
        ("scratch", host::scratch),
    ];
    type Named = (&'static str, Expected);
    let sets: [(Compiler, Generation, &[Named]); 3] = [
        (Compiler::Nvk, Generation::Sm86, &[("images", host::images), ("matrices", host::matrices)]),
        (Compiler::Ptxas, Generation::Sm86, &[("widths", widths)]),
        (Compiler::Ptxas, Generation::Sm90, &[("widths", widths)]),
    ];
    let mut kernels = Vec::new();
    for (compiler, generation, own) in sets {
        kernels.extend(common.iter().chain(own).map(|&(name, expected)| Kernel {
            name,
            compiler,
            generation,
            expected,
        }));
    }
    kernels
}

pub fn decode(generation: Generation, code: &[u32]) -> Vec<Instruction> {
    let addresses = (0..).step_by(INSTRUCTION_BYTES as usize);
    let decode = |(&dwords, address)| {
        Instruction::decode(generation, address, dwords)
            .unwrap_or_else(|| panic!("{dwords:08x?} at {address:#x} has no row"))
    };
    code.as_chunks().0.iter().zip(addresses).map(decode).collect()
}

impl Kernel {
    pub fn title(&self) -> String {
        format!("{} by {:?} for {:?}", self.name, self.compiler, self.generation)
    }

    pub fn code(&self) -> Vec<u32> {
        let folder = if self.compiler == Compiler::Nvk { "nvk" } else { "ptxas" };
        let file = format!("{folder}/{}.sm{}.hex", self.name, self.generation.number());
        let text = std::fs::read_to_string(format!("{}/tests/sm86/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        text.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
    }

    /// NVK has its descriptor set in bank 1. CUDA has the top of the stack and then the parameters in bank 0.
    fn bindings(&self, memory: &mut Memory, inputs: u64, outputs: u64) -> Bindings {
        let mut table = vec![0; 0x100];
        let (bank, places) = match (self.compiler, self.generation) {
            // The set that this one was compiled for has the outputs first.
            (Compiler::Nvk, _) if self.name == "floats" => (1, [0x10, 0x00]),
            (Compiler::Nvk, _) => (1, [0x00, 0x10]),
            (Compiler::Ptxas, Generation::Sm90) => (0, [0x210, 0x218]),
            (Compiler::Ptxas, _) => (0, [0x160, 0x168]),
        };
        for (place, address) in places.into_iter().zip([inputs, outputs]) {
            table[place / 4..][..2].copy_from_slice(&[address as u32, (address >> 32) as u32]);
        }
        let mut bindings = Bindings::default();
        for (place, is_array) in [(0x20, true), (0x24, false)] {
            table[place / 4] = place as u32;
            bindings.textures.insert(place as u32, TextureHeader { image: host::image(memory, is_array), is_array });
        }
        table[0x28 / 4] = LOCAL_BYTES as u32;
        bindings.banks.insert(bank, Buffer { address: memory.allocate_dwords(&table), bytes: 4 * table.len() as u32 });
        bindings
    }

    /// Gives the outputs of the first `groups` workgroups.
    pub fn run(&self, code: &[u32], groups: usize) -> Result<Vec<u32>, Error> {
        let inputs = host::inputs();
        let count = groups * GROUP_SIZE * (self.expected)(0, &inputs, WARP_SIZE).len();
        let mut memory = Memory::default();
        let outputs = memory.allocate_dwords(&vec![0; count]);
        let inputs = memory.allocate_dwords(inputs.as_flattened());
        let bindings = self.bindings(&mut memory, inputs, outputs);

        let code = Code::decode(self.generation, code);
        let ids: [[u32; 3]; GROUP_SIZE] = from_fn(|x| [x as u32, 0, 0]);
        for id in 0..groups as u32 {
            let warps = ids.chunks(WARP_SIZE).map(|ids| Warp::new(ids, LOCAL_BYTES)).collect();
            let mut group = Workgroup::new(&code, &bindings, warps, SHARED_BYTES);
            group.id = [id, 0, 0];
            group.run(&mut memory, 1_000_000)?;
        }
        Ok(memory.dwords(outputs, count).unwrap())
    }
}

#[test]
fn outside_kernels_give_what_the_host_works_out() {
    let mut faults = Vec::new();
    for kernel in kernels() {
        match kernel.run(&kernel.code(), GROUPS) {
            Ok(outputs) => host::check(&kernel.title(), &outputs, kernel.expected, WARP_SIZE),
            Err(error) => faults.push(format!("{}: {error}", kernel.title())),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The decoder passes over bits that it does not know, so this shows that the emulator has run what is really there.
#[test]
fn outside_kernels_decode_as_nvdisasm_reads_them() {
    for generation in [Generation::Sm86, Generation::Sm90] {
        let code: Vec<u32> =
            kernels().iter().filter(|kernel| kernel.generation == generation).flat_map(Kernel::code).collect();
        assert_agrees(generation, &decode(generation, &code), &code);
    }
}

fn widths(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [a, b, c, d] = inputs[own];
    let pack = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let p = pack(a, b);
    let q = pack(c, d);
    let x = f64::from(a as i32) * 1.0009765625;
    let y = f64::from(b);
    let [g, h] = [a, b].map(|word| [word, word >> 16].map(|bits| f16::from_bits(bits as u16 & 0xbfff)));
    let halves = |low: f16, high: f16| u32::from(high.to_bits()) << 16 | u32::from(low.to_bits());
    let towards_zero = if f64::from(a as f32) > f64::from(a) { (a as f32).next_down() } else { a as f32 };
    let sum = f64::from(b >> 8) + f64::from(0.3f32);
    let upwards = if f64::from(sum as f32) < sum { (sum as f32).next_up() } else { sum as f32 };
    let bytes: Vec<u8> = inputs.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
    let short = u16::from_le_bytes(bytes.as_chunks().0[own + 3]);
    let results = [
        p.wrapping_shl(c) ^ q.wrapping_shr(a) ^ (p as i64).wrapping_shr(d) as u64,
        p.min(q).wrapping_sub((p as i64).max(q as i64) as u64),
        q.wrapping_add_signed(8 * i64::from(a as i32)),
        ((u128::from(p) * u128::from(q)) >> 64) as u64,
        (x.mul_add(y, 3.0) - q as i64 as f64).to_bits(),
        if x < y { x.floor() as i64 as u64 } else { u64::MAX },
        pack((x as f32).to_bits(), (p as f32).to_bits()),
        pack(halves(g[0] * h[1], g[1] * h[0]), halves(g[0] - h[0], g[0] - h[1])),
        pack(g[1].to_f32().to_bits(), (g[0] < h[1]).into()),
        pack(towards_zero.to_bits(), upwards.to_bits()),
        pack(c.swap_bytes(), f32::from((d >> 16) as i8).to_bits()),
        (i64::from(bytes[5 * own] as i8) + i64::from(short)) as u64,
    ];
    results.into_iter().flat_map(|result| [result as u32, (result >> 32) as u32]).collect()
}
