//! Cooperative matrices. SPIR-V has them as values and the IR only in locals, so each value gets a local that nothing
//! else writes, and stands for a deref of that.

use front::inline::temporary;
use ir::{Imm, MatrixOp, MatrixRole, MatrixType, Op, Scalar, Shape, Value};
use spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands, Op as Spv};

use super::types::{Type, scalar_of};
use super::{Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

/// The IR's op for arithmetic on two matrices, and whether that needs its integers signed or unsigned.
fn binary_op(op: Spv) -> Option<(Op, Option<bool>)> {
    Some(match op {
        Spv::FAdd => (Op::fadd, None),
        Spv::FSub => (Op::fsub, None),
        Spv::FMul => (Op::fmul, None),
        Spv::FDiv => (Op::fdiv, None),
        Spv::IAdd => (Op::iadd, None),
        Spv::ISub => (Op::isub, None),
        Spv::IMul => (Op::imul, None),
        Spv::SDiv => (Op::idiv, Some(true)),
        Spv::UDiv => (Op::udiv, Some(false)),
        _ => return None,
    })
}

/// Whether a conversion takes its integers to be signed.
fn conversion_is_signed(op: Spv) -> Option<bool> {
    match op {
        Spv::ConvertFToS | Spv::ConvertSToF | Spv::SConvert => Some(true),
        Spv::ConvertFToU | Spv::ConvertUToF | Spv::UConvert | Spv::FConvert | Spv::Bitcast => Some(false),
        _ => None,
    }
}

fn with_sign(matrix: MatrixType, is_signed: bool) -> Result<MatrixType> {
    if matrix.scalar.is_float() {
        return Ok(matrix);
    }
    let scalar =
        scalar_of(matrix.scalar.bits().into(), if is_signed { Scalar::is_signed } else { Scalar::is_unsigned })?;
    Ok(MatrixType { scalar, ..matrix })
}

impl Translator<'_> {
    pub(super) fn matrix_type(&mut self, instruction: Instruction) -> Result<Type> {
        let [_, component, scope, rows, columns, role] = instruction.take()?;
        if self.known(scope)? != spirv::Scope::Subgroup as u32 {
            return Err(Fault::not_offered("a cooperative matrix of any scope but the subgroup"));
        }
        let (scalar, count) = self.types.vector(component)?;
        let role = MatrixRole::ALL.get(self.known(role)? as usize).filter(|_| count == 1);
        let role = *role.ok_or_else(|| Fault::new(WRONG_TYPE))?;
        let matrix = MatrixType::new(scalar, self.known(rows)?.into(), self.known(columns)?.into(), role);
        let matrix = matrix.ok_or_else(|| Fault::not_offered("a cooperative matrix of this type"))?;
        self.types.has_cooperative_matrices = true;
        Ok(Type::CooperativeMatrix { component, matrix })
    }

    /// Whether an instruction makes or measures a matrix, other than by moving one.
    pub(super) fn is_matrix_operation(&self, Operation { op, ty, .. }: Operation) -> bool {
        let is_arithmetic = matches!(op, Spv::FNegate | Spv::SNegate | Spv::MatrixTimesScalar)
            || binary_op(op).is_some()
            || conversion_is_signed(op).is_some();
        matches!(op, Spv::CooperativeMatrixLoadKHR | Spv::CooperativeMatrixMulAddKHR | Spv::CooperativeMatrixLengthKHR)
            || (is_arithmetic && self.types.matrix(ty).is_some())
    }

    pub(super) fn matrix_operation(&mut self, operation: Operation) -> Result<Value> {
        let first = operation.get(0)?;
        if operation.op == Spv::CooperativeMatrixLengthKHR {
            let example = self.new_matrix(self.declared_matrix(first)?);
            return Ok(self.b.emit(Op::cmat_length, Shape::WORD, Imm::None, &[example]));
        }
        let result = self.declared_matrix(operation.ty)?;
        let plain = MatrixOp::default();
        Ok(match operation.op {
            Spv::CooperativeMatrixLoadKHR => {
                let (details, place) = self.matrix_in_memory(first, operation.from(1))?;
                self.b.matrix_result(Op::cmat_load, result, details, &place)
            }
            Spv::CooperativeMatrixMulAddKHR => self.multiply_add(operation, result)?,
            Spv::MatrixTimesScalar => {
                let operands =
                    [self.matrix(first)?, self.shaped(operation.get(1)?, Shape::scalar(result.scalar.bits()))?];
                self.b.matrix_result(Op::cmat_scale, result, plain, &operands)
            }
            op if let Some((op, is_signed)) = binary_op(op) => {
                let is_signed = is_signed.unwrap_or(result.scalar.is_signed());
                let operands =
                    [self.matrix_with_sign(first, is_signed)?, self.matrix_with_sign(operation.get(1)?, is_signed)?];
                let details = MatrixOp { op: Some(op), ..plain };
                let combined =
                    self.b.matrix_result(Op::cmat_binary_op, with_sign(result, is_signed)?, details, &operands);
                self.converted(combined, result)
            }
            op if let Some(is_signed) = conversion_is_signed(op) => {
                let source = self.matrix_with_sign(first, is_signed)?;
                if op == Spv::Bitcast && self.b.shader.matrix_type(source) != with_sign(result, false)? {
                    return Err(Fault::not_offered("a cast between matrices of floats and of integers"));
                }
                let converted = self.converted(source, with_sign(result, is_signed)?);
                self.converted(converted, result)
            }
            _ => {
                let source = self.matrix_with_sign(first, result.scalar.is_signed())?;
                self.b.matrix_result(Op::cmat_negate, result, plain, &[source])
            }
        })
    }

    /// The instruction, and not the types, says which integers are signed.
    fn multiply_add(&mut self, operation: Operation, result: MatrixType) -> Result<Value> {
        use CooperativeMatrixOperands as Options;
        let [a, b, c] = operation.take()?;
        let options = Options::from_bits_truncate(operation.get(3).unwrap_or(0));
        let a = self.matrix_with_sign(a, options.contains(Options::MATRIX_A_SIGNED_COMPONENTS_KHR))?;
        let b = self.matrix_with_sign(b, options.contains(Options::MATRIX_B_SIGNED_COMPONENTS_KHR))?;
        let c = self.matrix_with_sign(c, options.contains(Options::MATRIX_C_SIGNED_COMPONENTS_KHR))?;
        let sum_type = with_sign(result, options.contains(Options::MATRIX_RESULT_SIGNED_COMPONENTS_KHR))?;
        let c = self.converted(c, sum_type);
        let details =
            MatrixOp { saturate: options.contains(Options::SATURATING_ACCUMULATION_KHR), ..MatrixOp::default() };
        let sum = self.b.matrix_result(Op::cmat_muladd, sum_type, details, &[a, b, c]);
        Ok(self.converted(sum, result))
    }

    pub(super) fn store_matrix(&mut self, instruction: Instruction) -> Result<()> {
        let [pointer, matrix] = instruction.take()?;
        let matrix = self.matrix(matrix)?;
        let (details, [first, stride]) = self.matrix_in_memory(pointer, instruction.from(2))?;
        self.b.matrix_effect(Op::cmat_store, details, &[matrix, first, stride]);
        Ok(())
    }

    /// The layout of a load or a store, with its first element and its stride. `rest` begins with the layout.
    fn matrix_in_memory(&mut self, pointer: Id, rest: &[u32]) -> Result<(MatrixOp, [Value; 2])> {
        let &[layout, stride, ref memory_operands @ ..] = rest else { return Err(Fault::new("an operand is missing")) };
        let column_major = match CooperativeMatrixLayout::from_u32(self.known(layout)?) {
            Some(CooperativeMatrixLayout::RowMajorKHR) => false,
            Some(CooperativeMatrixLayout::ColumnMajorKHR) => true,
            _ => return Err(Fault::not_offered("a layout other than row-major and column-major")),
        };
        let pointer = self.pointer(pointer)?;
        self.honour_memory_operands(&pointer, memory_operands.first())?;
        let first = self.deref(&pointer)?;
        if !self.b.shader.can_hold_matrix(first) {
            return Err(Fault::not_offered("a cooperative matrix anywhere but in an array of numbers"));
        }
        Ok((MatrixOp { column_major, ..MatrixOp::default() }, [first, self.word(stride)?]))
    }

    fn declared_matrix(&self, ty: Id) -> Result<MatrixType> {
        self.types.matrix(ty).ok_or_else(|| Fault::new(WRONG_TYPE))
    }

    fn matrix(&mut self, id: Id) -> Result<Value> {
        self.declared_matrix(self.defined(id)?.ty)?;
        self.value(id)?.leaves().first().copied().ok_or_else(|| Fault::new(WRONG_TYPE))
    }

    fn matrix_with_sign(&mut self, id: Id, is_signed: bool) -> Result<Value> {
        let matrix = self.matrix(id)?;
        Ok(self.converted(matrix, with_sign(self.b.shader.matrix_type(matrix), is_signed)?))
    }

    fn converted(&mut self, matrix: Value, to: MatrixType) -> Value {
        if self.b.shader.matrix_type(matrix) == to {
            return matrix;
        }
        self.b.matrix_result(Op::cmat_copy, to, MatrixOp::default(), &[matrix])
    }

    fn new_matrix(&mut self, matrix: MatrixType) -> Value {
        let ty = self.b.shader.types.intern(ir::Type::CooperativeMatrix(matrix));
        let local = temporary(&mut self.b, "matrix", ty);
        self.b.deref_var(local)
    }

    /// What a matrix holds now, as a value.
    pub(super) fn copy_of_matrix(&mut self, deref: Value) -> Value {
        self.b.matrix_result(Op::cmat_copy, self.b.shader.matrix_type(deref), MatrixOp::default(), &[deref])
    }

    pub(super) fn assign_matrix(&mut self, to: Value, from: Value) -> Result<()> {
        ensure(self.b.shader.matrix_at(from) == Some(self.b.shader.matrix_type(to)), WRONG_TYPE)?;
        self.b.matrix_effect(Op::cmat_copy, MatrixOp::default(), &[to, from]);
        Ok(())
    }

    pub(super) fn set_matrix_element(&mut self, matrix: Value, index: Value, element: Value) {
        self.b.matrix_effect(Op::cmat_insert, MatrixOp::default(), &[matrix, index, element]);
    }

    pub(super) fn choose_matrix(&mut self, condition: Value, first: Value, second: Value) -> Result<Value> {
        ensure(self.b.shape(condition) == Shape::BOOL, WRONG_TYPE)?;
        let chosen = self.copy_of_matrix(second);
        self.begin_if(condition, ir::Flags::empty())?;
        self.assign_matrix(chosen, first)?;
        self.b.end_if();
        Ok(chosen)
    }
}
