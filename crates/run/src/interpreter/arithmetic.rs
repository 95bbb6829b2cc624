//! ALU instructions, by the op table's own evaluation, and the instructions that only rearrange components.

use std::hash::BuildHasher;

use ir::{Class, Flags, Imm, Inst, Op, Value, float_bits, float_value, truncate};
use rustc_hash::FxBuildHasher;

use super::{Cell, Machine};

impl Machine<'_> {
    pub(super) fn arithmetic(&mut self, value: Value, lanes: &[usize]) {
        let function = &self.shader.function;
        let Inst { op, shape, imm, .. } = function[value];
        let args = function.args(value);
        let width = args.get(op.sizing_operand()).map_or(0, |&arg| function.shape(arg).bits);
        self.define(value, lanes, |this, lane, component| match (op, imm) {
            (Op::undef, _) => None,
            (Op::load_const, _) => Some(function.constant(value)?[component]),
            (Op::vec, _) => this.get(args[component], lane, 0),
            (Op::mov, Imm::Swizzle(swizzle)) => this.get(args[0], lane, swizzle[component].into()),
            (Op::pack, _) => (0..this.components(args[0]))
                .rev()
                .try_fold(0, |high: u64, part| Some(high.unbounded_shl(width.into()) | this.get(args[0], lane, part)?)),
            (Op::unpack, _) => {
                Some(truncate(this.get(args[0], lane, 0)? >> (component * usize::from(shape.bits)), shape.bits))
            }
            (Op::fdot, _) => {
                let term = |part| {
                    this.evaluate(
                        value,
                        Op::fmul,
                        &[this.get(args[0], lane, part), this.get(args[1], lane, part)],
                        width,
                    )
                };
                (1..this.components(args[0]))
                    .fold(term(0), |sum, part| this.evaluate(value, Op::fadd, &[sum, term(part)], width))
            }
            _ => {
                let cells: [Cell; 4] = std::array::from_fn(|index| this.get(*args.get(index)?, lane, component));
                this.evaluate(value, op, &cells[..args.len()], width)
            }
        });
    }

    /// One operation on behalf of `value`, which gives the result's width and the liberties.
    pub(super) fn evaluate(&self, value: Value, op: Op, cells: &[Cell], width: u8) -> Cell {
        let Inst { shape, flags, .. } = self.shader.function[value];
        let settings = self.interpreter.settings;
        // What is not chosen does not matter.
        match (op, cells) {
            (Op::bcsel, &[Some(condition), then, otherwise]) => return if condition == 1 { then } else { otherwise },
            (Op::iand, [Some(0), _] | [_, Some(0)]) => return Some(0),
            (Op::ior, [Some(1), _] | [_, Some(1)]) if width == 1 => return Some(1),
            _ => {}
        }
        let mut args = [0; 4];
        cells.iter().zip(&mut args).try_for_each(|(&cell, arg)| cell.map(|bits| *arg = bits))?;
        let (operands, result) = op.alu_types()?;
        let is_ordinary = |bits: u64, width: u8| {
            let is_flushable = width == 32 && f32::from_bits(bits as u32).is_subnormal();
            !is_flushable
                && (flags.contains(Flags::KEEP_NAN | Flags::KEEP_INFINITY) || float_value(bits, width).is_finite())
        };
        if settings.is_wary
            && operands.iter().zip(args).any(|(ty, bits)| ty.class == Class::Float && !is_ordinary(bits, width))
        {
            return None;
        }
        let flushed = |bits: u64, class, width| {
            let is_denormal = (class, width) == (Class::Float, 32) && f32::from_bits(bits as u32).is_subnormal();
            if settings.flushes_denormals && is_denormal { bits & 1 << 31 } else { bits }
        };
        operands.iter().zip(&mut args).for_each(|(ty, bits)| *bits = flushed(*bits, ty.class, ty.bits_or(width)));
        let bits = flushed(op.evaluate(&args[..cells.len()], width, shape.bits)?, result.class, shape.bits);
        match op {
            _ if result.class != Class::Float => Some(bits),
            _ if settings.is_wary && !is_ordinary(bits, shape.bits) => None,
            // Hardware takes these by way of a reciprocal or a logarithm, so even a round result may be missed.
            Op::fdiv | Op::fpow => Some(self.jitter(value, bits, width, 2)),
            Op::fsin | Op::fcos if let Some(seed) = settings.jitter => {
                // Hardware rounds the angle in revolutions, so it lands anywhere between two floats.
                let error = (2.0 * dice(seed, value, args[0]).f64() - 1.0) * (1 + seed / 32) as f64;
                let angle = float_value(args[0], width) * (1.0 + ulp(width) * error);
                let exact = if op == Op::fsin { libm::sin(angle) } else { libm::cos(angle) };
                Some(self.jitter(value, float_bits(exact, width), width, 1))
            }
            // Where the first end is far the larger, the usual lowering loses the low bits of the second.
            Op::flrp if settings.jitter.is_some_and(|seed| seed % 2 == 0) => {
                let distance = self.evaluate(value, Op::fsub, &[cells[1], cells[0]], width);
                self.evaluate(value, Op::ffma, &[distance, cells[2], cells[0]], width)
            }
            Op::fmod => {
                let quotient = self.evaluate(value, Op::ffloor, &[self.evaluate(value, Op::fdiv, cells, width)], width);
                let whole = self.evaluate(value, Op::fmul, &[cells[1], quotient], width);
                if settings.jitter.is_some() {
                    self.evaluate(value, Op::fsub, &[cells[0], whole], width)
                } else {
                    Some(bits)
                }
            }
            _ if settings.jitter.is_none() || is_round_and_exact(op, &args[..cells.len()], bits, shape.bits) => {
                Some(bits)
            }
            Op::fadd
            | Op::fsub
            | Op::fmul
            | Op::ffma
            | Op::flrp
            | Op::frcp
            | Op::fsqrt
            | Op::frsq
            | Op::fexp2
            | Op::flog2 => Some(self.jitter(value, bits, width, 1)),
            _ => Some(bits),
        }
    }

    /// Moves a float by up to so many units in its last place, in a run that is disturbed.
    pub(super) fn jitter(&self, value: Value, bits: u64, width: u8, ulps: u64) -> u64 {
        let Some(seed) = self.interpreter.settings.jitter else { return bits };
        let error = dice(seed, value, bits).u64(..=2 * ulps);
        float_bits(float_value(bits, width) * (1.0 + ulp(width) * (error as f64 - ulps as f64)), width)
    }
}

/// Whether every GPU gives this result, however it orders or fuses the operations around it.
fn is_round_and_exact(op: Op, args: &[u64], result: u64, width: u8) -> bool {
    if result.trailing_zeros() < u32::from(width) / 4 {
        return false;
    }
    if !matches!(op, Op::fadd | Op::fsub | Op::fmul | Op::ffma) {
        return true;
    }
    let widen = |bits: u64| float_value(bits, width).to_bits();
    let wide_args = Vec::from_iter(args.iter().copied().map(widen));
    op.evaluate(&wide_args, 64, 64) == Some(widen(result))
}

/// The same bits from the same instruction move alike, so that uniform values stay uniform.
fn dice(seed: u64, value: Value, bits: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, value, bits)))
}

fn ulp(width: u8) -> f64 {
    float_value(float_bits(1.0, width) + 1, width) - 1.0
}
