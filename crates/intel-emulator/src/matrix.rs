//! `dpas.8x8`. Each register of the result, of the first source and of the third is a row of its matrix. A dword of the
//! second source has neighbours in one column, and each of its registers the next ones of all columns.

use half::f16;
use intel_isa::{Instruction, MATRIX_REGISTERS, Place, REGISTER_BYTES, Type};

use crate::Thread;

const EXTENT: usize = MATRIX_REGISTERS as usize;

pub(crate) fn execute(instruction: &Instruction, thread: &mut Thread) {
    let [addends, right, left] = instruction.sources;
    let dword = |matrix: Place, register: usize, index: usize| {
        matrix.general_address().expect("the instruction has been checked") + register * REGISTER_BYTES + 4 * index
    };
    for column in crate::thread::channels(thread.reached(instruction)) {
        for row in 0..EXTENT {
            // A double holds each product exactly.
            let mut products = 0.0;
            for step in 0..EXTENT {
                for byte in (0..4).step_by(left.ty.bytes()) {
                    let one = factor(thread, dword(left.place, row, step) + byte, left.ty);
                    products += one * factor(thread, dword(right.place, step, column) + byte, right.ty);
                }
            }
            let addend = thread.read(dword(addends.place, row, column), 4);
            let sum = match addends.ty {
                Type::F => ((products + f64::from(f32::from_bits(addend))) as f32).to_bits(),
                _ => addend.wrapping_add_signed(products as i32),
            };
            thread.write(dword(instruction.destination.place, row, column), 4, sum);
        }
    }
}

fn factor(thread: &Thread, address: usize, ty: Type) -> f64 {
    let bits = thread.read(address, ty.bytes());
    match ty {
        Type::HF => f16::from_bits(bits as u16).to_f64(),
        Type::B => (bits as i8).into(),
        _ => bits.into(),
    }
}
