//! The opcodes. The comment of each gives its destinations and its sources by index, and then the modifiers it takes.
//!
//! `d` is a register, `p` and `q` are predicates, and `#` marks what is always an immediate.

use crate::{ROWS, Unit};

macro_rules! opcodes {
    ($($(#[$operands:meta])* $name:ident $unit:ident $explanation:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray, strum::EnumCount)]
        pub enum Opcode {
            $($(#[$operands])* $name,)*
        }

        impl Opcode {
            /// What runs it, unless it has a uniform destination.
            pub const fn unit(self) -> Unit {
                match self {
                    $(Self::$name => Unit::$unit,)*
                }
            }

            /// What it does. `a`, `b` and `c` are the sources, in the order of the listing.
            pub const fn explanation(self) -> &'static str {
                match self {
                    $(Self::$name => $explanation,)*
                }
            }
        }
    };
}

opcodes! {
    /// `d = a, b`. `FTZ`, `SAT`, rounding.
    Fadd Fma "Adds two floats.",
    /// `d = a, b`. `FTZ` or `FMZ`, `SAT`, rounding.
    Fmul Fma "Multiplies two floats. With .FMZ, zero times anything is zero.",
    /// `d = a, b, c`. `FTZ` or `FMZ`, `SAT`, rounding.
    Ffma Fma "Gives a * b + c, rounded once.",
    /// `d = a, b, is_minimum`. `FTZ`.
    Fmnmx Alu "Gives the lesser of two floats if the predicate holds, and otherwise the greater. It passes over a NaN.",
    /// `d = a, b, p`. `FTZ`.
    Fsel Alu "Gives the float a where the predicate holds, and b elsewhere.",
    /// `d = a, b, p`. Comparison, combine, `FTZ`.
    Fset Alu "Compares two floats, combines the outcome with a predicate, and gives 1.0 or 0.0.",
    /// `p, q = a, b, p`. Comparison, combine, `FTZ`. `q` comes from the opposite outcome.
    Fsetp Alu "Compares two floats, and combines the outcome with a predicate. A comparison ending in U is true of a NaN.",
    /// `d = a, b, #pattern`. `FTZ`, `NO_DIVERGENCE`, rounding. The pattern has two bits for each thread of a quad, the
    /// first thread's highest: 0 is `a + b`, 1 is `a - b`, 2 is `b - a` and 3 is `b`.
    Fswzadd Fma "Adds a and b with signs that differ among the four threads of a quad. After a SHFL, that is a derivative.",
    /// `d = a`. Function, `HALF`.
    Mufu Transcendental "Approximates a function, at a quarter of the rate or less. SIN and COS take turns, not radians.",

    /// `d = a, b`. Rounding.
    Dadd Double "Adds two doubles.",
    /// `d = a, b`. Rounding.
    Dmul Double "Multiplies two doubles.",
    /// `d = a, b, c`. Rounding.
    Dfma Double "Gives a * b + c in doubles, rounded once.",
    /// `p, q = a, b, p`. Comparison, combine.
    Dsetp Double "Compares two doubles, and combines the outcome with a predicate.",

    /// `d = a, b`. `FTZ`, `SAT`, `TO_FLOAT`.
    Hadd2 Half "Adds two pairs of halves. With .F32 it gives one float, which is the cheap way to widen a half.",
    /// `d = a, b`. `FTZ` or `FMZ`, `SAT`.
    Hmul2 Half "Multiplies two pairs of halves.",
    /// `d = a, b, c`. `FTZ` or `FMZ`, `SAT`.
    Hfma2 Half "Gives a * b + c for two pairs of halves, each rounded once.",
    /// `d = a, b, c`. On Hopper.
    Hfma2Mma Tensor "Is HFMA2 on the tensor cores, which also serves to load a constant while the other units are busy.",
    /// `d = a, b, is_minimum`. `FTZ`.
    Hmnmx2 HalfAlu "Gives the lesser of each pair of halves if the predicate holds, and otherwise the greater.",
    /// `d = a, b, p`. Comparison, combine, `FTZ`, `FLOAT_BOOLEAN`.
    Hset2 HalfAlu "Compares two pairs of halves, and gives all ones or zero for each. With .BF, true is 1.0.",
    /// `low, high = a, b, p`. Comparison, combine, `FTZ`, `BOTH_HALVES`.
    Hsetp2 HalfAlu "Compares two pairs of halves, and gives a predicate for each.",
    /// `d = a, b, c`, which are each thread's parts of four matrices. Depth, and `F16` or `F32` for `c` and `d`.
    Hmma Matrix "Gives a * b + c for matrices that the warp's threads share, with factors of halves. The number is their shape.",
    /// As `Hmma`, with a depth of 16 or 32. `SIGNED_A`, `SIGNED_B`, `SAT`.
    Imma Matrix "Gives a * b + c for matrices that the warp's threads share, with factors of bytes. The number is their shape.",

    /// `d, p, q = a, b, c, p, q`. `EXTENDED`, without which the predicates are not read. `a` and `b` cannot both be
    /// negated.
    Iadd3 Alu "Adds three integers, any of them negated. Predicates take the carries, and .X adds those of a lower word.",
    /// `d = a, b`. On Hopper.
    Viadd Fma "Adds two integers.",
    /// `d = a, b, c, p`. `U32` or `S32`, `EXTENDED`. Only `c` can be negated.
    Imad Fma "Gives the low word of a * b + c. As .MOV, .IADD or .SHL it does simpler work, to relieve the integer unit.",
    /// `d, p = a, b, c, p`, where `d` and `c` are pairs. `U32` or `S32`, `EXTENDED`.
    ImadWide WideFma "Multiplies two words to 64 bits and adds a pair: one instruction for what lower_mul_2x32_64 makes several.",
    /// As `ImadWide`, but `d` is the high word alone.
    ImadHi WideFma "Gives the high word of a * b + c, where c is a pair.",
    /// `d = a, b, c`. `SIGNED_A`, `SIGNED_B`.
    Idp4a Fma "Adds the four products of the bytes of a and b to c.",
    /// `d = a`.
    Iabs Alu "Gives the magnitude of a signed integer.",
    /// `d = a, b, is_minimum`. `U32` or `S32`.
    Imnmx Alu "Gives the lesser of two integers if the predicate holds, and otherwise the greater.",
    /// `d = a, b, c, is_minimum`. `U32` or `S32`. On Hopper.
    Vimnmx3 Alu "Gives the least of three integers if the predicate holds, and otherwise the greatest.",
    /// `p, q = a, b, p, lower`. Comparison, combine, `U32` or `S32`, `EXTENDED`.
    Isetp Alu "Compares two integers, and combines the outcome with a predicate. With .EX, a lower word's outcome breaks a tie.",
    /// `d, p = a, b, above_a, #shift, p`. `HIGH`, `SIGN_EXTEND`, `EXTENDED`. `a` is negated after the shift.
    Lea Alu "Shifts a left by a constant and adds b, as for an address. .HI takes the high word of a shifted pair.",
    /// `d, is_not_zero = a, b, c, #table, p`. The tables of `a`, `b` and `c` themselves are 0xf0, 0xcc and 0xaa.
    Lop3 Alu "Computes any function of three bits, for each bit of a, b and c. Its truth table is that function of 0xf0, 0xcc and 0xaa.",
    /// `p, q = a, b, c, #table, #table`. Only `c` may be a uniform predicate, unless all are.
    Plop3 Alu "Computes two functions of three predicates, from their truth tables.",
    /// `d = low, count, high`. `RIGHT`, `HIGH`, `WRAP`, and a type of 32 or 64 bits, which limits the count.
    Shf Alu "Shifts the pair c:a by b, and gives its low word or with .HI its high one. .W wraps the count, which is otherwise clamped.",
    /// `d = low, selector, high`.
    Prmt Alu "Builds a word from any four bytes of c:a. Each digit of b picks one, or with 8 added spreads its sign.",
    /// `d = position, count`. `WRAP`.
    Bmsk Alu "Makes a mask of b bits, from bit a on.",
    /// `d = a, count`. `U32` or `S32`, `WRAP`.
    Sgxt Alu "Extends the low b bits of a with their sign, or as .U32 with zeros.",
    /// `d = a`.
    Brev Transcendental "Reverses the order of the bits.",
    /// `d, is_found = a`. `U32` or `S32`, `FROM_TOP`.
    Flo Transcendental "Finds the highest bit that is one, or that differs from the sign: -1 if there is none. .SH counts from the top.",
    /// `d = a`.
    Popc Transcendental "Counts the bits that are one.",
    /// `d = a`.
    Mov Alu "Copies a word.",
    /// `d = a, b, p`.
    Sel Alu "Gives a where the predicate holds, and b elsewhere.",

    /// `d = a`. Two different float types, rounding, `FTZ`.
    F2f Transcendental "Converts a float to another width. The result's type comes first.",
    /// `d = high, low`. Rounding to nearest or to zero.
    F2fp Alu "Converts two floats to halves and packs them, a above b.",
    /// `d = a`. Both types, rounding, `FTZ`, `NAN_TO_ZERO`.
    F2i Transcendental "Converts a float to an integer, clamped to its range.",
    /// `d = a`. Both types, rounding.
    I2f Transcendental "Converts an integer, or one of its bytes or halves, to a float.",
    /// `d = a`. `U32` or `S32`, rounding to nearest or to zero. The result is always a float.
    I2fp Alu "Converts a word to a float, on the integer unit, which is quicker than I2F.",
    /// `d = a`. A float type, rounding, `FTZ`.
    Frnd Transcendental "Rounds a float to a whole number: to the nearest even one, unless it says otherwise.",

    /// `d, is_in_range = a, lane, limits`. Shuffle. `limits` has the last lane in its low bits, and from bit 8 a mask
    /// of the bits of a lane's number that stay.
    Shfl Shared "Reads a from another thread of the warp: the one numbered b, b below, b above, or with the bits of b flipped.",
    /// `ballot, p = p`. Vote.
    Vote Vote "Tells whether a predicate holds in all, in any, or alike in the active threads, and gives the mask of those in which it does.",
    /// `mask, p = a`. `Vote::All` or `Any`, `U32` or `U64`.
    Match Warp "Gives the mask of the active threads that have the same value.",
    /// `uniform d = a`. An operation up to `Xor`, `U32` or `S32`.
    Redux Warp "Reduces an integer over the active threads, into a uniform register.",
    /// `uniform d = a`.
    R2ur Warp "Copies a register that all the active threads agree on to a uniform register.",
    /// `d`. Special.
    S2r Warp "Reads a special register, such as a thread's id.",
    /// `d`. Special, `U32` or `U64`.
    Cs2r Dispatch "Reads a clock with a fixed latency. From SRZ, it clears a pair of registers.",

    /// `d = constant, offset register`. A type of up to 64 bits. Into a uniform register, there is no offset register.
    Ldc Constant "Loads from a constant buffer.",
    /// `d = register, uniform, #offset`. Type, order, `WIDE_OFFSET`. Without a uniform pair, the register is a pair.
    /// The offset of every address has 24 bits and a sign.
    Ldg Global "Loads from global memory.",
    /// `register, uniform, #offset, data`. As `Ldg`.
    Stg Global "Stores to global memory.",
    /// `d = register, uniform, #offset`. Type.
    Ldl Global "Loads from the thread's local memory, which holds indexed arrays and spilled registers.",
    /// `register, uniform, #offset, data`. Type.
    Stl Global "Stores to the thread's local memory, which holds indexed arrays and spilled registers.",
    /// `d = register, uniform, #offset`. Type, stride.
    Lds Shared "Loads from the workgroup's shared memory.",
    /// `register, uniform, #offset, data`. Type, stride.
    Sts Shared "Stores to the workgroup's shared memory.",
    /// `d = register, uniform, #offset, data, replacement`. As `Ldg`, with an operation. `CompareSwap` compares with
    /// `data`, and takes no uniform register.
    Atomg Global "Changes global memory atomically, and gives the old value.",
    /// As `Atomg`, with no destination and no exchange.
    Red Global "Changes global memory atomically, with no result to wait for.",
    /// As `Atomg`, with a stride. It has no floats, and only exchanges have 64 bits.
    Atoms Shared "Changes shared memory atomically, and gives the old value.",
    /// An order from `Workgroup` up.
    Membar Global "Waits until the thread's earlier accesses are seen throughout the workgroup, the GPU or the system.",
    Cctl Global "Drops all that the first-level cache holds, so that later loads see other processors' stores.",

    /// `first two channels, other channels, is_absent = first, second, handle`. The handle is a constant, or else zero
    /// and among the [`Arguments`](crate::Arguments). Dimension, channels, lod, offsets, `DEPTH_COMPARE`, `SCALAR`,
    /// `NO_DIVERGENCE`, `NO_HELPERS`.
    Tex Texture "Samples a texture. The second register gets the first two channels of the mask, and the first the others.",
    /// As `Tex`, with `Lod::Zero` or `Explicit`, and `MULTISAMPLE`.
    Tld Texture "Loads one texel of a texture, by whole coordinates.",
    /// As `Tex`, with a component and no lod.
    Tld4 Texture "Gathers one channel of the four texels around a point.",
    /// As `Tex`, for one or two axes and with no reference.
    Txd Texture "Samples a texture with given gradients.",
    /// As `Tex`. Red is the level before clamping and green the level used, in 16 bits with 8 after the point.
    Tmml Texture "Gives the level of detail that sampling would use.",
    /// As `Tex`, with a query and no second source.
    Txq Texture "Gives a texture's size and levels, or its samples.",
    /// `d, is_absent = coordinates, handle`. Dimension, order, and either 1, 2 or 4 channels, or `RAW` and a type. The
    /// layer is the last coordinate.
    Suld Texture "Loads a texel of a storage image: .P through its format, and .D as bits.",
    /// `coordinates, handle, data`. As `Suld`.
    Sust Texture "Stores a texel of a storage image: .P through its format, and .D as bits.",
    /// `d = coordinates, handle, data`. Dimension, order, operation, type. `CompareSwap` has the replacement after the
    /// data.
    Suatom Texture "Changes a texel of a storage image atomically, and gives the old value.",
    /// As `Suatom`, with no destination and no exchange.
    Sured Texture "Changes a texel of a storage image atomically, with no result to wait for.",

    /// `d = register, vertex, #address`. A type of 1 to 4 words, `OUTPUT`, `PATCH`, `PHYSICAL`. A register goes with
    /// `PATCH`, which has no vertex, or with `PHYSICAL`, which has one word and no address.
    Ald Attribute "Loads attributes of a vertex, or with .P of the patch.",
    /// `register, vertex, #address, data`. As `Ald`.
    Ast Attribute "Stores attributes of a vertex, or with .P of the patch.",
    /// `d = register, #address`. `OUTPUT`.
    Al2p Warp "Turns an attribute's address into its place in memory, for an index that is not constant.",
    /// `d = register, unused, #offset`. Area, `U8`, `U16` or `U32`, `OUTPUT`, `SKEW`.
    Isberd Attribute "Reads the buffer between stages: a vertex's handle for ALD, or a task or mesh shader's inputs and shared memory.",
    /// `register, unused, #offset, data`. As `Isberd`, but always to the outputs.
    Isbewr Attribute "Writes the buffer between stages: a mesh, a task's payload, or the shared memory of either.",
    /// `d = #address, offset`. Interpolation, location. An offset has x and then y in 16 bits each, with 12 after the
    /// point.
    Ipa Attribute "Interpolates an attribute across the screen, or with .CONSTANT takes it from the provoking vertex.",
    /// `d = #address`, where `d` is a pair. `THIRD_VERTEX`.
    Ldtram Attribute "Loads an attribute as the triangle's first two vertices have it, or with .C the third.",
    /// `d`. Pixel.
    Pixld Attribute "Gives a pixel's coverage, or the number of its sample.",
    /// `handle = handle, stream`. Output. `Cut` has no stream, and `Final` no destination either.
    Out Attribute "Emits a geometry shader's vertex, ends its strip, or ends its output. It gives the handle for the next stores.",

    /// `target, p`. If `p` is a register, it must hold as well as the guard.
    Bra Branch "Branches. If only some threads do, the warp splits, and its parts run apart until a BSYNC.",
    /// `barrier = target`, which is the instruction after the `BSYNC`.
    Bssy Branch "Notes the active threads in a convergence barrier, so that a BSYNC can bring them together again.",
    /// `barrier`.
    Bsync Branch "Waits until all the threads of a convergence barrier have arrived, left it or exited.",
    /// `barrier`.
    Break Branch "Takes the active threads out of a convergence barrier, which then does not wait for them.",
    /// `d = barrier`, with `CLEAR`; or `barrier = a`.
    Bmov Warp "Copies a convergence barrier to or from a register. .CLEAR empties it.",
    /// `#mask`, which on Hopper is all ones.
    Warpsync Branch "Waits until the given threads of the warp have arrived or exited.",
    Yield Branch "Lets another part of a split warp run.",
    /// `#number`. `DEFER_BLOCKING`.
    Bar Branch "Waits until all the threads of the workgroup have arrived or exited.",
    Kill Branch "Discards the pixel. Its thread runs on as a helper, for the derivatives of the others.",
    Exit Branch "Ends the thread. A fragment shader leaves its outputs in the first registers.",
    Nop Branch "Does nothing but stall and wait.",
}

/// Each mnemonic as a listing spells it, and what it does.
pub fn glossary() -> Vec<(String, String)> {
    let mut entries: Vec<(String, String)> = Vec::new();
    for row in ROWS {
        if entries.iter().all(|(mnemonic, _)| mnemonic != row.mnemonic) {
            let datapath = if row.is_uniform { " It runs once for the whole warp, on uniform registers." } else { "" };
            entries.push((row.mnemonic.to_owned(), format!("{}{datapath}", row.opcode.explanation())));
        }
    }
    entries
}
