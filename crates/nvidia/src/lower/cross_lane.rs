//! Builds derivatives, and the subgroup ops that are no single instruction, from shuffles and ballots.

use ir::*;
use nvidia_isa::Special;

use super::Context;

impl Context {
    /// `None` for an instruction that stays as it is.
    pub(super) fn cross_lane(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, .. } = b.function()[value];
        let &operand = b.function().args(value).first()?;
        Some(match op {
            _ if Op::DERIVATIVES.contains(&op) => {
                let floats = b.f2f(operand, 32);
                let mut channels = b.channels(floats);
                for channel in &mut channels {
                    *channel = derivative(b, op, *channel);
                }
                let changes = b.vec(&channels);
                b.f2f(changes, shape.bits)
            }
            Op::read_first_invocation => {
                let all = b.bool(true);
                let first = expr!(b, (find_lsb {ballot(b, all)}));
                b.emit(Op::read_invocation, shape, Imm::None, &[operand, first])
            }
            Op::quad_vote_any => {
                let quad = expr!(b, (ishl 0xf (iand {self.special(b, Special::LaneId)} {!3})));
                expr!(b, (ine (iand {ballot(b, operand)} quad) 0))
            }
            _ => return None,
        })
    }
}

fn ballot(b: &mut Builder, condition: Value) -> Value {
    b.emit(Op::ballot, Shape::WORD, Imm::None, &[condition])
}

/// Selection knows the fine ones. The two coarse derivatives of a value share its first pixel.
fn derivative(b: &mut Builder, op: Op, value: Value) -> Value {
    let neighbour = match op {
        Op::ddx | Op::ddx_coarse => 1,
        Op::ddy | Op::ddy_coarse => 2,
        _ => return b.emit(op, Shape::WORD, Imm::None, &[value]),
    };
    let [near, far] = [0, neighbour].map(|pixel| {
        let pixel = b.word(pixel);
        b.emit(Op::quad_broadcast, Shape::WORD, Imm::None, &[value, pixel])
    });
    b.fsub(far, near)
}
