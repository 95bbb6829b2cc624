//! `v_wmma_*`: the product of two 16 by 16 matrices, added to a third. It works on every lane, active or not.

use amd::isa::{Instruction, Opcode::*, Type};

use super::Wave;
use super::alu::{bits, float};
use super::wave::Half;

const EXTENT: usize = 16;

/// Where an element is among the registers of an operand.
#[derive(Clone, Copy)]
struct Place {
    lane: usize,
    first_bit: usize,
}

/// How an instruction spreads its matrices over the wave. A lane always has part of one row of A, and of one column
/// of B and of the result: that whose number is the lane's, modulo sixteen.
struct Spread {
    lanes: usize,
    /// Every sixteen lanes hold all of A and B, and an element of the result has a dword to itself.
    repeats_factors: bool,
    factor_bits: usize,
    result: Type,
}

impl Spread {
    fn of(instruction: &Instruction, wave: &Wave) -> Self {
        let (factor_bits, result) = match instruction.opcode {
            v_wmma_f32_16x16x16_f16 | v_wmma_f32_16x16x16_f16_gfx12 => (16, Type::F32),
            v_wmma_f16_16x16x16_f16 | v_wmma_f16_16x16x16_f16_gfx12 => (16, Type::F16),
            _ => (8, Type::B32),
        };
        let repeats_factors =
            matches!(instruction.opcode, v_wmma_f32_16x16x16_f16 | v_wmma_f16_16x16x16_f16 | v_wmma_i32_16x16x16_iu8);
        Self { lanes: wave.size.lanes(), repeats_factors, factor_bits, result }
    }

    /// The element at `index` along a row or column, where the groups of sixteen lanes share that out in runs.
    fn shared_out(&self, line: usize, index: usize, bits: usize) -> Place {
        let (group, within) =
            if self.lanes == 32 { (index / 8, index % 8) } else { (index / 8 + index / 4 % 2 * 2, index % 4) };
        Place { lane: group * EXTENT + line, first_bit: within * bits }
    }

    fn result(&self, row: usize, column: usize) -> Place {
        if !self.repeats_factors {
            return self.shared_out(column, row, bits::width(self.result) as usize);
        }
        let groups = self.lanes / EXTENT;
        Place { lane: row % groups * EXTENT + column, first_bit: row / groups * 32 }
    }

    /// Element `k` of a row of A or a column of B, for the result in `lane`.
    fn factor(&self, line: usize, k: usize, lane: usize) -> Place {
        if !self.repeats_factors {
            return self.shared_out(line, k, self.factor_bits);
        }
        Place { lane: lane / EXTENT * EXTENT + line, first_bit: k * self.factor_bits }
    }
}

pub(super) fn execute(instruction: &Instruction, wave: &mut Wave) {
    let spread = Spread::of(instruction, wave);
    let read = |source: usize, Place { lane, first_bit }: Place, width: u32| {
        let dword = wave.dword(instruction.srcs[source], first_bit / 32, lane);
        bits::truncate((dword >> (first_bit % 32)).into(), width)
    };
    // A double holds each element, and each product, exactly.
    let factor = |source: usize, place: Place| match read(source, place, spread.factor_bits as u32) {
        half if spread.factor_bits == 16 => float::from_bits(half, Type::F16),
        byte if instruction.modifiers.neg >> source & 1 != 0 => bits::sign_extend(byte, 8) as f64,
        byte => byte as f64,
    };

    let mut results = Vec::new();
    for row in 0..EXTENT {
        for column in 0..EXTENT {
            let place = spread.result(row, column);
            let term =
                |k| factor(0, spread.factor(row, k, place.lane)) * factor(1, spread.factor(column, k, place.lane));
            let addend = read(2, place, bits::width(spread.result));
            results.push((place, add(instruction, spread.result, (0..EXTENT).map(term).sum(), addend)));
        }
    }
    for (Place { lane, first_bit }, sum) in results {
        let reg = instruction.defs[0].offset(first_bit as u16 / 32);
        match spread.result {
            Type::F16 => wave.write_half(reg, Half::high_if(first_bit % 32 != 0), lane, sum as u16),
            _ => wave.set(reg, lane, sum),
        }
    }
}

fn add(instruction: &Instruction, ty: Type, product: f64, addend: u64) -> u32 {
    if ty.is_float() {
        float::to_bits(product + float::from_bits(addend, ty), ty) as u32
    } else if instruction.modifiers.clamp {
        (addend as i32).saturating_add(product as i32) as u32
    } else {
        (addend as u32).wrapping_add_signed(product as i32)
    }
}
