//! Arithmetic, comparisons, conversions and derivatives.

use front::math::{self, Signs};
use front::rvalue::Rvalue;
use ir::Op::*;
use ir::{Class, Imm, Shape, Stage, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::types::Type;
use super::{Operation, Translator, WRONG_TYPE};
use crate::fault::{Fault, Result, ensure};

/// An instruction that is one ALU op.
struct Direct {
    op: ir::Op,
    swaps_operands: bool,
    negates_result: bool,
}

fn direct(op: Spv) -> Option<Direct> {
    let plain = |op| Direct { op, swaps_operands: false, negates_result: false };
    let swapped = |op| Direct { swaps_operands: true, ..plain(op) };
    let negated = |direct| Direct { negates_result: true, ..direct };
    Some(match op {
        Spv::FNegate => plain(fneg),
        Spv::FAdd => plain(fadd),
        Spv::FSub => plain(fsub),
        Spv::FMul | Spv::VectorTimesScalar => plain(fmul),
        Spv::FDiv => plain(fdiv),
        Spv::FMod => plain(fmod),
        Spv::SNegate => plain(ineg),
        Spv::IAdd => plain(iadd),
        Spv::ISub => plain(isub),
        Spv::IMul => plain(imul),
        Spv::SDiv => plain(idiv),
        Spv::UDiv => plain(udiv),
        Spv::SRem => plain(irem),
        Spv::UMod => plain(umod),
        Spv::Not | Spv::LogicalNot => plain(inot),
        Spv::BitwiseAnd | Spv::LogicalAnd => plain(iand),
        Spv::BitwiseOr | Spv::LogicalOr => plain(ior),
        Spv::BitwiseXor => plain(ixor),
        Spv::BitReverse => plain(bitfield_reverse),

        Spv::IEqual | Spv::LogicalEqual => plain(ieq),
        Spv::INotEqual | Spv::LogicalNotEqual => plain(ine),
        Spv::SLessThan => plain(ilt),
        Spv::SGreaterThan => swapped(ilt),
        Spv::SGreaterThanEqual => plain(ige),
        Spv::SLessThanEqual => swapped(ige),
        Spv::ULessThan => plain(ult),
        Spv::UGreaterThan => swapped(ult),
        Spv::UGreaterThanEqual => plain(uge),
        Spv::ULessThanEqual => swapped(uge),
        Spv::FOrdEqual => plain(feq),
        Spv::FUnordNotEqual => plain(fneu),
        Spv::FOrdLessThan => plain(flt),
        Spv::FOrdGreaterThan => swapped(flt),
        Spv::FOrdGreaterThanEqual => plain(fge),
        Spv::FOrdLessThanEqual => swapped(fge),
        Spv::FUnordLessThan => negated(plain(fge)),
        Spv::FUnordGreaterThan => negated(swapped(fge)),
        Spv::FUnordGreaterThanEqual => negated(plain(flt)),
        Spv::FUnordLessThanEqual => negated(swapped(flt)),

        Spv::UCountLeadingZerosINTEL => plain(uclz),
        Spv::AbsISubINTEL => plain(uabs_isub),
        Spv::AbsUSubINTEL => plain(uabs_usub),
        Spv::IAddSatINTEL => plain(iadd_sat),
        Spv::UAddSatINTEL => plain(uadd_sat),
        Spv::ISubSatINTEL => plain(isub_sat),
        Spv::USubSatINTEL => plain(usub_sat),
        Spv::IAverageINTEL => plain(ihadd),
        Spv::UAverageINTEL => plain(uhadd),
        Spv::IAverageRoundedINTEL => plain(irhadd),
        Spv::UAverageRoundedINTEL => plain(urhadd),
        Spv::IMul32x16INTEL => plain(imul_32x16),
        Spv::UMul32x16INTEL => plain(umul_32x16),
        _ => return None,
    })
}

fn conversion(op: Spv) -> Option<ir::Op> {
    Some(match op {
        Spv::ConvertFToU => f2u,
        Spv::ConvertFToS => f2i,
        Spv::ConvertSToF => i2f,
        Spv::ConvertUToF => u2f,
        Spv::UConvert | Spv::ConvertPtrToU | Spv::ConvertUToPtr => u2u,
        Spv::SConvert => i2i,
        Spv::FConvert => f2f,
        _ => return None,
    })
}

/// The narrowest value that an operand of the class can be.
fn least_bits(class: Class) -> u8 {
    match class {
        Class::Float => 16,
        Class::Int | Class::Uint => 8,
        Class::Bool | Class::Any => 1,
    }
}

impl Translator<'_> {
    /// An ALU op, once its operands are known to suit it. A scalar can stand among vectors.
    pub(super) fn alu(&mut self, op: ir::Op, args: &[Value]) -> Result<Value> {
        self.check_operands(op, args)?;
        Ok(self.b.alu(op, args))
    }

    fn check_operands(&self, op: ir::Op, args: &[Value]) -> Result<()> {
        let (types, _) = op.alu_types().expect("an ALU op");
        ensure(args.len() == types.len(), "the number of operands is wrong")?;
        let width = self.b.shape(args[op.sizing_operand()]).bits;
        let components = args.iter().map(|&arg| self.b.shape(arg).components).max().unwrap_or(1);
        for (&arg, ty) in args.iter().zip(types) {
            let shape = self.b.shape(arg);
            let is_wide_enough = shape.bits == ty.bits_or(width) && shape.bits >= least_bits(ty.class);
            ensure(is_wide_enough && [1, components].contains(&shape.components), WRONG_TYPE)?;
        }
        Ok(())
    }

    pub(super) fn leaves(&mut self, ids: &[u32]) -> Result<SmallVec<[Value; 4]>> {
        ids.iter().map(|&id| self.leaf(id)).collect()
    }

    /// `N` operands of one shape, wide enough for the class.
    pub(super) fn alike<const N: usize>(&mut self, ids: &[u32], class: Class) -> Result<[Value; N]> {
        let values: [Value; N] =
            self.leaves(ids)?[..].try_into().map_err(|_| Fault::new("the number of operands is wrong"))?;
        let shape = self.b.shape(values[0]);
        ensure(
            shape.bits >= least_bits(class) && values.iter().all(|&value| self.b.shape(value) == shape),
            WRONG_TYPE,
        )?;
        Ok(values)
    }

    pub(super) fn arithmetic(&mut self, operation: Operation) -> Result<Rvalue> {
        let Operation { op, args, .. } = operation;
        if let Some(Direct { op, swaps_operands, negates_result }) = direct(op) {
            let mut operands = self.leaves(args)?;
            if swaps_operands {
                operands.reverse();
            }
            let result = self.alu(op, &operands)?;
            return Ok(if negates_result { self.b.inot(result) } else { result }.into());
        }
        if let Some(op) = conversion(op) {
            let value = self.leaf(operation.get(0)?)?;
            self.check_operands(op, &[value])?;
            let bits = self.types.shape(operation.ty)?.bits;
            ensure(op.alu_types().is_some_and(|(_, result)| bits >= least_bits(result.class)), WRONG_TYPE)?;
            return Ok(self.b.convert(op, value, bits).into());
        }
        match op {
            Spv::MatrixTimesScalar | Spv::VectorTimesMatrix | Spv::MatrixTimesVector | Spv::MatrixTimesMatrix => {
                self.matrix_product(operation)
            }
            Spv::OuterProduct => {
                let [column, row] = operation.take()?;
                let [column] = self.alike(&[column], Class::Float)?;
                let row = self.leaf(row)?;
                ensure(self.b.shape(row).bits == self.b.shape(column).bits, WRONG_TYPE)?;
                Ok(math::outer_product(&mut self.b, column, row))
            }
            Spv::IAddCarry | Spv::ISubBorrow | Spv::UMulExtended | Spv::SMulExtended => self.with_high_part(operation),
            _ => Ok(self.compound(operation)?.into()),
        }
    }

    fn is_glsl_for_vulkan(&self) -> bool {
        self.module.is_from_glsl && self.module.binary.is_from_glslang() && !self.settings.is_for_opengl
    }

    /// The instructions on scalars and vectors that take more than one op, or an operand of another width.
    fn compound(&mut self, operation: Operation) -> Result<Value> {
        let Operation { op, args, .. } = operation;
        Ok(match op {
            Spv::Bitcast => self.bitcast(operation)?,
            Spv::Dot => {
                let [x, y] = self.alike(args, Class::Float)?;
                self.b.fdot(x, y)
            }
            Spv::Any | Spv::All => {
                let [vector] = self.alike(args, Class::Bool)?;
                self.b.fold_channels(if op == Spv::Any { ior } else { iand }, vector)
            }
            Spv::IsNan => {
                let [x] = self.alike(args, Class::Float)?;
                self.b.exactly(|b| b.fneu(x, x))
            }
            Spv::IsInf => {
                let [x] = self.alike(args, Class::Float)?;
                self.b.exactly(|b| math::is_infinite(b, x))
            }
            Spv::FOrdNotEqual | Spv::FUnordEqual => {
                let [x, y] = self.alike(args, Class::Float)?;
                let differs = ir::expr!(self.b, (ior (flt x y) (flt y x)));
                if op == Spv::FOrdNotEqual { differs } else { self.b.inot(differs) }
            }
            Spv::FRem => {
                let [x, y] = self.alike(args, Class::Float)?;
                ir::expr!(self.b, (fsub x (fmul y (ftrunc (fdiv x y)))))
            }
            // This is how glslang spells GLSL's `%`, which is undefined for the negative operands that `OpSRem` differs on.
            Spv::SMod if self.is_glsl_for_vulkan() && !self.b.undefined_is_zero => {
                let operands = self.leaves(args)?;
                self.alu(irem, &operands)?
            }
            Spv::SMod => {
                let [x, y] = self.alike(args, Class::Int)?;
                let rest = self.b.irem(x, y);
                ir::expr!(self.b, (bcsel (iand (ine rest 0) (ilt (ixor rest y) 0)) (iadd rest y) rest))
            }
            Spv::QuantizeToF16 => {
                let [x] = self.alike(args, Class::Float)?;
                let bits = self.b.shape(x).bits;
                let least = ir::least_normal(16);
                self.b.exactly(|b| ir::expr!(b, (bcsel (flt (fabs x) least) 0.0 (f2f (f2f x 16) bits))))
            }
            Spv::ShiftLeftLogical | Spv::ShiftRightLogical | Spv::ShiftRightArithmetic => {
                let [base, count] = operation.take()?;
                let operands = [self.leaf(base)?, self.words(count)?];
                let shift = match op {
                    Spv::ShiftLeftLogical => ishl,
                    Spv::ShiftRightLogical => ushr,
                    _ => ishr,
                };
                self.alu(shift, &operands)?
            }
            Spv::BitFieldSExtract | Spv::BitFieldUExtract => {
                let [base, offset, count] = operation.take()?;
                let operands = [self.leaf(base)?, self.word(offset)?, self.word(count)?];
                self.alu(if op == Spv::BitFieldSExtract { ibitfield_extract } else { ubitfield_extract }, &operands)?
            }
            Spv::BitFieldInsert => {
                let [base, insert, offset, count] = operation.take()?;
                let operands = [self.leaf(base)?, self.leaf(insert)?, self.word(offset)?, self.word(count)?];
                self.alu(bitfield_insert, &operands)?
            }
            Spv::BitCount => self.counted(bit_count, operation.ty, args)?,
            Spv::UCountTrailingZerosINTEL => {
                let [x] = self.alike(args, Class::Uint)?;
                math::trailing_zeros(&mut self.b, x)
            }
            Spv::SDot | Spv::UDot | Spv::SUDot | Spv::SDotAccSat | Spv::UDotAccSat | Spv::SUDotAccSat => {
                self.integer_dot(operation)?
            }
            Spv::IsHelperInvocationEXT => {
                self.require_stage(&[Stage::Fragment])?;
                self.b.emit(is_helper_invocation, Shape::BOOL, Imm::None, &[])
            }
            Spv::DPdx => self.derivative(ddx, args)?,
            Spv::DPdy => self.derivative(ddy, args)?,
            Spv::DPdxFine => self.derivative(ddx_fine, args)?,
            Spv::DPdyFine => self.derivative(ddy_fine, args)?,
            Spv::DPdxCoarse => self.derivative(ddx_coarse, args)?,
            Spv::DPdyCoarse => self.derivative(ddy_coarse, args)?,
            Spv::Fwidth => self.width(ddx, ddy, args)?,
            Spv::FwidthFine => self.width(ddx_fine, ddy_fine, args)?,
            Spv::FwidthCoarse => self.width(ddx_coarse, ddy_coarse, args)?,
            _ => return Err(Fault::not_offered("this instruction")),
        })
    }

    /// An op that counts or finds bits. The IR's gives 32 bits, whatever it is given.
    pub(super) fn counted(&mut self, op: ir::Op, ty: u32, args: &[u32]) -> Result<Value> {
        let [x] = self.alike(args, Class::Uint)?;
        let count = self.b.alu(op, &[x]);
        let bits = self.types.shape(ty)?.bits;
        ensure(bits >= 8, WRONG_TYPE)?;
        Ok(self.b.convert(i2i, count, bits))
    }

    fn derivative(&mut self, op: ir::Op, args: &[u32]) -> Result<Value> {
        if !self.b.shader.has_quads() {
            self.require_stage(&[Stage::Fragment])?;
        }
        let [x] = self.alike(args, Class::Float)?;
        Ok(self.b.emit(op, self.b.shape(x), Imm::None, &[x]))
    }

    fn width(&mut self, along_x: ir::Op, along_y: ir::Op, args: &[u32]) -> Result<Value> {
        let dx = self.derivative(along_x, args)?;
        let dy = self.derivative(along_y, args)?;
        Ok(ir::expr!(self.b, (fadd (fabs dx) (fabs dy))))
    }

    fn bitcast(&mut self, operation: Operation) -> Result<Value> {
        let value = self.leaf(operation.get(0)?)?;
        let from = self.b.shape(value);
        let to = self.types.shape(operation.ty)?;
        let total = |shape: Shape| u32::from(shape.bits) * u32::from(shape.components);
        ensure(total(from) == total(to) && from.bits.min(to.bits) >= 8, WRONG_TYPE)?;
        if from == to {
            return Ok(value);
        }
        let mut components = SmallVec::<[Value; 4]>::new();
        let channels = self.b.channels(value);
        if from.bits < to.bits {
            for group in channels.chunks((to.bits / from.bits).into()) {
                let group = self.b.vec(group);
                components.push(self.b.pack(group));
            }
        } else {
            for channel in channels {
                let pieces = self.b.unpack(channel, to.bits);
                components.extend(self.b.channels(pieces));
            }
        }
        Ok(self.b.vec(&components))
    }

    fn with_high_part(&mut self, operation: Operation) -> Result<Rvalue> {
        let [x, y] = self.alike(operation.args, Class::Uint)?;
        let is_word = self.b.shape(x).bits == 32;
        let (low, high) = match operation.op {
            Spv::IAddCarry => (iadd, uadd_carry),
            Spv::ISubBorrow => (isub, usub_borrow),
            // As from GLSL, so that `lower_mul_2x32_64` decides.
            op if is_word => {
                let product = self.b.alu(if op == Spv::UMulExtended { umul_2x32_64 } else { imul_2x32_64 }, &[x, y]);
                return Ok(Rvalue::from_iter([
                    self.b.unpack_64_2x32_split_x(product),
                    self.b.unpack_64_2x32_split_y(product),
                ]));
            }
            Spv::UMulExtended => (imul, umul_high),
            _ => (imul, imul_high),
        };
        Ok(Rvalue::from_iter([self.b.alu(low, &[x, y]), self.b.alu(high, &[x, y])]))
    }

    fn matrix_product(&mut self, operation: Operation) -> Result<Rvalue> {
        let [left, right] = operation.take()?;
        let left_size = self.size(left)?;
        let right_size = self.size(right)?;
        let suits = match operation.op {
            Spv::MatrixTimesScalar => left_size.columns > 1 && right_size.rows == 1,
            Spv::VectorTimesMatrix => {
                left_size.columns == 1 && right_size.columns > 1 && left_size.rows == right_size.rows
            }
            _ => left_size.columns > 1 && left_size.columns == right_size.rows,
        };
        ensure(suits && left_size.bits == right_size.bits, WRONG_TYPE)?;
        let left = self.value(left)?;
        let right = self.value(right)?;
        Ok(math::linear_product(&mut self.b, &left, &right)
            .unwrap_or_else(|| left.zip_with(&right, |x, y| self.b.fmul(x, y))))
    }

    /// A vector is one column.
    fn size(&self, id: u32) -> Result<Size> {
        let ty = self.defined(id)?.ty;
        let (column, columns) = match *self.types.get(ty)? {
            Type::Matrix { column, count } => (column, count),
            _ => (ty, 1),
        };
        let (scalar, rows) = self.types.vector(column)?;
        Ok(Size { bits: scalar.bits(), rows, columns })
    }

    fn integer_dot(&mut self, operation: Operation) -> Result<Value> {
        let [x, y] = self.alike(&operation.take::<2>()?, Class::Int)?;
        let bits = self.types.shape(operation.ty)?.bits;
        ensure(bits >= 8 && (self.b.shape(x).components > 1 || self.b.shape(x).bits == 32), WRONG_TYPE)?;
        let signs = match operation.op {
            Spv::SDot | Spv::SDotAccSat => Signs::Both,
            Spv::UDot | Spv::UDotAccSat => Signs::Neither,
            _ => Signs::Left,
        };
        let sum = math::integer_dot(&mut self.b, signs, x, y, bits.max(32));
        let sum = self.b.convert(if signs == Signs::Neither { u2u } else { i2i }, sum, bits);
        if matches!(operation.op, Spv::SDot | Spv::UDot | Spv::SUDot) {
            return Ok(sum);
        }
        let start = self.leaf(operation.get(2)?)?;
        self.alu(if signs == Signs::Neither { uadd_sat } else { iadd_sat }, &[sum, start])
    }
}

struct Size {
    bits: u8,
    rows: u8,
    columns: u8,
}
