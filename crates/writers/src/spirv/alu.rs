//! Arithmetic, and the instructions that take vectors apart and put them together.

use ir::*;
use spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv};

use super::Writer;
use super::module::Id;

enum Spelling {
    Core(Spv),
    Extended(Glsl),
}

impl Writer<'_> {
    pub(super) fn alu(&mut self, value: Value) -> Id {
        use Op::*;
        let Inst { op, shape, flags, .. } = self.function[value];
        let ty = self.result_type(value);
        let scalar = self.typing.scalar(value);
        let args = self.function.args(value);
        let mut operands = self.operands(value, 0);
        let number = |writer: &mut Self, number: u8| {
            let bits = if scalar.is_float() { float_bits(number.into(), shape.bits) } else { number.into() };
            writer.splat(scalar, shape.components, bits)
        };

        let id = match op {
            fneu if args[0] == args[1] => return self.module.op(Spv::IsNan, ty, &operands[..1]),
            feq if args[0] == args[1] => {
                let is_nan = self.module.op(Spv::IsNan, ty, &operands[..1]);
                return self.module.op(Spv::LogicalNot, ty, &[is_nan]);
            }
            f2f | i2i | u2u if self.function.shape(args[0]).bits == shape.bits => return operands[0],
            frcp => {
                operands.insert(0, number(self, 1));
                self.module.op(Spv::FDiv, ty, &operands)
            }
            fsat => {
                operands.extend([number(self, 0), number(self, 1)]);
                self.module.glsl(Glsl::NClamp, ty, &operands)
            }
            b2f | b2i => {
                operands.extend([number(self, 1), number(self, 0)]);
                self.module.op(Spv::Select, ty, &operands)
            }
            imul_high | umul_high => {
                let pair = self.module.ty(Spv::TypeStruct, &[ty, ty]);
                let multiply = if op == imul_high { Spv::SMulExtended } else { Spv::UMulExtended };
                let both = self.module.op(multiply, pair, &operands);
                self.module.op(Spv::CompositeExtract, ty, &[both, 1])
            }
            frexp_sig | frexp_exp => {
                let significand = self.vector(self.typing.operand(value, 0), shape.components);
                let exponent = self.vector(Scalar::I32, shape.components);
                let pair = self.module.ty(Spv::TypeStruct, &[significand, exponent]);
                let both = self.module.glsl(Glsl::FrexpStruct, pair, &operands);
                let member = if op == frexp_sig { 0 } else { 1 };
                self.module.op(Spv::CompositeExtract, ty, &[both, member])
            }
            pack_half_2x16_split => {
                let pair = self.vector(Scalar::F32, 2);
                let both = self.module.op(Spv::CompositeConstruct, pair, &operands);
                self.module.glsl(Glsl::PackHalf2x16, ty, &[both])
            }
            unpack_half_2x16_split_x | unpack_half_2x16_split_y => {
                let pair = self.vector(Scalar::F32, 2);
                let both = self.module.glsl(Glsl::UnpackHalf2x16, pair, &operands);
                let half = if op == unpack_half_2x16_split_x { 0 } else { 1 };
                self.module.op(Spv::CompositeExtract, ty, &[both, half])
            }
            _ => match spelling(op, self.function.shape(args[op.sizing_operand()]).bits, flags) {
                Spelling::Core(instruction) => self.module.op(instruction, ty, &operands),
                Spelling::Extended(instruction) => self.module.glsl(instruction, ty, &operands),
            },
        };
        self.keep_exact(value, id)
    }

    pub(super) fn decorate_precision(&mut self, value: Value) {
        let Inst { op, shape, flags, .. } = self.function[value];
        let computes = Op::FLOAT_ARITHMETIC.contains(&op)
            || Op::TEXTURE_LOOKUPS.contains(&op)
            || Op::DERIVATIVES.contains(&op)
            || op == Op::fdot;
        if computes && shape.bits == 32 && flags.contains(Flags::RELAXED_PRECISION) && !flags.intersects(Flags::EXACT) {
            self.module.decorate(self.ids[value], None, Decoration::RelaxedPrecision, &[]);
        }
    }

    fn keep_exact(&mut self, value: Value, id: Id) -> Id {
        use Op::*;
        let Inst { op, flags, .. } = self.function[value];
        let is_arithmetic = matches!(op, fadd | fsub | fmul | fdiv | frcp | fmod | fneg | ffma | flrp | fdot);
        if is_arithmetic && flags.intersects(Flags::NO_CONTRACT | Flags::NO_REASSOCIATE) {
            self.module.decorate(id, None, Decoration::NoContraction, &[]);
        }
        id
    }

    pub(super) fn vector_op(&mut self, value: Value) -> Id {
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = self.result_type(value);
        let operands = self.operands(value, 0);
        let first = self.function.shape(self.function.args(value)[0]);
        let id = match (op, imm) {
            (Op::vec | Op::mov, _) if shape.components == 1 && first.components == 1 => operands[0],
            (Op::vec, _) => self.module.op(Spv::CompositeConstruct, ty, &operands),
            (Op::mov, _) if first.components == 1 => {
                self.module.op(Spv::CompositeConstruct, ty, &operands.repeat(shape.components.into()))
            }
            (_, Imm::Swizzle([pick, ..])) if shape.components == 1 => {
                self.module.op(Spv::CompositeExtract, ty, &[operands[0], pick.into()])
            }
            (_, Imm::Swizzle(picks)) => {
                let operands = [&[operands[0], operands[0]], &picks.map(u32::from)[..shape.components.into()]].concat();
                self.module.op(Spv::VectorShuffle, ty, &operands)
            }
            (Op::fdot, _) => self.module.op(Spv::Dot, ty, &operands),
            _ => self.module.op(Spv::Bitcast, ty, &operands),
        };
        self.keep_exact(value, id)
    }
}

