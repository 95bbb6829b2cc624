//! The typed messages of the older data port, by which ANV reaches storage images on this chip.

use std::fmt;

use super::{Atomic, BINDING_TABLE_INDEX, component_names};
use crate::layout::{Field, bit, bits};

/// It has eight channels. The first source has up to four parameters, u, v, r and the level, and the second the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Typed {
    pub operation: TypedOperation,
    /// In the binding table, or [`BINDLESS`](super::BINDLESS).
    pub surface: u8,
    /// The instruction's first channel is 8 or 24.
    pub is_upper_half: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypedOperation {
    /// Of the components whose bits are set.
    Read(u8),
    Write(u8),
    /// Only those on integers.
    Atomic {
        atomic: Atomic,
        returns: bool,
    },
}

const KIND: Field = bits(18, 14);
/// The components that are left out, or the atomic.
const CONTROL: Field = bits(11, 8);
const SLOT_GROUP: Field = bits(13, 12);
const ATOMIC_IS_UPPER_HALF: Field = bit(12);
const ATOMIC_RETURNS: Field = bit(13);

const READ: u32 = 5;
const ATOMIC: u32 = 6;
const WRITE: u32 = 13;

const ATOMICS: [(Atomic, u32); 13] = [
    (Atomic::And, 1),
    (Atomic::Or, 2),
    (Atomic::Xor, 3),
    (Atomic::Exchange, 4),
    (Atomic::Increment, 5),
    (Atomic::Decrement, 6),
    (Atomic::Add, 7),
    (Atomic::Subtract, 8),
    (Atomic::SignedMax, 10),
    (Atomic::SignedMin, 11),
    (Atomic::UnsignedMax, 12),
    (Atomic::UnsignedMin, 13),
    (Atomic::CompareExchange, 14),
];

impl Typed {
    pub(super) fn descriptor(self) -> u32 {
        let slot_group = SLOT_GROUP.with(1 + u32::from(self.is_upper_half));
        let operation = match self.operation {
            TypedOperation::Read(mask) => KIND.with(READ) | CONTROL.with(!mask) | slot_group,
            TypedOperation::Write(mask) => KIND.with(WRITE) | CONTROL.with(!mask) | slot_group,
            TypedOperation::Atomic { atomic, returns } => {
                let code = ATOMICS.iter().find(|row| row.0 == atomic).expect("an atomic on integers").1;
                KIND.with(ATOMIC)
                    | CONTROL.with(code)
                    | ATOMIC_IS_UPPER_HALF.with(self.is_upper_half)
                    | ATOMIC_RETURNS.with(returns)
            }
        };
        operation | BINDING_TABLE_INDEX.with(self.surface)
    }

    pub(super) fn decode(descriptor: u32) -> Option<Self> {
        let mask = CONTROL.of(!descriptor) as u8;
        let operation = match KIND.of(descriptor) {
            READ => TypedOperation::Read(mask),
            WRITE => TypedOperation::Write(mask),
            ATOMIC => TypedOperation::Atomic {
                atomic: ATOMICS.iter().find(|row| row.1 == CONTROL.of(descriptor))?.0,
                returns: ATOMIC_RETURNS.is_set(descriptor),
            },
            _ => return None,
        };
        let is_upper_half = match operation {
            TypedOperation::Atomic { .. } => ATOMIC_IS_UPPER_HALF.is_set(descriptor),
            _ => SLOT_GROUP.of(descriptor) == 2,
        };
        Some(Self { operation, surface: BINDING_TABLE_INDEX.of(descriptor) as u8, is_upper_half })
    }
}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.operation {
            TypedOperation::Read(mask) => write!(f, "typed read.{}", component_names(mask))?,
            TypedOperation::Write(mask) => write!(f, "typed write.{}", component_names(mask))?,
            TypedOperation::Atomic { atomic, .. } => write!(f, "typed atomic_{}", <&str>::from(atomic))?,
        }
        write!(f, ", {}", super::surface_name(self.surface))
    }
}
