//! Builds the float atomics that a chip lacks from a loop around a compare-and-swap. The results go through locals, for
//! `vars_to_ssa` to clear away.

use ir::*;

/// Takes each atomic addition, minimum or maximum of floats that `is_lacking`.
pub fn float_atomics(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    rewrite_where(
        shader,
        |inst| matches!(inst.imm, Imm::Atomic(_)),
        |b, value| {
            let inst = b.function()[value];
            let Imm::Atomic(atomic) = inst.imm else { return Action::Keep };
            let combine = match atomic.op {
                _ if !is_lacking(b.shader, value) => return Action::Keep,
                AtomicOp::Fadd => Op::fadd,
                AtomicOp::Fmin => Op::fmin,
                AtomicOp::Fmax => Op::fmax,
                _ => return Action::Keep,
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
