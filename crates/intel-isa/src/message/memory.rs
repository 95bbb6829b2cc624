//! Messages to the load/store cache (LSC): buffers, scratch, shared memory and storage images.

use std::fmt;

use strum::{FromRepr, IntoStaticStr, VariantArray};

use super::{Message, SharedFunction, component_names};
use crate::layout::{Field, bit, bits};

/// The first source has the addresses, and the second what is stored, or an atomic's operands one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub memory: Memory,
    pub operation: Operation,
    pub surface: Surface,
    pub address_size: AddressSize,
    pub data_size: DataSize,
    pub shape: Shape,
    /// Overrides the surface's policy for the L1 and L3 caches, unless it is zero.
    pub cache_control: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Global,
    Shared,
    /// The address is up to four parameters: u, v, r and the level.
    Typed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Load,
    Store,
    /// It gives the old value, if there is a response.
    Atomic(Atomic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr, VariantArray)]
#[repr(u8)]
pub enum Atomic {
    #[strum(serialize = "iinc")]
    Increment = 8,
    #[strum(serialize = "idec")]
    Decrement,
    #[strum(serialize = "load")]
    Load,
    #[strum(serialize = "store")]
    Exchange,
    #[strum(serialize = "iadd")]
    Add,
    #[strum(serialize = "isub")]
    Subtract,
    #[strum(serialize = "smin")]
    SignedMin,
    #[strum(serialize = "smax")]
    SignedMax,
    #[strum(serialize = "umin")]
    UnsignedMin,
    #[strum(serialize = "umax")]
    UnsignedMax,
    /// The value to compare with comes first.
    #[strum(serialize = "icas")]
    CompareExchange,
    #[strum(serialize = "fadd")]
    FloatAdd,
    #[strum(serialize = "fsub")]
    FloatSubtract,
    #[strum(serialize = "fmin")]
    FloatMin,
    #[strum(serialize = "fmax")]
    FloatMax,
    #[strum(serialize = "fcas")]
    FloatCompareExchange,
    #[strum(serialize = "and")]
    And,
    #[strum(serialize = "or")]
    Or,
    #[strum(serialize = "xor")]
    Xor,
}

impl Atomic {
    pub const fn operand_count(self) -> usize {
        match self {
            Self::Increment | Self::Decrement | Self::Load => 0,
            Self::CompareExchange | Self::FloatCompareExchange => 2,
            _ => 1,
        }
    }
}

