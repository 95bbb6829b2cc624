//! Builds the atomics that a chip lacks from a loop around a compare-and-swap. The results go through locals, for
//! `vars_to_ssa` to clear away.

use ir::*;

/// Takes each atomic addition, minimum or maximum of floats that `is_lacking`.
pub fn float_atomics(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    let combiner = |op: AtomicOp| match op {
        AtomicOp::Fadd => Some(Op::fadd),
        AtomicOp::Fmin => Some(Op::fmin),
        AtomicOp::Fmax => Some(Op::fmax),
        _ => None,
    };
    to_loops(shader, combiner, is_lacking)
}

/// Takes each atomic on integers that `is_lacking`, other than exchanges.
pub fn integer_atomics(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    let combiner = |op: AtomicOp| match op {
        AtomicOp::Iadd => Some(Op::iadd),
        AtomicOp::Imin => Some(Op::imin),
        AtomicOp::Umin => Some(Op::umin),
        AtomicOp::Imax => Some(Op::imax),
        AtomicOp::Umax => Some(Op::umax),
        AtomicOp::Iand => Some(Op::iand),
        AtomicOp::Ior => Some(Op::ior),
        AtomicOp::Ixor => Some(Op::ixor),
        _ => None,
    };
    to_loops(shader, combiner, is_lacking)
}

fn to_loops(
    shader: &mut Shader,
    combiner: fn(AtomicOp) -> Option<Op>,
    is_lacking: impl Fn(&Shader, Value) -> bool,
) -> bool {
    rewrite_where(
        shader,
        |inst| matches!(inst.imm, Imm::Atomic(_)),
        |b, value| {
            let inst = b.function()[value];
            let Imm::Atomic(atomic) = inst.imm else { return Action::Keep };
            let Some(combine) = combiner(atomic.op).filter(|_| is_lacking(b.shader, value)) else {
                return Action::Keep;
            };
            Action::Replace(swap_until_unchanged(b, value, atomic, combine))
        },
    )
}

fn swap_until_unchanged(b: &mut Builder, original: Value, atomic: Atomic, combine: Op) -> Value {
    let Inst { op, shape, .. } = b.function()[original];
    let args = b.function().copy_args(original);
    let (&data, place) = args.split_last().expect("an atomic has an operand");

    // A wrong first guess costs one round, which is no more than a load would.
    let guess = b.local_like(shape);
    let zero = b.int(shape.bits, 0);
    b.store(guess, zero);

    b.begin_loop();
    let expected = b.load(guess);
    let combined = b.exactly(|b| b.alu(combine, &[expected, data]));
    let swap = Imm::Atomic(Atomic { op: AtomicOp::Cmpxchg, ..atomic });
    let found = b.emit(op, shape, swap, &[place, &[expected, combined]].concat());
    b.store(guess, found);
    let mut is_done = b.ieq(found, expected);
    if b.shader.stage == Stage::Fragment {
        // A helper's swap is never made, so it would go round for ever.
        let is_helper = b.emit(Op::is_helper_invocation, Shape::BOOL, Imm::None, &[]);
        is_done = b.ior(is_done, is_helper);
    }
    b.begin_if(is_done);
    b.jump(Op::r#break, &[]);
    b.end_if();
    b.end_loop();
    b.load(guess)
}
