//! `HMMA` and `IMMA`, with their elements where NVIDIA's manual of PTX has those of `mma.m16n8`.

use half::f16;
use nvidia_isa::{Flags, Instruction, Opcode, Type, WARP_SIZE};

use crate::Warp;
use crate::fault::{Fault, require};
use crate::warp::Lanes;

pub(crate) fn execute(instruction: &Instruction, warp: &mut Warp, lanes: Lanes) -> Result<(), Fault> {
    require(lanes == Lanes::MAX, "all threads of a warp must run a product of matrices together")?;
    let product = Product { instruction, warp };
    let results: Vec<Vec<u32>> = (0..WARP_SIZE).map(|lane| product.words(lane)).collect();
    for (lane, words) in results.into_iter().enumerate() {
        warp.put(instruction.destinations[0], lane, words);
    }
    Ok(())
}

struct Product<'a> {
    instruction: &'a Instruction,
    warp: &'a Warp,
}

impl Product<'_> {
    /// A thread has two neighbours in one row of the result, and the same two in the row eight further down.
    fn words(&self, lane: usize) -> Vec<u32> {
        let sums = [0, 1, 2, 3].map(|element| {
            let row = lane / 4 + element / 2 * 8;
            let column = lane % 4 * 2 + element % 2;
            let depth = 0..self.instruction.modifiers.depth.columns() as usize;
            depth.map(|k| self.factor(0, row, k) * self.factor(1, column, k)).sum::<f64>()
        });
        let addend = |word: u32| self.warp.word(self.instruction.sources[2], word, lane);
        let with_addends = sums.into_iter().zip(0..);
        match self.instruction.modifiers.data_type {
            Type::F16 => {
                let half = |(sum, element): (f64, u32)| {
                    let addend = f16::from_bits((addend(element / 2) >> (element % 2 * 16)) as u16);
                    u32::from(f16::from_f64(sum + addend.to_f64()).to_bits())
                };
                let halves: Vec<u32> = with_addends.map(half).collect();
                halves.chunks(2).map(|pair| pair[1] << 16 | pair[0]).collect()
            }
            Type::F32 => {
                with_addends.map(|(sum, at)| ((sum + f64::from(f32::from_bits(addend(at)))) as f32).to_bits()).collect()
            }
            _ if self.instruction.has(Flags::SAT) => {
                with_addends.map(|(sum, at)| (addend(at) as i32).saturating_add(sum as i32) as u32).collect()
            }
            _ => with_addends.map(|(sum, at)| addend(at).wrapping_add_signed(sum as i32)).collect(),
        }
    }

    /// Element `k` of a row of A, which is source 0, or of a column of B. Four threads take turns at its words.
    fn factor(&self, source: usize, line: usize, k: usize) -> f64 {
        let per_word = if self.instruction.opcode == Opcode::Hmma { 2 } else { 4 };
        let turn = k / per_word / 4;
        let lane = line % 8 * 4 + k / per_word % 4;
        let register = if source == 0 { 2 * turn + line / 8 } else { turn };
        let bits =
            self.warp.word(self.instruction.sources[source], register as u32, lane) >> (k % per_word * 32 / per_word);
        match self.instruction.opcode {
            Opcode::Hmma => f16::from_bits(bits as u16).to_f64(),
            _ if self.instruction.has([Flags::SIGNED_A, Flags::SIGNED_B][source]) => (bits as i8).into(),
            _ => (bits as u8).into(),
        }
    }
}