/// What an address is counted from. A surface has a size: loads past it give zero, and stores are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// The address space, or the start of shared memory.
    Flat,
    /// The surface whose state is at this offset in the bindless heap. The offset is usually in `a0`.
    Bindless(u32),
    /// The same in the driver's own heap, which has the scratch surface.
    State(u32),
    BindingTable(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum AddressSize {
    A32 = 2,
    /// Each channel's two dwords are side by side.
    A64 = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum DataSize {
    D32 = 2,
    /// Each channel's two dwords are side by side.
    D64 = 3,
    /// A byte in memory, and a dword in the register. It cannot be a vector.
    D8U32 = 4,
    D16U32 = 5,
}

impl DataSize {
    pub const fn memory_bytes(self) -> usize {
        match self {
            Self::D8U32 => 1,
            Self::D16U32 => 2,
            Self::D32 => 4,
            Self::D64 => 8,
        }
    }

    pub const fn register_bytes(self) -> usize {
        if matches!(self, Self::D64) { 8 } else { 4 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Each channel has this many consecutive elements, from 1 to 4, or 8. Each starts a register.
    Vector(u8),
    /// Transposed: one channel has 1, 2, 3, 4, 8, 16, 32 or 64 elements, which are packed in the registers.
    Block(u8),
    /// Each channel has those of four dwords whose bits are set. Typed loads and stores have this shape.
    Components(u8),
}

/// Orders this thread's earlier accesses before its later ones, once its response has been waited for. The payload is
/// `r0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    pub memory: Memory,
    pub scope: FenceScope,
    pub flush: Flush,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum FenceScope {
    Group,
    Local,
    Tile,
    Gpu,
    Gpus,
    SysRel,
    SysAcq,
}

/// What a fence does to the L1 cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Flush {
    None,
    Evict,
    Invalidate,
    Discard,
    Clean,
    FlushL3,
    /// As `None`, but the scope is kept. This chip narrows the scope of a fence that has `None`.
    Type6,
}

const OPERATION: Field = bits(5, 0);
const ADDRESS_SIZE: Field = bits(8, 7);
const DATA_SIZE: Field = bits(11, 9);
const VECTOR_SIZE: Field = bits(14, 12);
const IS_TRANSPOSED: Field = bit(15);
const COMPONENTS: Field = bits(15, 12);
const CACHE_CONTROL: Field = bits(19, 17);
const SURFACE_KIND: Field = bits(30, 29);
const FENCE_SCOPE: Field = bits(11, 9);
const FENCE_FLUSH: Field = bits(14, 12);
const FENCE_IS_FOR_LSC: Field = bit(18);

/// In the extended descriptor.
const BINDING_TABLE_INDEX: Field = bits(31, 24);

const LOAD: u32 = 0;
const LOAD_COMPONENTS: u32 = 2;
const STORE: u32 = 4;
const STORE_COMPONENTS: u32 = 6;
const FENCE: u32 = 31;

/// By their codes.
const VECTOR_SIZES: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 64];

impl Memory {
    pub(super) fn function(self) -> SharedFunction {
        match self {
            Self::Global => SharedFunction::GlobalMemory,
            Self::Shared => SharedFunction::SharedMemory,
            Self::Typed => SharedFunction::TypedMemory,
        }
    }
}

impl Access {
    pub(super) fn descriptor(self) -> u32 {
        let operation = match (self.operation, self.shape) {
            (Operation::Load, Shape::Components(_)) => LOAD_COMPONENTS,
            (Operation::Store, Shape::Components(_)) => STORE_COMPONENTS,
            (Operation::Load, _) => LOAD,
            (Operation::Store, _) => STORE,
            (Operation::Atomic(atomic), _) => atomic as u32,
        };
        let vector_size = |count: u8| {
            let code = VECTOR_SIZES.iter().position(|&size| size == count).expect("a size that a message can have");
            VECTOR_SIZE.with(code as u32)
        };
        let shape = match self.shape {
            Shape::Vector(count) => vector_size(count),
            Shape::Block(count) => vector_size(count) | IS_TRANSPOSED.with(true),
            Shape::Components(mask) => COMPONENTS.with(mask),
        };
        let surface_kind: u32 = match self.surface {
            Surface::Flat => 0,
            Surface::Bindless(_) => 1,
            Surface::State(_) => 2,
            Surface::BindingTable(_) => 3,
        };
        operation
            | ADDRESS_SIZE.with(self.address_size as u8)
            | DATA_SIZE.with(self.data_size as u8)
            | shape
            | CACHE_CONTROL.with(self.cache_control)
            | SURFACE_KIND.with(surface_kind)
    }

    pub(super) fn extended_descriptor(self) -> u32 {
        match self.surface {
            Surface::Flat => 0,
            Surface::Bindless(offset) | Surface::State(offset) => offset,
            Surface::BindingTable(index) => BINDING_TABLE_INDEX.with(index),
        }
    }
}

impl Fence {
    pub(super) fn descriptor(self) -> u32 {
        FENCE
            | ADDRESS_SIZE.with(AddressSize::A32 as u8)
            | FENCE_SCOPE.with(self.scope as u8)
            | FENCE_FLUSH.with(self.flush as u8)
            | FENCE_IS_FOR_LSC.with(self.memory != Memory::Shared)
    }
}

pub(super) fn decode(memory: Memory, descriptor: u32, extended: u32) -> Option<Message> {
    let code = OPERATION.of(descriptor);
    let operation = match code {
        LOAD | LOAD_COMPONENTS => Operation::Load,
        STORE | STORE_COMPONENTS => Operation::Store,
        FENCE => {
            let scope = FenceScope::from_repr(FENCE_SCOPE.of(descriptor) as u8)?;
            let flush = Flush::from_repr(FENCE_FLUSH.of(descriptor) as u8)?;
            return Some(Message::Fence(Fence { memory, scope, flush }));
        }
        _ => Operation::Atomic(Atomic::from_repr(code as u8)?),
    };
    let count = VECTOR_SIZES[VECTOR_SIZE.of(descriptor) as usize];
    let shape = match code {
        LOAD_COMPONENTS | STORE_COMPONENTS => Shape::Components(COMPONENTS.of(descriptor) as u8),
        _ if IS_TRANSPOSED.is_set(descriptor) => Shape::Block(count),
        _ => Shape::Vector(count),
    };
    let surface = match SURFACE_KIND.of(descriptor) {
        0 => Surface::Flat,
        1 => Surface::Bindless(extended),
        2 => Surface::State(extended),
        _ => Surface::BindingTable(BINDING_TABLE_INDEX.of(extended) as u8),
    };
    Some(Message::Access(Access {
        memory,
        operation,
        surface,
        address_size: AddressSize::from_repr(ADDRESS_SIZE.of(descriptor) as u8)?,
        data_size: DataSize::from_repr(DATA_SIZE.of(descriptor) as u8)?,
        shape,
        cache_control: CACHE_CONTROL.of(descriptor) as u8,
    }))
}

/// As Intel's disassembler describes it, less the policy for the caches: `load.ugm.d32x4.a32.bti[1]`.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = if matches!(self.shape, Shape::Components(_)) { "_quad" } else { "" };
        match self.operation {
            Operation::Load => write!(f, "load{suffix}")?,
            Operation::Store => write!(f, "store{suffix}")?,
            Operation::Atomic(atomic) => write!(f, "atomic_{}", <&str>::from(atomic))?,
        }
        write!(f, ".{}.{}", <&str>::from(self.memory.function()), <&str>::from(self.data_size))?;
        match self.shape {
            Shape::Vector(1) => {}
            Shape::Vector(count) => write!(f, "x{count}")?,
            Shape::Block(count) => write!(f, "x{count}t")?,
            Shape::Components(mask) => write!(f, ".{}", component_names(mask))?,
        }
        write!(f, ".{}", <&str>::from(self.address_size))?;
        match self.surface {
            Surface::Flat => Ok(()),
            Surface::Bindless(_) => f.write_str(".bss"),
            Surface::State(_) => f.write_str(".ss"),
            Surface::BindingTable(index) => write!(f, ".bti[{index}]"),
        }
    }
}

impl fmt::Display for Fence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: [&str; 3] = [self.memory.function().into(), self.flush.into(), self.scope.into()];
        write!(f, "fence.{}", names.join("."))
    }
}
