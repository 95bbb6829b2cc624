//! Cooperative matrices: matrices whose elements are spread over the invocations of a subgroup, in a way that is up to
//! the target. They live in locals, and the `cmat_*` ops work on derefs of those.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::text::properties;
use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MatrixType {
    pub scalar: Scalar,
    pub rows: u16,
    pub columns: u16,
    pub role: MatrixRole,
}

/// The place that a matrix can take in `A * B + C`, numbered as GLSL and SPIR-V number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
pub enum MatrixRole {
    A,
    B,
    Accumulator,
}

impl MatrixRole {
    pub const ALL: [Self; 3] = [Self::A, Self::B, Self::Accumulator];
}

impl MatrixType {
    /// The most rows or columns. Chips multiply far smaller ones.
    pub const MAX_EXTENT: u16 = 256;

    /// `None` if there is no such type.
    pub fn new(scalar: Scalar, rows: u64, columns: u64, role: MatrixRole) -> Option<Self> {
        let extent = |count: u64| u16::try_from(count).ok().filter(|count| (1..=Self::MAX_EXTENT).contains(count));
        let matrix = Self { scalar, rows: extent(rows)?, columns: extent(columns)?, role };
        (scalar != Scalar::Bool).then_some(matrix)
    }

    pub fn name(self) -> String {
        let Self { scalar, rows, columns, role } = self;
        format!("coopmat<{}, gl_ScopeSubgroup, {rows}, {columns}, gl_MatrixUse{}>", scalar.name(), <&str>::from(role))
    }

    /// Whether the two differ at most in the type of their elements.
    pub fn is_shaped_like(self, other: Self) -> bool {
        self == Self { scalar: self.scalar, ..other }
    }

    /// Whether `a * b` can be added to this.
    pub fn accumulates(self, a: Self, b: Self) -> bool {
        let extents_agree = a.rows == self.rows && a.columns == b.rows && b.columns == self.columns;
        let classes_agree =
            a.scalar.is_float() == self.scalar.is_float() && b.scalar.is_float() == self.scalar.is_float();
        [a.role, b.role, self.role] == MatrixRole::ALL && extents_agree && classes_agree
    }
}

properties! {
    /// The details of a `cmat_*` instruction.
    #[derive(Copy, Eq, Hash)]
    pub struct MatrixOp {
        /// The ALU op of a `cmat_binary_op`.
        op: Option<Op>,
        /// In memory, the elements of a column are next to each other, rather than those of a row.
        column_major: bool,
        /// A sum of integers is clamped to the range of its type.
        saturate: bool,
    }
}

impl Types {
    pub fn contains_cooperative_matrix(&self, ty: TypeId) -> bool {
        self.contains(ty, |ty| matches!(ty, Type::CooperativeMatrix(_)))
    }

    /// How many cooperative matrices and ray queries a type holds. They are the locals that no load or store reaches.
    pub fn object_count(&self, ty: TypeId) -> u32 {
        self.count(ty, &|ty| u32::from(matches!(ty, Type::CooperativeMatrix(_) | Type::RayQuery)))
    }
}

impl Shader {
    /// The type of the cooperative matrix that a value points at, if it does.
    pub fn matrix_at(&self, value: Value) -> Option<MatrixType> {
        let Imm::Deref(pointee) = self.function[value].imm else { return None };
        if let Type::CooperativeMatrix(matrix) = self.types[pointee.ty] { Some(matrix) } else { None }
    }

    /// Whether a matrix can be loaded or stored here: at an element of an array of numbers, in shared memory or a buffer.
    pub fn can_hold_matrix(&self, deref: Value) -> bool {
        let Deref { ty, mode, .. } = self.pointee(deref);
        let &[array, _] = self.function.args(deref) else { return false };
        matches!(mode, Mode::Ssbo | Mode::Global | Mode::Shared)
            && matches!(self.types[self.pointee(array).ty], Type::Array { .. })
            && matches!(self.types[ty], Type::Vector(scalar, _) if scalar != Scalar::Bool)
    }

    /// The bytes from one element to the next, in an array that [can hold a matrix](Self::can_hold_matrix).
    pub fn element_stride(&self, element: Value) -> u32 {
        self.types.array_stride(self.pointee(element).ty, self.memory_place(element).rules)
    }

    /// The type of an operand that the validator has checked to be a cooperative matrix.
    pub fn matrix_type(&self, deref: Value) -> MatrixType {
        self.matrix_at(deref).expect("the validator lets only cooperative matrices stand here")
    }
}

impl Builder<'_> {
    /// Puts the result of a `cmat_*` op in a new local, and points at that.
    pub fn matrix_result(&mut self, op: Op, ty: MatrixType, details: MatrixOp, operands: &[Value]) -> Value {
        let ty = self.shader.types.intern(Type::CooperativeMatrix(ty));
        let local = self.shader.variables.push(Variable::new("matrix", ty, Mode::Temp));
        let result = self.deref_var(local);
        self.matrix_effect(op, details, &[&[result], operands].concat());
        result
    }

    /// A `cmat_*` op that gives no value.
    pub fn matrix_effect(&mut self, op: Op, details: MatrixOp, operands: &[Value]) {
        self.emit(op, Shape::NONE, Imm::Matrix(details), operands);
    }

    /// One of this invocation's elements.
    pub fn matrix_element(&mut self, matrix: Value, index: Value) -> Value {
        let shape = Shape::scalar(self.shader.matrix_type(matrix).scalar.bits());
        self.emit(Op::cmat_extract, shape, Imm::None, &[matrix, index])
    }
}
