//! Tells the generic sinking pass what is worth moving down to its uses: whatever frees at least as many registers as
//! it keeps busy. Needs scalar IR with intrinsics.

use ir::{Function, Op, Shader, Value};
use machine::lower::alu::sinking_reach;
use middle::opt::{self, Reach};

use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::Format;

pub(super) fn sink(shader: &mut Shader, intrinsics: &Intrinsics) -> bool {
    opt::sink(shader, |function, value| reach(intrinsics, function, value))
}

fn reach(intrinsics: &Intrinsics, function: &Function, value: Value) -> Reach {
    match intrinsics.of(function, value) {
        // Interpolation must stay where all lanes of a quad run it.
        Some(Intrinsic::Valu(opcode)) if opcode.format() == Format::Vinterp => Reach::OwnRegion,
        Some(Intrinsic::Parameter { .. } | Intrinsic::Interpolate { .. } | Intrinsic::Coefficient { .. }) => {
            Reach::OwnRegion
        }
        Some(Intrinsic::Descriptor { .. } | Intrinsic::Lane | Intrinsic::ConstantData) => Reach::Branches,
        Some(Intrinsic::Load(_)) if is_free(intrinsics, function, value) => Reach::Branches,
        None => sinking_reach(function, value, |arg| is_free(intrinsics, function, arg)),
        _ => Reach::Nowhere,
    }
}

/// Whether a value can be made anywhere without keeping another alive: a constant, or a load at a constant offset.
fn is_free(intrinsics: &Intrinsics, function: &Function, value: Value) -> bool {
    let is_constant = |value: Value| function[value].op == Op::load_const;
    match intrinsics.of(function, value) {
        Some(Intrinsic::Load(_)) => function.args(value).last().is_some_and(|&offset| is_constant(offset)),
        _ => is_constant(value),
    }
}
