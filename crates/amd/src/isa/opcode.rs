//! What the table says about an opcode.

use super::{Opcode, WaveSize};

/// One row of the opcode table.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// A generation may spell it otherwise: see [`Isa::mnemonic`](super::Isa::mnemonic).
    pub mnemonic: &'static str,
    /// The shortest format the opcode has. VOP1, VOP2 and VOPC opcodes can also be encoded as VOP3.
    pub format: Format,
    pub defs: &'static [Type],
    /// For an image instruction, the addresses follow these.
    pub srcs: &'static [Type],
    pub flags: Flags,
    /// The opcode that gives the same result with the first two sources exchanged: itself if it commutes.
    pub swapped: Option<Opcode>,
    /// The comparison or the conditional branch whose condition is the opposite.
    pub inverse: Option<Opcode>,
    /// The `v_cmpx_*` of a `v_cmp_*`.
    pub to_exec: Option<Opcode>,
    /// The 64-bit form of a 32-bit scalar opcode that can work on lane masks.
    pub wide: Option<Opcode>,
    /// The formatted load with one channel fewer.
    pub narrower: Option<Opcode>,
    pub relation: Option<Relation>,
    /// The hardware's number as one half of a VOPD pair.
    pub dual_code: Option<u8>,
    pub atomic: Option<Atomic>,
    /// Some operand is a lane mask or has 16 bits. A short encoding cannot name every register for those.
    pub has_restricted_operand: bool,
}

/// An encoding family. VOP3SD is the VOP3 opcodes with a second definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    /// RDNA2's interpolation, which reads LDS itself.
    Vintrp,
    Vinterp,
    Ldsdir,
    Exp,
    Ds,
    Mubuf,
    Mtbuf,
    Global,
    Scratch,
    Mimg,
    /// No opcode's own format: RDNA4 encodes the image instructions that have a sampler so.
    Vsample,
}

impl Format {
    pub(super) const COUNT: usize = Self::Vsample as usize + 1;

    /// Scalar arithmetic. SOPP, which is program control, is not counted.
    pub const fn is_salu(self) -> bool {
        matches!(self, Self::Sop1 | Self::Sop2 | Self::Sopc | Self::Sopk)
    }

    pub const fn is_valu(self) -> bool {
        matches!(self, Self::Vop1 | Self::Vop2 | Self::Vopc | Self::Vop3 | Self::Vop3p | Self::Vintrp | Self::Vinterp)
    }

    pub const fn is_vmem(self) -> bool {
        matches!(self, Self::Mubuf | Self::Mtbuf | Self::Global | Self::Scratch | Self::Mimg)
    }
}

/// The width of an operand, and how constants and the sign modifiers apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    B16,
    F16,
    B32,
    F32,
    B64,
    F64,
    /// Two 16-bit integers in a dword.
    PkB16,
    /// Two half floats in a dword.
    PkF16,
    /// One bit a lane, in one SGPR or two. Never a constant.
    Mask,
    B96,
    B128,
    B256,
    B512,
    /// A 16 by 16 matrix with a dword for each element, spread over the lanes.
    Accumulator,
    /// The same, with two half floats or four bytes to a dword.
    Halves,
    Bytes,
    /// Set by the rest of the instruction: see [`Instruction::src_dwords`](super::Instruction::src_dwords).
    Varies,
}

impl Type {
    /// The number of registers, counting one for `Varies`.
    #[inline]
    pub const fn dwords(self, wave: WaveSize) -> u16 {
        if matches!(self, Self::B16 | Self::F16 | Self::B32 | Self::F32) { 1 } else { self.other_dwords(wave) }
    }

    const fn other_dwords(self, wave: WaveSize) -> u16 {
        match self {
            Self::Mask => wave.mask_dwords(),
            Self::B64 | Self::F64 => 2,
            Self::B96 => 3,
            Self::B128 => 4,
            Self::B256 => 8,
            Self::B512 => 16,
            Self::Accumulator => 8 / wave.mask_dwords(),
            Self::Halves => 4 / wave.mask_dwords(),
            Self::Bytes => 2 / wave.mask_dwords(),
            _ => 1,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::PkF16)
    }

    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }

    pub(super) const fn is_restricted(self) -> bool {
        self.is_16_bit() || matches!(self, Self::Mask)
    }

    pub const fn is_64_bit(self) -> bool {
        matches!(self, Self::B64 | Self::F64)
    }

    pub const fn is_packed(self) -> bool {
        matches!(self, Self::PkB16 | Self::PkF16)
    }
}

/// What a comparison tests. Only floats can be unordered, which is when either is NaN. A name that starts
/// with `N` is the negation of the rest, and so holds for unordered operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Lt,
    Eq,
    Le,
    Gt,
    /// Less or greater, which for integers is spelt `ne`.
    Lg,
    Ge,
    Ordered,
    Unordered,
    Nge,
    Nlg,
    Ngt,
    Nle,
    Neq,
    Nlt,
    /// The first source is of one of the classes that the second has a bit for.
    Class,
}

