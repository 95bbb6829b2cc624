//! `v_wmma_*`: the product of two 16 by 16 matrices, added to a third. It works on every lane, active or not.

use amd::isa::{Instruction, Opcode, Type};

use super::Wave;
use super::alu::{bits, float};
use super::wave::Half;

const EXTENT: usize = 16;

/// A lane gives elements of the column of B that it holds. It finds the rows of A in its own sixteen lanes.
pub(super) fn execute(instruction: &Instruction, wave: &mut Wave) {
    let lanes = wave.size.lanes();
    let mut results = Vec::new();
    for lane in 0..lanes {
        let column = factor(instruction, wave, 1, lane);
        for dword in 0..instruction.def_dwords(0, wave.size) {
            let row_number = usize::from(dword) * lanes / EXTENT + lane / EXTENT;
            let row = factor(instruction, wave, 0, lane / EXTENT * EXTENT + row_number);
            let product = row.iter().zip(column).map(|(left, right)| left * right).sum();
            let addend = wave.dword(instruction.srcs[2], dword.into(), lane);
            results.push((instruction.defs[0].offset(dword), lane, add(instruction, product, addend)));
        }
    }
    for (reg, lane, sum) in results {
        match instruction.opcode {
            Opcode::v_wmma_f16_16x16x16_f16 => wave.write_half(reg, Half::Low, lane, sum as u16),
            _ => wave.set(reg, lane, sum),
        }
    }
}

/// The row or column that a lane holds. A double holds each element, and each product, exactly.
fn factor(
    Instruction { opcode, srcs, modifiers, .. }: &Instruction,
    wave: &Wave,
    source: usize,
    lane: usize,
) -> [f64; EXTENT] {
    let width = if *opcode == Opcode::v_wmma_i32_16x16x16_iu8 { 8 } else { 16 };
    std::array::from_fn(|index| {
        let first_bit = index * width as usize;
        let element =
            bits::truncate((wave.dword(srcs[source], first_bit / 32, lane) >> (first_bit % 32)).into(), width);
        match width {
            16 => float::from_bits(element, Type::F16),
            _ if modifiers.neg >> source & 1 != 0 => bits::sign_extend(element, width) as f64,
            _ => element as f64,
        }
    })
}

fn add(instruction: &Instruction, product: f64, addend: u32) -> u32 {
    let of_floats =
        |ty| float::to_bits(product + float::from_bits(bits::truncate(addend.into(), bits::width(ty)), ty), ty) as u32;
    match instruction.opcode {
        Opcode::v_wmma_f32_16x16x16_f16 => of_floats(Type::F32),
        Opcode::v_wmma_f16_16x16x16_f16 => of_floats(Type::F16),
        _ if instruction.modifiers.clamp => (addend as i32).saturating_add(product as i32) as u32,
        _ => addend.wrapping_add_signed(product as i32),
    }
}
