//! Formulas for lowerings: `expr!(b, (fmul x (frcp (fadd y 1.0))))`.
//!
//! A name is a Rust variable, and braces hold any Rust expression. A number becomes a constant as wide as its place
//! needs. A conversion takes the width of its result as a second operand.

use smallvec::SmallVec;

use super::{AluType, Builder, Op, Value};

/// An operand in a formula.
#[derive(Clone, Copy)]
pub enum Term {
    Value(Value),
    Int(i64),
    Float(f64),
}

macro_rules! terms {
    ($($ty:ty => $variant:ident),+) => {$(
        impl From<$ty> for Term {
            fn from(term: $ty) -> Self {
                Self::$variant(term.into())
            }
        }
    )+};
}

terms!(Value => Value, u8 => Int, i32 => Int, u32 => Int, i64 => Int, f64 => Float);

impl Builder<'_> {
    /// An ALU op on values and numbers. Where no value tells the width, it is 32.
    pub fn formula(&mut self, op: Op, terms: &[Term]) -> Value {
        if op.is_conversion()
            && let [Term::Value(value), Term::Int(bits)] = *terms
        {
            return self.convert(op, value, bits as u8);
        }
        let (types, _) = op.alu_types().expect("an ALU op");
        let width = terms.iter().zip(types).find_map(|(term, ty)| match *term {
            Term::Value(value) if ty.bits == 0 => Some(self.shape(value).bits),
            _ => None,
        });
        let width = width.unwrap_or(32);
        let build = |(term, ty): (&Term, &AluType)| match *term {
            Term::Value(value) => value,
            Term::Int(int) => self.int(ty.bits_or(width), int),
            Term::Float(float) => self.float(ty.bits_or(width), float),
        };
        let args: SmallVec<[Value; 4]> = terms.iter().zip(types).map(build).collect();
        self.alu(op, &args)
    }
}

/// Builds a formula: `expr!(b, (fmul x (frcp (fadd y 1.0))))`. Operands are built from left to right.
#[macro_export]
macro_rules! expr {
    ($b:expr, ($op:ident $($term:tt)+)) => {{
        let terms = [$($crate::Term::from($crate::expr!($b, $term))),+];
        $b.formula($crate::Op::$op, &terms)
    }};
    ($b:expr, { $term:expr }) => { $term };
    ($b:expr, $term:expr) => { $term };
}
