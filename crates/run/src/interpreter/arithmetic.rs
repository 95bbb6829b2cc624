//! ALU instructions, by the op table's own evaluation, and the instructions that only rearrange components.

use std::hash::BuildHasher;

use ir::{Class, Flags, Imm, Inst, Op, Value, float_bits, float_value, truncate};
use rustc_hash::FxBuildHasher;

use super::{Cell, Group};

const SIGN_BIT: u64 = 1 << 31;

impl Group<'_> {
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
            (Op::pack, _) => {
                let mut packed = 0;
                for part in 0..this.components(args[0]) {
                    packed |= this.get(args[0], lane, part)? << (part * usize::from(width));
                }
                Some(packed)
            }
            (Op::unpack, _) => {
                let whole = this.get(args[0], lane, 0)?;
                Some(truncate(whole >> (component * usize::from(shape.bits)), shape.bits))
            }
            (Op::fdot, _) => this.dot_product(value, lane, width),
            _ => {
                let cells: [Cell; 4] = std::array::from_fn(|index| this.get(*args.get(index)?, lane, component));
                this.evaluate(value, op, &cells[..args.len()], width)
            }
        });
    }

    /// One operation on behalf of `value`, which gives the result's width and the liberties.
    pub(super) fn evaluate(&self, value: Value, op: Op, cells: &[Cell], width: u8) -> Cell {
        let settles_undefined = self.interpreter.settles_undefined;
        // An undefined operand does no harm where another decides the result.
        match (op, cells) {
            (Op::bcsel, &[Some(condition), then, otherwise]) => return if condition == 1 { then } else { otherwise },
            (Op::iand, [Some(0), _] | [_, Some(0)]) => return Some(0),
            (Op::ior, [Some(1), _] | [_, Some(1)]) if width == 1 => return Some(1),
            _ => {}
        }
        let (operand_types, result_type) = op.alu_types()?;
        let mut args = [0; 4];
        for ((arg, &cell), ty) in args.iter_mut().zip(cells).zip(operand_types) {
            *arg = if settles_undefined { cell.unwrap_or(0) } else { cell? };
            if ty.class == Class::Float {
                *arg = self.screen_float(value, *arg, width)?;
            }
        }
        let args = &args[..cells.len()];
        let result_bits = self.shader.function.shape(value).bits;
        let result = match op.evaluate(args, width, result_bits) {
            None if settles_undefined && result_type.class == Class::Float => gpu_result(op, args, width),
            result => result?,
        };
        if result_type.class != Class::Float {
            return Some(result);
        }
        let result = self.screen_float(value, result, result_bits)?;
        match self.interpreter.settings.jitter {
            Some(seed) => self.disturb(seed, value, op, args, result, width),
            None => Some(result),
        }
    }

    /// Applies the settings to a float that `value` reads or gives: it may be flushed, or be taken for undefined.
    pub(super) fn screen_float(&self, value: Value, bits: u64, width: u8) -> Cell {
        let settings = &self.interpreter.settings;
        let is_denormal = width == 32 && f32::from_bits(bits as u32).is_subnormal();
        if settings.is_strict {
            let may_be_special = self.shader.function[value].flags.contains(Flags::KEEP_NAN | Flags::KEEP_INFINITY);
            if is_denormal || !(may_be_special || float_value(bits, width).is_finite()) {
                return None;
            }
        }
        Some(if is_denormal && settings.flushes_denormals { bits & SIGN_BIT } else { bits })
    }

    /// A result that some GPU might give in place of the correctly rounded one.
    fn disturb(&self, seed: u64, value: Value, op: Op, args: &[u64], result: u64, width: u8) -> Cell {
        use Op::*;
        let evaluate = |op, cells: &[Cell]| self.evaluate(value, op, cells, width);
        let arg = |position: usize| Some(args[position]);
        match op {
            // Hardware takes these by way of a reciprocal or a logarithm, so even a round result may be missed.
            fdiv | fpow => Some(self.jitter(value, result, width, 2)),
            fsin | fcos => {
                // Hardware rounds the angle in revolutions, so it lands anywhere between two floats.
                let error = (2.0 * seeded_rng(seed, value, args[0]).f64() - 1.0) * (1 + seed / 32) as f64;
                let angle = float_value(args[0], width) * (1.0 + ulp(width) * error);
                let exact = if op == fsin { libm::sin(angle) } else { libm::cos(angle) };
                Some(self.jitter(value, float_bits(exact, width), width, 1))
            }
            // Where the first end is far the larger, the usual lowering loses the low bits of the second.
            flrp if seed.is_multiple_of(2) => {
                let distance = evaluate(fsub, &[arg(1), arg(0)]);
                evaluate(ffma, &[distance, arg(2), arg(0)])
            }
            // Taken as GLSL defines it, even a mix of equal ends has the rounding of 1 - t.
            flrp if seed % 4 == 1 => {
                let first_weight = evaluate(fsub, &[Some(float_bits(1.0, width)), arg(2)]);
                let first_part = evaluate(fmul, &[arg(0), first_weight]);
                evaluate(ffma, &[arg(1), arg(2), first_part])
            }
            fmod => {
                let quotient = evaluate(fdiv, &[arg(0), arg(1)]);
                let whole = evaluate(ffloor, &[quotient]);
                let multiple = evaluate(fmul, &[arg(1), whole]);
                evaluate(fsub, &[arg(0), multiple])
            }
            fadd | fsub | fmul | ffma | flrp | frcp | fsqrt | frsq | fexp2 | flog2
                if !is_round_and_exact(op, args, result, width) =>
            {
                Some(self.jitter(value, result, width, 1))
            }
            _ => Some(result),
        }
    }

    fn dot_product(&self, value: Value, lane: usize, width: u8) -> Cell {
        let args = self.shader.function.args(value);
        let product = |component| {
            let factors = [self.get(args[0], lane, component), self.get(args[1], lane, component)];
            self.evaluate(value, Op::fmul, &factors, width)
        };
        let mut sum = product(0);
        for component in 1..self.components(args[0]) {
            sum = self.evaluate(value, Op::fadd, &[sum, product(component)], width);
        }
        sum
    }

    /// Moves a float by up to so many units in its last place, in a run that is disturbed.
    pub(super) fn jitter(&self, value: Value, bits: u64, width: u8, ulps: u64) -> u64 {
        let Some(seed) = self.interpreter.settings.jitter else { return bits };
        let error = seeded_rng(seed, value, bits).u64(..=2 * ulps);
        float_bits(float_value(bits, width) * (1.0 + ulp(width) * (error as f64 - ulps as f64)), width)
    }

    /// In such a run, rounds up or down a number that hardware may hold with only so many bits after the point.
    pub(super) fn jitter_fixed(&self, value: Value, float: f32, fraction_bits: u32) -> f32 {
        let Some(seed) = self.interpreter.settings.jitter else { return float };
        let steps = (1u32 << fraction_bits) as f32;
        let rounds_up = seeded_rng(seed, value, float.to_bits().into()).bool();
        (if rounds_up { libm::ceilf(float * steps) } else { libm::floorf(float * steps) }) / steps
    }

    /// In such a run, moves a number that hardware may hold as a half float. It overflows where that would.
    pub(super) fn jitter_as_half(&self, value: Value, float: f32) -> f32 {
        if self.interpreter.settings.jitter.is_none() {
            return float;
        }
        float_value(self.jitter(value, float_bits(float.into(), 16), 16, 1), 16) as f32
    }

    pub(super) fn jitter_f32(&self, value: Value, float: f32, ulps: u64) -> f32 {
        f32::from_bits(self.jitter(value, float.to_bits().into(), 32, ulps) as u32)
    }
}

/// What a GPU gives for a float that the op table leaves undefined.
fn gpu_result(op: Op, args: &[u64], width: u8) -> u64 {
    let operand = |position: usize| float_value(args[position], width);
    let result = match op {
        Op::fpow => libm::exp2(operand(1) * libm::log2(operand(0))),
        _ => operand(0),
    };
    float_bits(result, width)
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
    let wide_args: Vec<_> = args.iter().copied().map(widen).collect();
    op.evaluate(&wide_args, 64, 64) == Some(widen(result))
}

/// The same bits from the same instruction move alike, so that uniform values stay uniform.
fn seeded_rng(seed: u64, value: Value, bits: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, value, bits)))
}

fn ulp(width: u8) -> f64 {
    float_value(float_bits(1.0, width) + 1, width) - 1.0
}