/// `bits` is the width that the op works at.
fn spelling(op: Op, bits: u8, flags: Flags) -> Spelling {
    use Op::*;
    use Spelling::{Core, Extended};
    let is_logical = bits == 1;
    let keeps_nan = flags.contains(Flags::KEEP_NAN);
    match op {
        inot if is_logical => Core(Spv::LogicalNot),
        iand if is_logical => Core(Spv::LogicalAnd),
        ior if is_logical => Core(Spv::LogicalOr),
        ixor | ine if is_logical => Core(Spv::LogicalNotEqual),
        ieq if is_logical => Core(Spv::LogicalEqual),
        fneg => Core(Spv::FNegate),
        fabs => Extended(Glsl::FAbs),
        fsign => Extended(Glsl::FSign),
        ffloor => Extended(Glsl::Floor),
        fceil => Extended(Glsl::Ceil),
        ftrunc => Extended(Glsl::Trunc),
        fround_even => Extended(Glsl::RoundEven),
        ffract => Extended(Glsl::Fract),
        fsqrt => Extended(Glsl::Sqrt),
        frsq => Extended(Glsl::InverseSqrt),
        fexp2 => Extended(Glsl::Exp2),
        flog2 => Extended(Glsl::Log2),
        fsin => Extended(Glsl::Sin),
        fcos => Extended(Glsl::Cos),
        fadd => Core(Spv::FAdd),
        fsub => Core(Spv::FSub),
        fmul => Core(Spv::FMul),
        fdiv => Core(Spv::FDiv),
        fmod => Core(Spv::FMod),
        fpow => Extended(Glsl::Pow),
        fmin => Extended(if keeps_nan { Glsl::NMin } else { Glsl::FMin }),
        fmax => Extended(if keeps_nan { Glsl::NMax } else { Glsl::FMax }),
        ffma => Extended(Glsl::Fma),
        flrp => Extended(Glsl::FMix),
        ldexp => Extended(Glsl::Ldexp),
        flt => Core(Spv::FOrdLessThan),
        fge => Core(Spv::FOrdGreaterThanEqual),
        feq => Core(Spv::FOrdEqual),
        fneu => Core(Spv::FUnordNotEqual),
        ineg => Core(Spv::SNegate),
        iabs => Extended(Glsl::SAbs),
        isign => Extended(Glsl::SSign),
        iadd => Core(Spv::IAdd),
        isub => Core(Spv::ISub),
        imul => Core(Spv::IMul),
        idiv => Core(Spv::SDiv),
        irem => Core(Spv::SRem),
        udiv => Core(Spv::UDiv),
        umod => Core(Spv::UMod),
        imin => Extended(Glsl::SMin),
        imax => Extended(Glsl::SMax),
        umin => Extended(Glsl::UMin),
        umax => Extended(Glsl::UMax),
        ieq => Core(Spv::IEqual),
        ine => Core(Spv::INotEqual),
        ilt => Core(Spv::SLessThan),
        ige => Core(Spv::SGreaterThanEqual),
        ult => Core(Spv::ULessThan),
        uge => Core(Spv::UGreaterThanEqual),
        bcsel => Core(Spv::Select),
        inot => Core(Spv::Not),
        iand => Core(Spv::BitwiseAnd),
        ior => Core(Spv::BitwiseOr),
        ixor => Core(Spv::BitwiseXor),
        ishl => Core(Spv::ShiftLeftLogical),
        ishr => Core(Spv::ShiftRightArithmetic),
        ushr => Core(Spv::ShiftRightLogical),
        bit_count => Core(Spv::BitCount),
        bitfield_reverse => Core(Spv::BitReverse),
        find_lsb => Extended(Glsl::FindILsb),
        ufind_msb => Extended(Glsl::FindUMsb),
        ifind_msb => Extended(Glsl::FindSMsb),
        ubitfield_extract => Core(Spv::BitFieldUExtract),
        ibitfield_extract => Core(Spv::BitFieldSExtract),
        bitfield_insert => Core(Spv::BitFieldInsert),
        f2f => Core(Spv::FConvert),
        f2i => Core(Spv::ConvertFToS),
        f2u => Core(Spv::ConvertFToU),
        i2f => Core(Spv::ConvertSToF),
        u2f => Core(Spv::ConvertUToF),
        i2i => Core(Spv::SConvert),
        u2u => Core(Spv::UConvert),
        _ => unreachable!("`{}` is expanded before SPIR-V is written", op.name()),
    }
}
