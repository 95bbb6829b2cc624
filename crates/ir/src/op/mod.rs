//! Operations. [`table`] has one row for each; this file turns the rows into the enum, its facts, the evaluator
//! and the builder's methods.

mod family;
mod math;
mod operand;
mod table;

use bitflags::bitflags;

use super::{ImmKind, Scalar};
pub use operand::{AluType, Class, float_bits, float_value, least_normal, reduction_identity, sign_extend, truncate};
pub use table::Op;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Attributes: u16 {
        /// The first two operands may be swapped.
        const COMMUTATIVE = 1;
        /// The result has a width of its own, which the text form appends to the name.
        const CONVERSION = 1 << 1;
        /// The result depends on memory that can change, so two such instructions may differ.
        const READS = 1 << 2;
        /// It must run even if nothing uses its result.
        const EFFECT = 1 << 3;
        /// The result depends on which other invocations run it, so it may not move to another region.
        const CONVERGENT = 1 << 4;
        /// It reads the other pixels of its quad, helpers included.
        const QUAD = 1 << 5;
        /// The result may differ between invocations even where no operand does.
        const DIVERGENT = 1 << 6;
        /// The result is the same in all invocations of the subgroup, whatever the operands.
        const UNIFORM = 1 << 7;
        /// It ends a region.
        const JUMP = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Signature {
    /// Works on each component alone; operands and result have equally many.
    Alu { args: &'static [AluType], result: AluType },
    /// One letter for each operand, then for the result; [`table`] explains them.
    Other { args: &'static str, result: &'static str, imm: ImmKind },
}

struct Info {
    name: &'static str,
    signature: Signature,
}

impl Op {
    pub fn name(self) -> &'static str {
        let name = self.info().name;
        name.strip_prefix("r#").unwrap_or(name)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }

    /// What the op does, in a sentence.
    pub const fn summary(self) -> &'static str {
        Self::SUMMARIES[self as usize]
    }

    pub const fn signature(self) -> Signature {
        self.info().signature
    }

    /// Whether the op has any of `attributes`.
    pub const fn is(self, attributes: Attributes) -> bool {
        self.attributes().intersects(attributes)
    }

    pub const fn is_conversion(self) -> bool {
        self.is(Attributes::CONVERSION)
    }

    /// The op that converts between two types of number.
    pub const fn conversion(from: Scalar, to: Scalar) -> Self {
        match (from.is_float(), to.is_float()) {
            (true, true) => Self::f2f,
            (true, false) if to.is_signed() => Self::f2i,
            (true, false) => Self::f2u,
            (false, true) if from.is_signed() => Self::i2f,
            (false, true) => Self::u2f,
            (false, false) if from.is_signed() => Self::i2i,
            (false, false) => Self::u2u,
        }
    }

    pub const fn is_alu(self) -> bool {
        (self as usize) < Self::ALU_COUNT
    }

    pub const fn is_deref(self) -> bool {
        matches!(self, Self::deref_var | Self::deref_array | Self::deref_struct | Self::deref_cast)
    }

    pub(crate) const fn imm_kind(self) -> ImmKind {
        match self.signature() {
            Signature::Alu { .. } => ImmKind::None,
            Signature::Other { imm, .. } => imm,
        }
    }

    /// The operand and result types of an ALU op.
    pub const fn alu_types(self) -> Option<(&'static [AluType], AluType)> {
        match self.signature() {
            Signature::Alu { args, result } => Some((args, result)),
            Signature::Other { .. } => None,
        }
    }

    /// The operand whose width an ALU op works at: the first that takes any width.
    pub fn sizing_operand(self) -> usize {
        self.alu_types().and_then(|(args, _)| args.iter().position(|arg| arg.bits == 0)).unwrap_or(0)
    }
}

impl From<Op> for u16 {
    fn from(op: Op) -> Self {
        op as u16
    }
}

impl TryFrom<u16> for Op {
    type Error = &'static str;

    fn try_from(row: u16) -> Result<Self, Self::Error> {
        Self::ALL.get(usize::from(row)).copied().ok_or("the op table has no such row")
    }
}

macro_rules! define_ops {
    (
        widths($width:ident, $result_width:ident);
        alu {$(
            $alu:ident($($arg:ident: $arg_type:ident),+) -> $result:ident [$($alu_attribute:ident)*]
            $alu_summary:literal = $evaluate:expr;
        )+}
        other {$(
            $other:ident($args:literal) -> $other_result:literal, $imm:ident [$($attribute:ident)*] $summary:literal;
        )+}
    ) => {
        /// An operation, under NIR's name for it.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(into = "u16", try_from = "u16")]
        pub enum Op {
            $(#[doc = $alu_summary] $alu,)+
            $(#[doc = $summary] $other,)+
        }

        static INFO: [Info; Op::ALL.len()] = [
            $(Info {
                name: stringify!($alu),
                signature: Signature::Alu { args: &[$($arg_type::TYPE),+], result: $result::TYPE },
            },)+
            $(Info {
                name: stringify!($other),
                signature: Signature::Other { args: $args, result: $other_result, imm: ImmKind::$imm },
            },)+
        ];

        /// Nearly every pass reads this column for each instruction, so it is a table of its own.
        static ATTRIBUTES: [Attributes; Op::ALL.len()] = [
            $(Attributes::empty()$(.union(Attributes::$alu_attribute))*,)+
            $(Attributes::empty()$(.union(Attributes::$attribute))*,)+
        ];

        impl Op {
            /// The ALU ops are the first rows.
            pub const ALU_COUNT: usize = [$(Self::$alu,)+].len();
            pub const ALL: &[Self] = &[$(Self::$alu,)+ $(Self::$other,)+];

            /// Kept out of `INFO`, which passes read all the time, and which should stay small.
            pub(super) const SUMMARIES: &[&str] = &[$($alu_summary,)+ $($summary,)+];

            pub(super) const fn info(self) -> &'static Info {
                &INFO[self as usize]
            }

            pub(super) const fn attributes(self) -> Attributes {
                ATTRIBUTES[self as usize]
            }

            /// Computes one component of an ALU op, whose [sizing operand](Self::sizing_operand) has `width` bits.
            /// Gives `None` where the result is undefined.
            pub fn evaluate(self, args: &[u64], $width: u8, $result_width: u8) -> Option<u64> {
                match (self, args) {
                    $((Self::$alu, &[$($arg),+]) => {
                        $(let $arg = $arg_type::read($arg, $width);)+
                        let result: Option<<$result as Operand>::Host> = ($evaluate).into();
                        result.map(|value| $result::write(value, $result_width))
                    })+
                    _ => None,
                }
            }
        }

        impl Builder<'_> {
            $(builder_method!($alu($($arg),+) [$($alu_attribute)*] $alu_summary);)+
        }
    };
}

macro_rules! builder_method {
    ($name:ident($arg:ident) [CONVERSION] $summary:literal) => {
        #[doc = $summary]
        pub fn $name(&mut self, $arg: Value, bits: u8) -> Value {
            self.convert(Op::$name, $arg, bits)
        }
    };
    ($name:ident($($arg:ident),+) [$($attribute:ident)*] $summary:literal) => {
        #[doc = $summary]
        pub fn $name(&mut self, $($arg: Value),+) -> Value {
            self.alu(Op::$name, &[$($arg),+])
        }
    };
}

use {builder_method, define_ops};
