//! Cooperative matrices. SPIR-V has them as values, so each op loads its operands and stores its result.

use ir::*;
use spirv::{Capability, CooperativeMatrixOperands, Op as Spv, StorageClass};

use super::Writer;
use super::module::{Id, NO_RESULT};

impl Writer<'_> {
    pub(super) fn matrix_type(&mut self, matrix: MatrixType) -> Id {
        self.module.require(Capability::CooperativeMatrixKHR);
        let element = self.vector(matrix.scalar, 1);
        let parameters = [spirv::Scope::Subgroup as u32, matrix.rows.into(), matrix.columns.into(), matrix.role as u32];
        let [scope, rows, columns, role] = parameters.map(|parameter| self.word(parameter));
        self.module.ty(Spv::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, role])
    }

    fn load_matrix(&mut self, deref: Value) -> Id {
        let ty = self.matrix_type(self.shader.matrix_type(deref));
        let pointer = self.pointer(deref);
        self.module.op(Spv::Load, ty, &[pointer.id])
    }

    pub(super) fn cooperative_matrix(&mut self, value: Value) -> Id {
        let Inst { op, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let details = if let Imm::Matrix(details) = imm { details } else { MatrixOp::default() };
        let matrix = self.shader.matrix_type(args[0]);
        let ty = self.matrix_type(matrix);
        let result = match op {
            Op::cmat_length => {
                let word = self.vector(Scalar::U32, 1);
                let length = self.module.op(Spv::CooperativeMatrixLengthKHR, word, &[ty]);
                let signed = self.result_type(value);
                return self.module.op(Spv::Bitcast, signed, &[length]);
            }
            Op::cmat_extract | Op::cmat_insert => return self.access_element(value, matrix),
            Op::cmat_load | Op::cmat_store => self.transfer_matrix(value, ty, details),
            Op::cmat_construct => {
                let element = self.operand(value, 1);
                self.module.op(Spv::CompositeConstruct, ty, &[element])
            }
            Op::cmat_copy => self.convert_matrix(args[1], matrix),
            _ => self.matrix_arithmetic(value, ty, details),
        };
        if op != Op::cmat_store {
            let target = self.pointer(args[0]);
            self.module.effect(Spv::Store, &[target.id, result]);
        }
        NO_RESULT
    }

    fn access_element(&mut self, value: Value, matrix: MatrixType) -> Id {
        let ty = self.vector(matrix.scalar, 1);
        let pointer_type = self.module.pointer(StorageClass::Function, ty);
        let whole = self.pointer(self.function.args(value)[0]);
        let index = self.operand(value, 1);
        let element = self.module.op(Spv::AccessChain, pointer_type, &[whole.id, index]);
        if self.function[value].op == Op::cmat_extract {
            return self.module.op(Spv::Load, ty, &[element]);
        }
        let stored = self.operand(value, 2);
        self.module.effect(Spv::Store, &[element, stored])
    }

    fn transfer_matrix(&mut self, value: Value, ty: Id, details: MatrixOp) -> Id {
        let args = self.function.args(value);
        let first = self.pointer(args[1]);
        let layout = self.word(details.column_major.into());
        let stride = self.operand(value, 2);
        let access = self.memory_operands(value, args[1], first);
        if self.function[value].op == Op::cmat_load {
            return self.module.op(
                Spv::CooperativeMatrixLoadKHR,
                ty,
                &[vec![first.id, layout, stride], access].concat(),
            );
        }
        let matrix = self.load_matrix(args[0]);
        self.module.effect(Spv::CooperativeMatrixStoreKHR, &[vec![first.id, matrix, layout, stride], access].concat())
    }

    fn convert_matrix(&mut self, source: Value, wanted: MatrixType) -> Id {
        let from = self.shader.matrix_type(source).scalar;
        let matrix = self.load_matrix(source);
        let ty = self.matrix_type(wanted);
        let instruction = match Op::conversion(from, wanted.scalar) {
            _ if from == wanted.scalar => return matrix,
            Op::f2f => Spv::FConvert,
            Op::f2i => Spv::ConvertFToS,
            Op::f2u => Spv::ConvertFToU,
            Op::i2f => Spv::ConvertSToF,
            Op::u2f => Spv::ConvertUToF,
            _ if from.bits() == wanted.scalar.bits() => Spv::Bitcast,
            Op::i2i => Spv::SConvert,
            _ if wanted.scalar.is_unsigned() => Spv::UConvert,
            // `OpUConvert` must give an unsigned type.
            _ => {
                let unsigned =
                    [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][wanted.scalar.bytes().ilog2() as usize];
                let between = self.matrix_type(MatrixType { scalar: unsigned, ..wanted });
                let resized = self.module.op(Spv::UConvert, between, &[matrix]);
                return self.module.op(Spv::Bitcast, ty, &[resized]);
            }
        };
        self.module.op(instruction, ty, &[matrix])
    }

    fn matrix_arithmetic(&mut self, value: Value, ty: Id, details: MatrixOp) -> Id {
        let args = self.function.args(value);
        let mut operands = Vec::new();
        for (position, &arg) in args.iter().enumerate().skip(1) {
            let is_matrix = self.function[arg].op.is_deref();
            operands.push(if is_matrix { self.load_matrix(arg) } else { self.operand(value, position) });
        }
        let instruction = match (self.function[value].op, details.op) {
            (Op::cmat_muladd, _) => {
                operands.push(multiplication_options(self.shader, args, details).bits());
                Spv::CooperativeMatrixMulAddKHR
            }
            (Op::cmat_scale, _) => Spv::MatrixTimesScalar,
            (Op::cmat_negate, _) if self.shader.matrix_type(args[0]).scalar.is_float() => Spv::FNegate,
            (Op::cmat_negate, _) => Spv::SNegate,
            (_, Some(Op::fadd)) => Spv::FAdd,
            (_, Some(Op::fsub)) => Spv::FSub,
            (_, Some(Op::fmul)) => Spv::FMul,
            (_, Some(Op::fdiv)) => Spv::FDiv,
            (_, Some(Op::iadd)) => Spv::IAdd,
            (_, Some(Op::isub)) => Spv::ISub,
            (_, Some(Op::imul)) => Spv::IMul,
            (_, Some(Op::idiv)) => Spv::SDiv,
            _ => Spv::UDiv,
        };
        self.module.op(instruction, ty, &operands)
    }
}

/// The instruction, and not the types, says which integers are signed.
fn multiplication_options(shader: &Shader, args: &[Value], details: MatrixOp) -> CooperativeMatrixOperands {
    let signs = [
        CooperativeMatrixOperands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
        CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR,
        CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR,
        CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR,
    ];
    let mut options = CooperativeMatrixOperands::empty();
    for (&arg, sign) in args.iter().zip(signs) {
        options.set(sign, shader.matrix_type(arg).scalar.is_signed());
    }
    options.set(CooperativeMatrixOperands::SATURATING_ACCUMULATION_KHR, details.saturate);
    options
}
