//! Integer arithmetic, on whichever unit the value's class says.

use ir::{Op, Value};

use super::Selector;
use super::emit::Words;
use crate::isa::Bits;
use crate::isa::Opcode::{self, *};
use crate::mir::{File, Operand};

const ZERO: Operand = Operand::ZERO;

#[derive(Clone, Copy, PartialEq)]
enum Extension {
    Zero,
    Sign,
}

/// The scalar and the vector opcode, where both take the IR's operands as they are.
fn opcodes(op: Op) -> Option<(Opcode, Opcode)> {
    Some(match op {
        Op::iadd => (s_add_u32, v_add_nc_u32),
        Op::isub => (s_sub_u32, v_sub_nc_u32),
        Op::imul => (s_mul_i32, v_mul_lo_u32),
        Op::imul_high => (s_mul_hi_i32, v_mul_hi_i32),
        Op::umul_high => (s_mul_hi_u32, v_mul_hi_u32),
        Op::imin => (s_min_i32, v_min_i32),
        Op::imax => (s_max_i32, v_max_i32),
        Op::umin => (s_min_u32, v_min_u32),
        Op::umax => (s_max_u32, v_max_u32),
        Op::inot => (s_not_b32, v_not_b32),
        Op::iand => (s_and_b32, v_and_b32),
        Op::ior => (s_or_b32, v_or_b32),
        Op::ixor => (s_xor_b32, v_xor_b32),
        Op::bitfield_reverse => (s_brev_b32, v_bfrev_b32),
        Op::find_lsb => (s_ctz_i32_b32, v_ctz_i32_b32),
        _ => return None,
    })
}

/// `outer(inner(a, b), c)` as one vector instruction.
fn fused(outer: Op, inner: Op) -> Option<Opcode> {
    Some(match (outer, inner) {
        (Op::iadd, Op::iadd) => v_add3_u32,
        (Op::iadd, Op::ishl) => v_lshl_add_u32,
        (Op::iadd, Op::ixor) => v_xad_u32,
        (Op::ishl, Op::iadd) => v_add_lshl_u32,
        (Op::ior, Op::ior) => v_or3_b32,
        (Op::ior, Op::iand) => v_and_or_b32,
        (Op::ior, Op::ishl) => v_lshl_or_b32,
        (Op::ixor, Op::ixor) => v_xor3_b32,
        (Op::imin, Op::imin) => v_min3_i32,
        (Op::imax, Op::imax) => v_max3_i32,
        (Op::umin, Op::umin) => v_min3_u32,
        (Op::umax, Op::umax) => v_max3_u32,
        (Op::imax, Op::imin) => v_minmax_i32,
        (Op::imin, Op::imax) => v_maxmin_i32,
        (Op::umax, Op::umin) => v_minmax_u32,
        (Op::umin, Op::umax) => v_maxmin_u32,
        _ => return None,
    })
}

/// `(a << by) + b` as one scalar instruction.
fn shift_and_add(by: u64) -> Option<Opcode> {
    Some(match by {
        1 => s_lshl1_add_u32,
        2 => s_lshl2_add_u32,
        3 => s_lshl3_add_u32,
        4 => s_lshl4_add_u32,
        _ => return None,
    })
}

