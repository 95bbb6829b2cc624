//! Tells the generic sinking pass what is worth moving down to its uses. Needs scalar IR with intrinsics.

use ir::{Function, Op, Shader, Value};
use machine::lower::alu::sinking_reach;
use middle::opt::{self, Reach};

use crate::intrinsic::{Intrinsic, Intrinsics};

pub(super) fn sink(shader: &mut Shader, intrinsics: &Intrinsics) -> bool {
    opt::sink(shader, |function, value| reach(intrinsics, function, value))
}

fn reach(intrinsics: &Intrinsics, function: &Function, value: Value) -> Reach {
    match intrinsics.of(function, value) {
        Some(Intrinsic::Turns(_) | Intrinsic::Layer) => Reach::Branches,
        Some(_) if is_free(intrinsics, function, value) => Reach::Branches,
        Some(_) => Reach::Nowhere,
        None => sinking_reach(function, value, |arg| is_free(intrinsics, function, arg)),
    }
}

/// Whether a value can be made anywhere without keeping another alive.
fn is_free(intrinsics: &Intrinsics, function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::load_const => true,
        Op::target_value if function.args(value).is_empty() => {
            matches!(intrinsics.of(function, value), Some(Intrinsic::Constant(_) | Intrinsic::Interpolate { .. }))
        }
        _ => false,
    }
}
