//! What follows a mnemonic's dots. Each enumeration's first variant is what an instruction has unless it says
//! otherwise.

use strum::VariantArray;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `.FTZ`: denormal sources and results are zero.
        const FTZ = 1 << 0;
        /// `.FMZ`: as `.FTZ`, and zero times anything is zero.
        const FMZ = 1 << 1;
        /// `.SAT`: the result is clamped to between 0 and 1, or to the range of an integer.
        const SAT = 1 << 2;
        /// `.X` or `.EX`: this is a higher word of a long sum or comparison, and takes the lower one's outcome.
        const EXTENDED = 1 << 3;
        /// `.HI` of `SHF` and `LEA`: the high word of the shifted pair.
        const HIGH = 1 << 4;
        /// `SHF.R`.
        const RIGHT = 1 << 5;
        /// `.W`: a count wraps instead of being clamped.
        const WRAP = 1 << 6;
        /// `LEA.HI.SX32`: the high word of the pair is the sign of the low one.
        const SIGN_EXTEND = 1 << 7;
        /// `FLO.SH`: counts from the top.
        const FROM_TOP = 1 << 8;
        /// `MUFU.F16`.
        const HALF = 1 << 9;
        /// `HADD2.F32`: the sum of the low halves, as a float.
        const TO_FLOAT = 1 << 10;
        /// `HSET2.BF`: true is 1.0 and not all ones.
        const FLOAT_BOOLEAN = 1 << 11;
        /// `HSETP2.H_AND`: both halves must compare so.
        const BOTH_HALVES = 1 << 12;
        /// `F2I.NTZ`: a NaN gives zero.
        const NAN_TO_ZERO = 1 << 13;
        /// `IDP` and `IMMA`: the bytes of the first source are signed.
        const SIGNED_A = 1 << 14;
        const SIGNED_B = 1 << 15;
        /// What a global address adds to its uniform base is a pair of registers, and not one.
        const WIDE_OFFSET = 1 << 16;
        /// The uniform pair of a global address is a cache policy, and adds nothing. NVIDIA's compiler always has one.
        const DESCRIPTOR = 1 << 17;
        /// `.NDV`: derivatives are taken even if the quad has diverged.
        const NO_DIVERGENCE = 1 << 18;
        /// `.NODEP`: no derivative depends on the result, so helper invocations may skip it.
        const NO_HELPERS = 1 << 19;
        /// `.SCR`: up to four arguments are dealt evenly to the two sources.
        const SCALAR = 1 << 20;
        /// `.DC`: compares with a reference.
        const DEPTH_COMPARE = 1 << 21;
        /// `TLD.MS`.
        const MULTISAMPLE = 1 << 22;
        /// `SULD.D` and `SUST.D`: the bits of the texel, without its format.
        const RAW = 1 << 23;
        /// `.O`: an attribute of the outputs.
        const OUTPUT = 1 << 24;
        /// `.P`: an attribute of the patch.
        const PATCH = 1 << 25;
        /// `.PHYS`: the attribute's address came from `AL2P`.
        const PHYSICAL = 1 << 26;
        /// `LDTRAM.C`.
        const THIRD_VERTEX = 1 << 27;
        /// `BMOV.CLEAR`: the barrier is emptied once it is read.
        const CLEAR = 1 << 28;
        /// `BAR.DEFER_BLOCKING`.
        const DEFER_BLOCKING = 1 << 29;
        /// `.SKEW`: the address is among a mesh's attributes, which have 32 vertices side by side.
        const SKEW = 1 << 30;
    }
}

/// Declares [`Modifiers`], with a [`Key`] by which the table names each of its fields.
macro_rules! modifiers {
    ($($(#[$doc:meta])* $key:ident $field:ident: $type:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Modifiers {
            pub flags: Flags,
            /// The channels that a texture or surface instruction reads or writes, red in bit 0.
            pub channels: u8,
            $($(#[$doc])* pub $field: $type,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key {
            Channels,
            $($key,)*
        }

        impl Modifiers {
            /// The number of the variant that a field has.
            pub fn variant(&self, key: Key) -> u8 {
                match key {
                    Key::Channels => self.channels,
                    $(Key::$key => self.$field as u8,)*
                }
            }

            pub fn set_variant(&mut self, key: Key, variant: u8) {
                match key {
                    Key::Channels => self.channels = variant,
                    $(Key::$key => self.$field = $type::VARIANTS[usize::from(variant)],)*
                }
            }
        }
    };
}

modifiers! {
    /// Of the sources, or of what is moved to or from memory.
    DataType data_type: Type,
    /// Of the result of a conversion.
    ResultType result_type: Type,
    Rounding rounding: Rounding,
    Comparison comparison: Comparison,
    Combine combine: Combine,
    Function function: Function,
    Order order: Order,
    Stride stride: Stride,
    Operation operation: Operation,
    Shuffle shuffle: Shuffle,
    Vote vote: Vote,
    Dimension dimension: Dimension,
    Lod lod: Lod,
    Offsets offsets: Offsets,
    Component component: Component,
    Query query: Query,
    Interpolation interpolation: Interpolation,
    Location location: Location,
    Pixel pixel: Pixel,
    Output output: Output,
    Special special: Special,
    Area area: Area,
    Depth depth: Depth,
}

/// What [`Instruction::with`](crate::Instruction::with) takes.
pub trait Modifier {
    fn apply(self, modifiers: &mut Modifiers);
}

impl Modifier for Flags {
    fn apply(self, modifiers: &mut Modifiers) {
        modifiers.flags |= self;
    }
}

/// Declares enumerations, each with the field of [`Modifiers`] that it goes to.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident in $field:ident { $($(#[$variant_doc:meta])* $variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self::VARIANTS[0]
            }
        }

        impl Modifier for $name {
            fn apply(self, modifiers: &mut Modifiers) {
                modifiers.$field = self;
            }
        }
    )*};
}