/// What an atomic instruction does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Swap,
    /// The data is the new value, then the value to compare with.
    CompareSwap,
    Add,
    Sub,
    IMin,
    UMin,
    IMax,
    UMax,
    And,
    Or,
    Xor,
    /// Counts up, wrapping to zero after the data.
    Inc,
    /// Counts down, wrapping to the data after zero.
    Dec,
    FAdd,
    FMin,
    FMax,
    /// Adds only in the group's turn, and passes the turn on. In memory the turn is the low word, and the sum the high.
    OrderedAdd,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u64 {
        const WRITES_SCC = 1 << 0;
        const READS_SCC = 1 << 1;
        /// Writes exec without naming it: `v_cmpx_*` and `s_*_saveexec_*`.
        const WRITES_EXEC = 1 << 2;
        /// Reads M0 without naming it.
        const READS_M0 = 1 << 3;
        /// The immediate is a distance in dwords from the next instruction.
        const BRANCH = 1 << 4;
        const TRANSCENDENTAL = 1 << 5;
        /// The first two sources may be exchanged.
        const COMMUTES = 1 << 6;
        /// The last source must be the same register as the first definition.
        const TIED = 1 << 7;
        /// A vector instruction whose definition is an SGPR.
        const SCALAR_DEF = 1 << 8;
        /// Moves data between lanes. VALU sources after the first are scalar, the tied one aside.
        const CROSS_LANE = 1 << 9;
        /// Has no VOP3 form, and so no modifiers.
        const SHORT_ONLY = 1 << 10;
        /// Takes `neg` and `abs` although its sources are plain bits.
        const SIGN_MODIFIERS = 1 << 11;
        /// `opsel_hi` marks the sources that are half floats. Only those can be literals.
        const MIXED = 1 << 12;

        const LOAD = 1 << 13;
        const STORE = 1 << 14;
        /// Accesses 8 bits of memory.
        const BYTE = 1 << 15;
        /// Accesses 16 bits of memory.
        const SHORT = 1 << 16;
        /// A load that extends the sign, or a vector comparison of signed integers.
        const SIGNED = 1 << 17;
        /// Loads into half of a register and keeps the other half.
        const D16 = 1 << 18;
        /// The data is the high half of its register.
        const HIGH = 1 << 19;
        /// Converts to or from a [`BufferFormat`](super::BufferFormat).
        const FORMATTED = 1 << 20;
        /// Accesses LDS at `offset` and `offset1`, which count elements.
        const TWO_ADDRESSES = 1 << 21;
        /// The two offsets count 64 elements each.
        const STRIDE64 = 1 << 22;

        const SAMPLER = 1 << 23;
        const GATHER = 1 << 24;
        // Image addresses come in this order, with the coordinates between the gradients and the level.
        const OFFSETS = 1 << 25;
        const BIAS = 1 << 26;
        const COMPARE = 1 << 27;
        const GRADIENTS = 1 << 28;
        const LOD = 1 << 29;
        const MIN_LOD = 1 << 30;
        const LOD_ZERO = 1 << 31;

        /// A branch that reads VCC without naming it.
        const READS_VCC = 1 << 32;
        /// The next instruction is never reached from this one.
        const NO_FALL_THROUGH = 1 << 33;
        /// May write part of its result before it has read all its sources, so the two cannot share a register.
        const EARLY_CLOBBER = 1 << 34;
        /// One of `v_permlane*`, which have a hazard of their own.
        const PERMLANE = 1 << 35;
        /// A 32-bit multiplication that holds the VALU for four cycles.
        const QUARTER_RATE = 1 << 36;
        /// Reads at most one SGPR or literal, where other VALU instructions read two.
        const ONE_SCALAR_SOURCE = 1 << 37;
        /// Tests a ray against a node of a scene. The addresses are the node, the ray's length, and three vectors.
        const RAY = 1 << 38;
        /// Multiplies matrices that are spread over the whole wave. `neg` marks the factors that are signed integers.
        const MATRIX = 1 << 39;
        /// Can read a clock, and so keeps its place among other instructions.
        const CLOCK = 1 << 40;
        /// Program control that is not in SOPP. No memory access may pass it.
        const CONTROL = 1 << 41;
        /// Waits for a counter of memory accesses.
        const WAIT = 1 << 42;
        /// The field of its first source holds its immediate.
        const IMMEDIATE_SOURCE = 1 << 43;
        /// A compare-and-swap that takes the value to compare with before the new one.
        const COMPARAND_FIRST = 1 << 44;
        /// Works on the memory that all groups share, in place of LDS.
        const GDS = 1 << 45;
    }
}

impl Opcode {
    pub const fn format(self) -> Format {
        self.info().format
    }