impl Selector<'_> {
    pub fn integer(&mut self, value: Value) -> Option<Operand> {
        let op = self.op(value);
        let args = self.args(value);
        let is_scalar = self.is_scalar(value);
        let srcs: Words = args.iter().map(|&arg| self.get(arg)).collect();
        let a = srcs[0];
        Some(match op {
            Op::i2i | Op::u2u => self.resize(value),
            Op::unpack_32_2x16_split_x => a,
            Op::unpack_32_2x16_split_y => self.shift(value, Op::ushr, a, 16.into()),
            Op::pack_32_2x16_split if self.op(args[1]) == Op::undef => a,
            Op::pack_32_2x16_split if is_scalar => self.salu(s_pack_ll_b32_b16, &srcs),
            Op::pack_32_2x16_split => self.join_halves(args[0], args[1]),
            _ if self.bits(value) == 64 => self.wide(value, &srcs)?,
            _ if self.bits(args[0]) != 32 => return None,
            _ if let Some(result) = self.combined(value) => result,
            Op::ishl | Op::ishr | Op::ushr => self.shift(value, op, a, srcs[1]),
            Op::imul if !is_scalar && self.fit_24_bits(args) => self.valu(v_mul_u32_u24, srcs),
            Op::sdot_4x8 | Op::sudot_4x8 | Op::udot_4x8 => self.dot(op, [a, srcs[1], ZERO]),
            Op::ineg => self.either(value, s_sub_u32, v_sub_nc_u32, &[ZERO, a]),
            Op::iabs if is_scalar => self.salu(s_abs_i32, &srcs),
            Op::iabs => {
                let negated = self.valu(v_sub_nc_u32, [ZERO, a]);
                self.valu(v_max_i32, [a, negated])
            }
            Op::uadd_sat | Op::usub_sat if is_scalar => {
                let (opcode, limit) = if op == Op::uadd_sat { (s_add_u32, u32::MAX) } else { (s_sub_u32, 0) };
                let wrapped = self.salu(opcode, &srcs);
                self.salu(s_cselect_b32, &[limit.into(), wrapped])
            }
            Op::uadd_sat => self.clamped(v_add_nc_u32, srcs),
            Op::usub_sat => self.clamped(v_sub_nc_u32, srcs),
            Op::iadd_sat => self.clamped(v_add_nc_i32, srcs),
            Op::isub_sat => self.clamped(v_sub_nc_i32, srcs),
            // The carry is the sum's 33rd bit.
            Op::uhadd => {
                let sum = self.temp(File::Vgpr, 1);
                let carry = self.mask_temp();
                self.valu_to(v_add_co_u32, &[sum, carry], srcs);
                let high = self.valu(v_cndmask_b32, [ZERO, 1.into(), carry]);
                self.valu(v_alignbit_b32, [high, sum, 1.into()])
            }
            Op::bit_count if is_scalar => self.salu(s_bcnt1_i32_b32, &srcs),
            Op::bit_count => self.valu(v_bcnt_u32_b32, [a, ZERO]),
            Op::uclz => {
                let count = self.either(value, s_clz_i32_u32, v_clz_i32_u32, &srcs);
                self.either(value, s_min_u32, v_min_u32, &[32.into(), count])
            }
            Op::ubfe => self.extract(value, Extension::Zero, a, srcs[1], srcs[2]),
            Op::ibfe => self.extract(value, Extension::Sign, a, srcs[1], srcs[2]),
            _ => {
                let (scalar, vector) = opcodes(op)?;
                self.either(value, scalar, vector, &srcs)
            }
        })
    }

    /// One of two opcodes with the same sources, by the unit that makes `value`.
    pub fn either(&mut self, value: Value, scalar: Opcode, vector: Opcode, srcs: &[Operand]) -> Operand {
        if self.is_scalar(value) { self.salu(scalar, srcs) } else { self.valu(vector, srcs.iter().copied()) }
    }

    fn clamped(&mut self, opcode: Opcode, srcs: Words) -> Operand {
        let result = self.valu(opcode, srcs);
        self.last().modifiers.clamp = true;
        result
    }

    /// The bits that would negate a source say that its bytes are signed.
    fn dot(&mut self, op: Op, srcs: [Operand; 3]) -> Operand {
        let (opcode, signed_sources) = match op {
            Op::udot_4x8 => (v_dot4_u32_u8, 0b00),
            Op::sudot_4x8 if !self.isa.has(v_dot4_i32_iu8) => return self.mixed_dot(srcs),
            _ if !self.isa.has(v_dot4_i32_iu8) => (v_dot4_i32_i8, 0b00),
            Op::sudot_4x8 => (v_dot4_i32_iu8, 0b01),
            _ => (v_dot4_i32_iu8, 0b11),
        };
        let result = self.valu(opcode, srcs);
        let modifiers = &mut self.last().modifiers;
        modifiers.neg = signed_sources;
        modifiers.opsel_hi = 0b111;
        result
    }

    /// From signed products alone. An unsigned byte is its low seven bits, less its top bit as a signed byte has it.
    fn mixed_dot(&mut self, [signed, unsigned, addend]: [Operand; 3]) -> Operand {
        let low_bits = self.valu(v_and_b32, [0x7f7f_7f7f.into(), unsigned]);
        let top_bits = self.valu(v_and_b32, [0x8080_8080.into(), unsigned]);
        let of_low_bits = self.dot(Op::sdot_4x8, [signed, low_bits, addend]);
        let of_top_bits = self.dot(Op::sdot_4x8, [signed, top_bits, ZERO]);
        self.valu(v_sub_nc_u32, [of_low_bits, of_top_bits])
    }

    fn fit_24_bits(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.facts[value].bounds.max < 1 << 24)
    }

    /// A 32-bit op and one of its operands in one instruction.
    fn combined(&mut self, value: Value) -> Option<Operand> {
        let &[first, second] = self.args(value) else { return None };
        match self.combine(value, first, second) {
            None if self.op(value).is(ir::Attributes::COMMUTATIVE) => self.combine(value, second, first),
            result => result,
        }
    }

    /// `op(inner_op(a, b), c)`, where `inner` is the operand to absorb and `other` is `c`.
    fn combine(&mut self, value: Value, inner: Value, other: Value) -> Option<Operand> {
        let op = self.op(value);
        let inner_op = self.op(inner);
        if !inner_op.is_alu() {
            return None;
        }
        let args = self.absorbable(inner)?;
        let a = self.get(args[0]);
        let b = self.get(args[args.len() - 1]);
        let c = self.get(other);
        Some(match (op, inner_op, b, c) {
            (Op::iand, Op::ushr, Operand::Const(offset @ Bits(..32)), Operand::Const(mask @ Bits(..0xffff_ffff)))
                if (mask.0 + 1).is_power_of_two() =>
            {
                let bits = mask.0.count_ones().min(32 - offset.0 as u32);
                self.extract(value, Extension::Zero, a, b, bits.into())
            }
            (Op::iand, Op::inot, ..) if self.is_scalar(value) => self.salu(s_and_not1_b32, &[c, a]),
            (Op::ior, Op::inot, ..) if self.is_scalar(value) => self.salu(s_or_not1_b32, &[c, a]),
            (Op::iadd, Op::ishl, Operand::Const(by), _) if self.is_scalar(value) => {
                self.salu(shift_and_add(by.0)?, &[a, c])
            }
            (Op::iadd, Op::b2i, ..) if self.is_scalar(value) && self.op(args[0]) != Op::inot => {
                self.set_scc(args[0]);
                self.salu(s_addc_u32, &[c, ZERO])
            }
            _ if self.is_scalar(value) => return None,
            (Op::iadd, Op::b2i, ..) => self.valu(v_add_co_ci_u32, [ZERO, c, a]),
            (Op::iand, Op::inot, ..) => self.valu(v_bfi_b32, [a, ZERO, c]),
            (Op::iadd, Op::sdot_4x8 | Op::sudot_4x8 | Op::udot_4x8, ..) => self.dot(inner_op, [a, b, c]),
            (Op::iadd, Op::bit_count, ..) => self.valu(v_bcnt_u32_b32, [a, c]),
            (Op::iadd, Op::imul, ..) if self.fit_24_bits(args) => self.valu(v_mad_u32_u24, [a, b, c]),
            _ => self.valu(fused(op, inner_op).filter(|&opcode| self.isa.has(opcode))?, [a, b, c]),
        })
    }

    /// A shift of one word, on the unit that makes `value`.
    fn shift(&mut self, value: Value, op: Op, word: Operand, by: Operand) -> Operand {
        let (scalar, vector) = match op {
            Op::ishl => (s_lshl_b32, v_lshlrev_b32),
            Op::ishr => (s_ashr_i32, v_ashrrev_i32),
            _ => (s_lshr_b32, v_lshrrev_b32),
        };
        if self.is_scalar(value) { self.salu(scalar, &[word, by]) } else { self.valu(vector, [by, word]) }
    }

    fn shift_wide(&mut self, value: Value, source: Operand, by: Operand) -> Operand {
        let (scalar, vector) = match self.op(value) {
            Op::ishl => (s_lshl_b64, v_lshlrev_b64),
            Op::ishr => (s_ashr_i64, v_ashrrev_i64),
            _ => (s_lshr_b64, v_lshrrev_b64),
        };
        if self.is_scalar(value) { self.salu(scalar, &[source, by]) } else { self.valu(vector, [by, source]) }
    }

    /// The vector instruction takes the number of bits modulo 32.
    fn extract(
        &mut self,
        value: Value,
        extension: Extension,
        word: Operand,
        offset: Operand,
        bits: Operand,
    ) -> Operand {
        let (scalar, vector) = match extension {
            Extension::Zero => (s_bfe_u32, v_bfe_u32),
            Extension::Sign => (s_bfe_i32, v_bfe_i32),
        };
        if !self.is_scalar(value) {
            return self.valu(vector, [word, offset, bits]);
        }
        // The scalar instruction takes both in one operand, and reads seven bits of the count.
        let field = match (offset, bits) {
            (Operand::Const(offset), Operand::Const(bits)) => Operand::Const(Bits((bits.0 & 31) << 16 | offset.0 & 31)),
            (_, Operand::Const(bits)) => self.salu(s_pack_ll_b32_b16, &[offset, Operand::Const(Bits(bits.0 & 31))]),
            _ => {
                let bits = self.salu(s_and_b32, &[bits, 31.into()]);
                self.salu(s_pack_ll_b32_b16, &[offset, bits])
            }
        };
        self.salu(scalar, &[word, field])
    }

    fn resize(&mut self, value: Value) -> Operand {
        let source = self.args(value)[0];
        let extension = if self.op(value) == Op::i2i { Extension::Sign } else { Extension::Zero };
        let from = self.bits(source);
        let to = self.bits(value);
        let operand = self.get(source);
        if to <= from {
            return operand.slice(0, self.dwords(value));
        }
        let (word, offset) = self.field_source(source);
        let low = if from == 32 {
            operand
        } else if extension == Extension::Sign || offset != 0 {
            self.extract(value, extension, self.get(word), offset.into(), u32::from(from).into())
        } else if self.facts[word].bounds.max >> from == 0 {
            // The bits above are zero already.
            self.get(word)
        } else {
            let mask = (1u32 << from) - 1;
            self.either(value, s_and_b32, v_and_b32, &[mask.into(), self.get(word)])
        };
        if to <= 32 {
            return low;
        }
        let high = match extension {
            Extension::Zero => ZERO,
            Extension::Sign => self.shift(value, Op::ishr, low, 31.into()),
        };
        self.collect(self.file(value), &[low, high])
    }

    /// The value that a narrow one was cut from, and at which bit.
    fn field_source(&self, mut value: Value) -> (Value, u32) {
        let bits = u32::from(self.bits(value));
        let mut offset = 0;
        loop {
            let (source, skipped) = match (self.op(value), self.args(value)) {
                (Op::u2u | Op::i2i | Op::unpack_32_2x16_split_x, &[source]) => (source, 0),
                (Op::unpack_32_2x16_split_y, &[source]) => (source, 16),
                (Op::ushr | Op::ishr, &[source, by]) if let Some(by @ ..32) = self.function.scalar_constant(by) => {
                    (source, by as u32)
                }
                _ => return (value, offset),
            };
            let field_end = offset + skipped + bits;
            let source_bits = u32::from(self.bits(source));
            if source_bits < field_end || source_bits > 32 {
                return (value, offset);
            }
            value = source;
            offset += skipped;
        }
    }

    /// The 64-bit operations that lowering leaves.
    fn wide(&mut self, value: Value, srcs: &[Operand]) -> Option<Operand> {
        let file = self.file(value);
        Some(match (self.op(value), srcs) {
            (Op::ishl | Op::ishr | Op::ushr, &[a, by]) => self.shift_wide(value, a, by),
            (Op::iadd, _) if file == File::Sgpr && self.isa.has(s_add_nc_u64) => self.salu(s_add_nc_u64, srcs),
            (Op::isub, _) if file == File::Sgpr && self.isa.has(s_sub_nc_u64) => self.salu(s_sub_nc_u64, srcs),
            (Op::iadd, &[a, b]) => self.add_wide(file, a, b),
            (Op::isub, &[a, b]) => self.subtract_wide(file, a, b),
            (Op::ineg, &[a]) => self.subtract_wide(file, ZERO, a),
            (Op::umul_2x32_64, &[a, b]) if file == File::Vgpr => self.valu(v_mad_u64_u32, [a, b, ZERO]),
            (Op::imul_2x32_64, &[a, b]) if file == File::Vgpr => self.valu(v_mad_i64_i32, [a, b, ZERO]),
            (op @ (Op::umul_2x32_64 | Op::imul_2x32_64), _) => {
                let low = self.salu(s_mul_i32, srcs);
                let high = self.salu(if op == Op::umul_2x32_64 { s_mul_hi_u32 } else { s_mul_hi_i32 }, srcs);
                self.collect(File::Sgpr, &[low, high])
            }
            _ => return None,
        })
    }

    pub fn add_wide(&mut self, file: File, a: Operand, b: Operand) -> Operand {
        match file {
            File::Sgpr => self.scalar_carry_chain(s_add_u32, s_addc_u32, a, b),
            _ => self.vector_carry_chain(v_add_co_u32, v_add_co_ci_u32, a, b),
        }
    }

    fn subtract_wide(&mut self, file: File, a: Operand, b: Operand) -> Operand {
        match file {
            File::Sgpr => self.scalar_carry_chain(s_sub_u32, s_subb_u32, a, b),
            _ => self.vector_carry_chain(v_sub_co_u32, v_sub_co_ci_u32, a, b),
        }
    }

    /// The carry goes from the low word to the high one in SCC.
    fn scalar_carry_chain(&mut self, low: Opcode, high: Opcode, a: Operand, b: Operand) -> Operand {
        let result = self.temp(File::Sgpr, 2);
        self.salu_to(low, &[result.word(0)], &[a.word(0), b.word(0)]);
        self.salu_to(high, &[result.word(1)], &[a.word(1), b.word(1)]);
        result
    }

    fn vector_carry_chain(&mut self, low: Opcode, high: Opcode, a: Operand, b: Operand) -> Operand {
        let result = self.temp(File::Vgpr, 2);
        let carry = self.mask_temp();
        self.valu_to(low, &[result.word(0), carry], [a.word(0), b.word(0)]);
        self.valu_to(high, &[result.word(1), Operand::NULL], [a.word(1), b.word(1), carry]);
        result
    }
}