choices! {
    /// Loads and stores move one word as `U32` and two as `U64`.
    Type in data_type { U32, S32, U8, S8, U16, S16, U64, S64, B96, B128, F16, F32, F64, F16x2, }

    Rounding in rounding { Nearest, Down, Up, Zero, }

    /// The plain ones are false of a NaN, and those ending in `u` true.
    Comparison in comparison {
        Never, Lt, Eq, Le, Gt, Ne, Ge,
        /// Neither is a NaN.
        Num,
        Nan, Ltu, Equ, Leu, Gtu, Neu, Geu, Always,
    }

    /// How a comparison's outcome meets the predicate among its sources.
    Combine in combine { And, Or, Xor, }

    /// Sine and cosine take turns, not radians. Those ending in `64h` take and give the high word of a double.
    Function in function { Cos, Sin, Ex2, Lg2, Rcp, Rsq, Rcp64h, Rsq64h, Sqrt, Tanh, }

    /// Who must see an access, or the accesses before a fence.
    Order in order {
        Weak,
        /// Nothing writes the memory while the shader runs.
        Constant,
        Workgroup, Device, System,
    }

    /// What the register of a shared address is multiplied by.
    Stride in stride { X1, X4, X8, X16, }

    /// Of an atomic or a reduction.
    Operation in operation { Add, Min, Max, Increment, Decrement, And, Or, Xor, Exchange, CompareSwap, }

    Shuffle in shuffle { Index, Up, Down, Butterfly, }

    Vote in vote { All, Any, Equal, }

    /// Only textures can be cubes, and only surfaces buffers.
    Dimension in dimension { D1, D2, D3, Cube, Array1d, Array2d, ArrayCube, Buffer, }

    /// Where the level of detail comes from.
    Lod in lod { Derivatives, Zero, Bias, Explicit, Clamp, BiasClamp, }

    Offsets in offsets {
        None,
        /// `.AOFFI`.
        Shared,
        /// `TLD4.PTP`: one for each of the four texels.
        PerTexel,
    }

    /// The channel that `TLD4` gathers.
    Component in component { Red, Green, Blue, Alpha, }

    Query in query {
        /// Width, height, depth or layers, and levels.
        Size,
        /// Blue is the number of samples.
        Type,
    }

    Interpolation in interpolation {
        /// Linear on the screen. A perspective attribute comes divided by w.
        Pass,
        /// The provoking vertex's bits.
        Constant,
    }

    Location in location { Centre, Centroid, Offset, }

    /// What `PIXLD` gives.
    Pixel in pixel { SampleCount, Coverage, CentroidOffset, SampleIndex, InnerCoverage, }

    /// What `OUT` does.
    Output in output { Final, Emit, Cut, EmitThenCut, }

    /// A part of the buffer between two stages. The map has the vertices of each primitive.
    Area in area { Map, Attributes, }
    /// The columns of a tensor core's first factor, which has 16 rows. Its second has 8 columns.
    Depth in depth { K8, K16, K32, }
    /// A special register.
    Special in special {
        Zero, LaneId, VirtualConfiguration, VirtualId,
        /// In a tessellation evaluation shader, the patch's vertices are in its second byte.
        PrimitiveType,
        InvocationId,
        /// Not zero in a helper invocation.
        ThreadKill,
        /// The primitive's number in the warp is in the low byte, and its vertices are in the third.
        InvocationInfo,
        /// The three parts of the local id, at bits 0, 16 and 26.
        ThreadId,
        ThreadIdX, ThreadIdY, ThreadIdZ, GroupIdX, GroupIdY, GroupIdZ,
        EqMask, LtMask, LeMask, GtMask, GeMask, ClockLow, ClockHigh, TimerLow, TimerHigh,
        /// The width of a fragment in pixels is in its second byte, and the height in its third.
        ShadingRate,
        /// On Hopper, the workgroup's number in its cluster, which is part of a shared address.
        GroupInCluster,
    }
}

impl Type {
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 | Self::F16 => 2,
            Self::U32 | Self::S32 | Self::F32 | Self::F16x2 => 4,
            Self::U64 | Self::S64 | Self::F64 => 8,
            Self::B96 => 12,
            Self::B128 => 16,
        }
    }

    /// The registers that a value takes.
    pub const fn words(self) -> u32 {
        self.bytes().div_ceil(4)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }
}

impl Stride {
    pub const fn factor(self) -> u32 {
        match self {
            Self::X1 => 1,
            Self::X4 => 4,
            Self::X8 => 8,
            Self::X16 => 16,
        }
    }
}

impl Depth {
    pub const fn columns(self) -> u32 {
        8 << self as u32
    }
}

impl Dimension {
    /// The coordinates, without the layer.
    pub const fn axes(self) -> u8 {
        match self {
            Self::D1 | Self::Array1d | Self::Buffer => 1,
            Self::D2 | Self::Array2d => 2,
            Self::D3 | Self::Cube | Self::ArrayCube => 3,
        }
    }

    pub const fn is_array(self) -> bool {
        matches!(self, Self::Array1d | Self::Array2d | Self::ArrayCube)
    }
}

impl Function {
    pub const fn is_for_doubles(self) -> bool {
        matches!(self, Self::Rcp64h | Self::Rsq64h)
    }
}
