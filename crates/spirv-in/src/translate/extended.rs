//! The extended instruction sets: `GLSL.std.450`, the minimum and maximum of three, and `debugPrintfEXT`.

use std::f64::consts::PI;

use front::math::{self, Norm};
use front::rvalue::Rvalue;
use ir::Op::*;
use ir::{Builder, Builtin, Class, Flags, Imm, Mode, Scalar, Shape, Stage, Value};
use spirv::{GlslStd450Op as Glsl, SpvAmdShaderTrinaryMinmaxOp as Trinary};

use super::{Operation, Translator, WRONG_TYPE};
use crate::fault::{Fault, Result, ensure};
use crate::module::InstructionSet;

/// The instructions that are one ALU op.
fn direct(op: Glsl) -> Option<ir::Op> {
    Some(match op {
        Glsl::Round | Glsl::RoundEven => fround_even,
        Glsl::Trunc => ftrunc,
        Glsl::Floor => ffloor,
        Glsl::Ceil => fceil,
        Glsl::Fract => ffract,
        Glsl::FAbs => fabs,
        Glsl::SAbs => iabs,
        Glsl::FSign => fsign,
        Glsl::SSign => isign,
        Glsl::Sin => fsin,
        Glsl::Cos => fcos,
        Glsl::Pow => fpow,
        Glsl::Exp2 => fexp2,
        Glsl::Log2 => flog2,
        Glsl::Sqrt => fsqrt,
        Glsl::InverseSqrt => frsq,
        Glsl::FMin | Glsl::NMin => fmin,
        Glsl::FMax | Glsl::NMax => fmax,
        Glsl::UMin => umin,
        Glsl::UMax => umax,
        Glsl::SMin => imin,
        Glsl::SMax => imax,
        Glsl::FMix => flrp,
        Glsl::Fma => ffma,
        _ => return None,
    })
}

type Unary = fn(&mut Builder, Value) -> Value;

/// The functions of one float. Where the argument is constant, the approximate ones give the exact result, as in GLSL.
fn unary(op: Glsl) -> Option<Unary> {
    fn exact(b: &mut Builder, x: Value, constant: fn(f64) -> f64, build: Unary) -> Value {
        math::unless_constant(b, [x, x], |x, _| constant(x), |b| build(b, x))
    }
    Some(match op {
        Glsl::Radians => |b, x| math::with_float(b, fmul, x, PI / 180.0),
        Glsl::Degrees => |b, x| math::with_float(b, fmul, x, 180.0 / PI),
        Glsl::Tan => math::tan,
        Glsl::Asin => |b, x| exact(b, x, libm::asin, math::asin),
        Glsl::Acos => |b, x| exact(b, x, libm::acos, math::acos),
        Glsl::Atan => |b, x| exact(b, x, libm::atan, math::atan),
        Glsl::Sinh => math::sinh,
        Glsl::Cosh => math::cosh,
        Glsl::Tanh => math::tanh,
        Glsl::Asinh => math::asinh,
        Glsl::Acosh => math::acosh,
        Glsl::Atanh => math::atanh,
        Glsl::Exp => |b, x| exact(b, x, libm::exp, math::exp),
        Glsl::Log => |b, x| exact(b, x, libm::log, math::log),
        Glsl::Length => math::length,
        Glsl::Normalize => math::normalize,
        _ => return None,
    })
}

/// The packing functions, with the shape of what each takes.
fn packing(op: Glsl) -> Option<(Shape, Unary)> {
    const PAIR: Shape = Shape::new(32, 2);
    const FOUR: Shape = Shape::new(32, 4);
    Some(match op {
        Glsl::PackSnorm4x8 => (FOUR, |b, x| math::pack_norm(b, Norm::Signed, x)),
        Glsl::PackUnorm4x8 => (FOUR, |b, x| math::pack_norm(b, Norm::Unsigned, x)),
        Glsl::PackSnorm2x16 => (PAIR, |b, x| math::pack_norm(b, Norm::Signed, x)),
        Glsl::PackUnorm2x16 => (PAIR, |b, x| math::pack_norm(b, Norm::Unsigned, x)),
        Glsl::PackHalf2x16 => (PAIR, math::pack_half_2x16),
        Glsl::PackDouble2x32 => (PAIR, |b, x| b.pack(x)),
        Glsl::UnpackSnorm4x8 => (Shape::WORD, |b, x| math::unpack_norm(b, Norm::Signed, 4, x)),
        Glsl::UnpackUnorm4x8 => (Shape::WORD, |b, x| math::unpack_norm(b, Norm::Unsigned, 4, x)),
        Glsl::UnpackSnorm2x16 => (Shape::WORD, |b, x| math::unpack_norm(b, Norm::Signed, 2, x)),
        Glsl::UnpackUnorm2x16 => (Shape::WORD, |b, x| math::unpack_norm(b, Norm::Unsigned, 2, x)),
        Glsl::UnpackHalf2x16 => (Shape::WORD, math::unpack_half_2x16),
        Glsl::UnpackDouble2x32 => (Shape::scalar(64), |b, x| b.unpack(x, 32)),
        _ => return None,
    })
}

