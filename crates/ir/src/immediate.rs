//! What an instruction holds besides its operands.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::text::properties;
use super::{ControlId, Handle, Interpolation, MatrixOp, Mode, Op, RayValue, TypeId, VarId};

/// The op table says which kind each op takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumDiscriminants, Serialize, Deserialize)]
#[strum_discriminants(name(ImmKind))]
pub enum Imm {
    None,
    /// Read through [`super::Function::constant`]: a scalar's two halves, or a vector's place in a pool.
    Const([u32; 2]),
    /// Which component of the operand each component of the result is.
    Swizzle([u8; 4]),
    Deref(Deref),
    /// A write mask, a vertex stream or the number of a string.
    Index(u32),
    Tex(Tex),
    Atomic(Atomic),
    Barrier(Barrier),
    Reduction(Reduction),
    Io(Io),
    Barycentric(Barycentric),
    Register(Register),
    RayValue(RayValue),
    Clock(Clock),
    Matrix(MatrixOp),
    Control(ControlId),
}

/// What a link of a deref chain points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Deref {
    pub ty: TypeId,
    pub mode: Mode,
    /// The variable of a `deref_var`, or the member of a `deref_struct`.
    pub index: u32,
}

impl Deref {
    pub fn variable(self) -> VarId {
        VarId::new(self.index as usize)
    }
}

/// The operands of a texture instruction, in the order that those present stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum TexSrc {
    /// A deref of the image.
    Texture,
    /// A deref of a separate sampler.
    Sampler,
    /// With the layer last; without projector and comparator.
    Coord,
    Projector,
    Comparator,
    Bias,
    Lod,
    Ddx,
    Ddy,
    Offset,
    MinLod,
    MsIndex,
}

/// A set of [`TexSrc`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TexSources(u16);

impl TexSources {
    pub fn with(self, source: TexSrc) -> Self {
        Self(self.0 | 1 << source as u16)
    }

    pub fn iter(self) -> impl Iterator<Item = TexSrc> {
        TexSrc::VARIANTS.iter().copied().filter(move |&source| self.position(source).is_some())
    }

    /// Which operand `source` is.
    pub fn position(self, source: TexSrc) -> Option<usize> {
        let bit = 1 << source as u16;
        (self.0 & bit != 0).then(|| (self.0 & (bit - 1)).count_ones() as usize)
    }
}

/// A texture instruction gives four components; with a comparator, one, unless it is a gather or comes from
/// `shadow2D` and its kin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tex {
    pub sources: TexSources,
    /// The channel that `tg4` gathers.
    pub component: u8,
    /// `tg4` gives its texels in the order that [`Self::FROM_BROADCOM_ORDER`] undoes.
    pub broadcom_order: bool,
    /// The result is no texel, but a code that tells whether all the texels that the lookup reads are in memory.
    pub residency: bool,
}

impl Tex {
    pub const FROM_BROADCOM_ORDER: [u8; 4] = [2, 3, 1, 0];
    pub const TO_BROADCOM_ORDER: [u8; 4] = [3, 2, 0, 1];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOp {
    #[default]
    Iadd,
    Imin,
    Umin,
    Imax,
    Umax,
    Iand,
    Ior,
    Ixor,
    Xchg,
    /// Takes the value to compare with, then the one to store.
    Cmpxchg,
    Fadd,
    Fmin,
    Fmax,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    Invocation,
    Subgroup,
    Workgroup,
    QueueFamily,
    Device,
}

bitflags! {
    /// The kinds of memory that a barrier orders.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Storage: u8 {
        const BUFFER = 1;
        const SHARED = 2;
        const IMAGE = 4;
        const ATOMIC_COUNTER = 8;
        const OUTPUT = 16;
    }
}

properties! {
    /// Atomics are relaxed; stronger ordering is a `barrier` beside them.
    #[derive(Copy, Eq, Hash)]
    pub struct Atomic {
        op: AtomicOp,
        /// The device, if none.
        scope: Option<Scope>,
    }
}

properties! {
    /// A barrier both acquires and releases.
    #[derive(Copy, Eq, Hash)]
    pub struct Barrier {
        /// Who must arrive before any goes on.
        execution: Option<Scope>,
        /// To whom accesses of `storage` are made visible.
        memory: Option<Scope>,
        storage: Storage,
    }
}

properties! {
    /// How `reduce` and the scans combine the values of a subgroup.
    #[derive(Copy, Eq, Hash)]
    pub struct Reduction {
        /// The binary ALU op.
        op: Option<Op>,
        cluster_size: Option<u8>,
    }
}

properties! {
    /// An input, output or uniform after `lower_io`. Offsets count from the variable's driver location.
    #[derive(Copy, Eq, Hash)]
    pub struct Io {
        var: VarId,
        /// How many 32-bit words after its offset the access begins.
        component: u8,
        write_mask: u8,
    }
}

properties! {
    #[derive(Copy, Eq, Hash)]
    pub struct Barycentric {
        interp_mode: Option<Interpolation>,
    }
}

properties! {
    /// What `decl_reg` declares.
    #[derive(Copy, Eq, Hash)]
    pub struct Register {
        bit_size: u8,
        num_components: u8,
        num_array_elems: u32,
    }
}

properties! {
    #[derive(Copy, Eq, Hash)]
    pub struct Clock {
        /// The clock is the whole device's, rather than this subgroup's.
        realtime: bool,
    }
}