    pub const fn is_control(self) -> bool {
        matches!(self.format(), Format::Sopp) || self.has(Flags::CONTROL)
    }

    /// The form of a 32-bit scalar opcode that works on a whole lane mask.
    pub fn on_masks(self, wave: WaveSize) -> Self {
        match wave {
            WaveSize::Wave32 => self,
            WaveSize::Wave64 => self.info().wide.expect("an opcode that works on lane masks"),
        }
    }

    /// Whether `neg`, `neg_hi`, `opsel` and `opsel_hi` apply to the parts of a packed source.
    pub fn is_packed_math(self) -> bool {
        self.format() == Format::Vop3p && !self.has(Flags::MIXED)
    }

    /// Whether the opcode has any of `flags`.
    pub const fn has(self, flags: Flags) -> bool {
        self.info().flags.intersects(flags)
    }

    /// Whether a definition is in the vector register file.
    pub fn defines_vgpr(self, def: usize) -> bool {
        let is_scalar_unit = self.format().is_salu() || self.format() == Format::Smem;
        !is_scalar_unit && !self.has(Flags::SCALAR_DEF) && self.info().defs[def] != Type::Mask
    }

    /// Whether `neg` and `abs` apply to a source.
    pub fn takes_sign_modifiers(self, src: usize) -> bool {
        let srcs = self.info().srcs;
        let is_tied = self.has(Flags::TIED) && src + 1 == srcs.len();
        let has_sign = srcs[src].is_float() || (self.has(Flags::SIGN_MODIFIERS) && srcs[src] != Type::Mask);
        has_sign && !is_tied && !self.has(Flags::SHORT_ONLY)
    }

    /// Whether an image instruction takes derivatives across the quad, and so needs its helper lanes.
    pub const fn has_implicit_derivatives(self) -> bool {
        self.has(Flags::SAMPLER) && !self.has(Flags::GRADIENTS.union(Flags::LOD).union(Flags::LOD_ZERO))
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.info().mnemonic)
    }
}

/// Turns the rows of the table into the `Opcode` enum and its `Info`s.
macro_rules! opcodes {
    (@number _) => { None };
    (@number $number:literal) => { Some($number) };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
    ($($format:ident {$(
        $name:ident $rdna2:tt $rdna3:tt $rdna4:tt ($($def:ident)*) ($($src:ident)*)
        $([$($flag:ident)*])? $(tests $relation:ident)?
        $(swapped $swapped:ident)? $(inverse $inverse:ident)? $(to_exec $to_exec:ident)?
        $(wide $wide:ident)? $(narrower $narrower:ident)?
        $(dual $dual:literal)? $(atomic $atomic:ident)?;
    )*})*) => {
        /// A machine opcode, under its assembly mnemonic.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($($name,)*)* }

        impl Opcode {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub const fn info(self) -> &'static Info {
                &INFOS[self as usize]
            }
        }

        impl Format {
            /// The opcodes whose shortest format this is.
            pub const fn opcodes(self) -> &'static [Opcode] {
                match self { $(Self::$format => &[$(Opcode::$name),*],)*
                    Self::Vsample => &[], }
            }
        }

        // Each column is a table of its own, so that a WebAssembly module holds only those that it needs.
        pub(super) static RDNA2_NUMBERS: Numbers = [$($(opcodes!(@number $rdna2),)*)*];
        pub(super) static RDNA3_NUMBERS: Numbers = [$($(opcodes!(@number $rdna3),)*)*];
        pub(super) static RDNA4_NUMBERS: Numbers = [$($(opcodes!(@number $rdna4),)*)*];

        /// The hardware's number for each opcode, within its format.
        pub(super) type Numbers = [Option<u16>; Opcode::ALL.len()];

        static INFOS: [Info; Opcode::ALL.len()] = [$($({
            let flags = Flags::from_bits_retain(0 $($(| Flags::$flag.bits())*)?);
            Info {
                mnemonic: stringify!($name),
                format: Format::$format,
                defs: &[$(Type::$def),*],
                srcs: &[$(Type::$src),*],
                flags,
                swapped: if flags.contains(Flags::COMMUTES) {
                    Some(Opcode::$name)
                } else {
                    opcodes!(@option $(Opcode::$swapped)?)
                },
                inverse: opcodes!(@option $(Opcode::$inverse)?),
                to_exec: opcodes!(@option $(Opcode::$to_exec)?),
                wide: opcodes!(@option $(Opcode::$wide)?),
                narrower: opcodes!(@option $(Opcode::$narrower)?),
                relation: opcodes!(@option $(Relation::$relation)?),
                dual_code: opcodes!(@option $($dual)?),
                atomic: opcodes!(@option $(Atomic::$atomic)?),
                has_restricted_operand: false $(|| Type::$def.is_restricted())* $(|| Type::$src.is_restricted())*,
            }
        },)*)*];
    };
}
pub(super) use opcodes;