impl Translator<'_> {
    /// `None` for an instruction that has no value.
    pub(super) fn extended(&mut self, operation: Operation) -> Result<Option<Rvalue>> {
        let [set, number] = operation.take()?;
        let operation = Operation { args: operation.from(2), ..operation };
        let unknown = || Fault::new(format!("the instruction set has no instruction {number}"));
        match self
            .module
            .instruction_sets
            .get(&set)
            .ok_or_else(|| Fault::new(format!("%{set} is no instruction set")))?
        {
            InstructionSet::Glsl => self.glsl(Glsl::from_u32(number).ok_or_else(unknown)?, operation).map(Some),
            InstructionSet::TrinaryMinMax => {
                Ok(Some(self.trinary(Trinary::from_u32(number).ok_or_else(unknown)?, operation)?.into()))
            }
            InstructionSet::Printf => self.printf(operation).map(|()| None),
            InstructionSet::DebugInfo | InstructionSet::Ignored => Ok(None),
        }
    }

    fn glsl(&mut self, op: Glsl, operation: Operation) -> Result<Rvalue> {
        match op {
            Glsl::Determinant | Glsl::MatrixInverse => {
                let columns = self.columns(operation.get(0)?)?;
                ensure(usize::from(self.b.shape(columns[0]).components) == columns.len(), "the matrix is not square")?;
                Ok(match op {
                    Glsl::Determinant => math::determinant(&mut self.b, &columns).into(),
                    _ => math::inverse(&mut self.b, &columns),
                })
            }
            Glsl::ModfStruct | Glsl::FrexpStruct => self.split_float(op, operation),
            Glsl::Modf | Glsl::Frexp => {
                let parts = self.split_float(op, operation)?;
                let second = self.pointer(operation.get(1)?)?;
                self.write(&second, &parts.parts()[1])?;
                Ok(parts.parts()[0].clone())
            }
            _ => Ok(self.glsl_vector(op, operation)?.into()),
        }
    }

    fn split_float(&mut self, op: Glsl, operation: Operation) -> Result<Rvalue> {
        let [x] = self.alike(&[operation.get(0)?], Class::Float)?;
        if matches!(op, Glsl::Modf | Glsl::ModfStruct) {
            return Ok(math::modf(&mut self.b, x));
        }
        Ok(Rvalue::from_iter([self.b.frexp_sig(x), self.b.frexp_exp(x)]))
    }

    fn glsl_vector(&mut self, op: Glsl, operation: Operation) -> Result<Value> {
        let args = operation.args;
        // These give the other operand where one is a NaN.
        if matches!(op, Glsl::NMin | Glsl::NMax | Glsl::NClamp) {
            self.b.flags |= Flags::KEEP_NAN;
        }
        if let Some(op) = direct(op) {
            let operands = self.leaves(args)?;
            return self.alu(op, &operands);
        }
        if let Some(build) = unary(op) {
            let [x] = self.alike(args, Class::Float)?;
            return Ok(build(&mut self.b, x));
        }
        if let Some((shape, build)) = packing(op) {
            let x = self.shaped(operation.get(0)?, shape)?;
            return Ok(build(&mut self.b, x));
        }
        match op {
            Glsl::Atan2 | Glsl::Step | Glsl::Distance | Glsl::Cross | Glsl::Reflect => {
                let [x, y] = self.alike(args, Class::Float)?;
                ensure(op != Glsl::Cross || self.b.shape(x).components == 3, WRONG_TYPE)?;
                let b = &mut self.b;
                Ok(match op {
                    Glsl::Atan2 => math::unless_constant(b, [x, y], libm::atan2, |b| math::atan2(b, x, y)),
                    Glsl::Step => math::step(b, x, y),
                    Glsl::Distance => math::distance(b, x, y),
                    Glsl::Cross => math::cross(b, x, y),
                    _ => math::reflect(b, x, y),
                })
            }
            Glsl::SmoothStep | Glsl::FaceForward => {
                let [x, y, z] = self.alike(args, Class::Float)?;
                let build = if op == Glsl::SmoothStep { math::smoothstep } else { math::faceforward };
                Ok(build(&mut self.b, x, y, z))
            }
            Glsl::FClamp | Glsl::NClamp => self.chain(fmax, fmin, Class::Float, args),
            Glsl::UClamp => self.chain(umax, umin, Class::Uint, args),
            Glsl::SClamp => self.chain(imax, imin, Class::Int, args),
            Glsl::Refract => {
                let [incident, normal] = self.alike(&operation.take::<2>()?, Class::Float)?;
                let [eta] = self.alike(operation.from(2), Class::Float)?;
                ensure(self.b.shape(eta).components == 1, WRONG_TYPE)?;
                let eta = self.b.convert(f2f, eta, self.b.shape(normal).bits);
                Ok(math::refract(&mut self.b, incident, normal, eta))
            }
            Glsl::Ldexp => {
                let [x, exponent] = operation.take()?;
                let operands = [self.leaf(x)?, self.words(exponent)?];
                self.alu(ldexp, &operands)
            }
            Glsl::FindILsb => self.counted(find_lsb, operation.ty, args),
            Glsl::FindSMsb => self.counted(ifind_msb, operation.ty, args),
            Glsl::FindUMsb => self.counted(ufind_msb, operation.ty, args),
            Glsl::InterpolateAtCentroid => self.interpolate(interp_deref_at_centroid, operation, None),
            Glsl::InterpolateAtSample => {
                let sample = self.word(operation.get(1)?)?;
                self.interpolate(interp_deref_at_sample, operation, Some(sample))
            }
            Glsl::InterpolateAtOffset => {
                let [offset] = self.alike(operation.from(1), Class::Float)?;
                ensure(self.b.shape(offset).components == 2, WRONG_TYPE)?;
                let offset = self.b.convert(f2f, offset, 32);
                self.interpolate(interp_deref_at_offset, operation, Some(offset))
            }
            other => Err(Fault::not_offered(format_args!("the instruction `{other:?}`"))),
        }
    }

    fn chain(&mut self, inner: ir::Op, outer: ir::Op, class: Class, args: &[u32]) -> Result<Value> {
        let operands = self.alike(args, class)?;
        Ok(math::chain(&mut self.b, inner, outer, operands))
    }

    fn interpolate(&mut self, op: ir::Op, operation: Operation, place: Option<Value>) -> Result<Value> {
        self.require_stage(&[Stage::Fragment])?;
        let pointer = self.pointer(operation.get(0)?)?;
        let (scalar, count) = self.types.vector(pointer.ty)?;
        let deref = self.deref(&pointer)?;
        let input = self.b.shader.root_variable(deref).map(|id| &self.b.shader.variables[id]);
        let is_varying = input.is_some_and(|input| {
            let varies =
                matches!(input.decorations.builtin, None | Some(Builtin::BaryCoord | Builtin::BaryCoordNoPersp));
            input.mode == Mode::In && varies
        });
        ensure(
            is_varying && matches!(scalar, Scalar::F16 | Scalar::F32),
            "only an input of floats can be interpolated",
        )?;
        let operands: Vec<Value> = std::iter::once(deref).chain(place).collect();
        Ok(self.b.emit(op, Shape::new(scalar.bits(), count), Imm::None, &operands))
    }

    fn trinary(&mut self, op: Trinary, operation: Operation) -> Result<Value> {
        use Trinary::*;
        let args = operation.args;
        let (class, scalar) = match op {
            FMin3AMD => return self.chain(fmin, fmin, Class::Float, args),
            UMin3AMD => return self.chain(umin, umin, Class::Uint, args),
            SMin3AMD => return self.chain(imin, imin, Class::Int, args),
            FMax3AMD => return self.chain(fmax, fmax, Class::Float, args),
            UMax3AMD => return self.chain(umax, umax, Class::Uint, args),
            SMax3AMD => return self.chain(imax, imax, Class::Int, args),
            FMid3AMD => (Class::Float, Scalar::F32),
            UMid3AMD => (Class::Uint, Scalar::U32),
            SMid3AMD => (Class::Int, Scalar::I32),
        };
        let operands = self.alike(args, class)?;
        Ok(math::median(&mut self.b, scalar, operands))
    }

    fn printf(&mut self, operation: Operation) -> Result<()> {
        let format = self.module.string(operation.get(0)?)?;
        let values = self.leaves(operation.from(1))?;
        let strings = &mut self.b.shader.strings;
        strings.push(String::from_utf8_lossy(&format).into_owned());
        let number = strings.len() as u32 - 1;
        self.b.emit(printf, Shape::NONE, Imm::Index(number), &values);
        Ok(())
    }
}
