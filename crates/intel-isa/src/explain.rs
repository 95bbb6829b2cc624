//! A sentence for each word of a listing. `a`, `b` and `c` are the sources, in order.

use strum::VariantArray;

use crate::Opcode;
use crate::message::SharedFunction;

/// Each mnemonic as a listing spells it, and what it does.
pub fn glossary() -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for &opcode in Opcode::ALL {
        let mnemonic = opcode.info().mnemonic;
        entries.push((mnemonic.to_owned(), opcode.explanation().to_owned()));
        if matches!(opcode, Opcode::Send | Opcode::Sendc) {
            for &function in SharedFunction::VARIANTS {
                let name = format!("{mnemonic}.{}", <&str>::from(function));
                entries.push((name, format!("{} {}", opcode.explanation(), function.explanation())));
            }
        }
    }
    entries
}

impl Opcode {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Mov => {
                "Copies a, and converts it to the destination's type. A float is cut towards zero, and clamped to the integer's range."
            }
            Self::Sel => {
                "Gives a where the predicate holds, and b elsewhere. With (lt) it is the minimum and with (ge) the maximum, which pass over a NaN."
            }
            Self::Csel => {
                "Gives a where c compares with zero as the condition says, and b elsewhere. It needs no flag."
            }
            Self::Cmp => {
                "Compares a with b. Each channel's outcome goes to its bit of the flag, and to the destination as all ones or zero."
            }
            Self::Not => "Inverts the bits of a.",
            Self::And => "Gives the bits that both a and b have. A ~ inverts a source for free.",
            Self::Or => "Gives the bits that a or b has. A ~ inverts a source for free.",
            Self::Xor => "Gives the bits in which a and b differ.",
            Self::Bfn => {
                "Computes any function of three bits, for each bit of a, b and c. The number after the dot is its truth table."
            }
            Self::Shr => "Shifts a right by the low five bits of b, and fills with zeros.",
            Self::Shl => "Shifts a left by the low five bits of b.",
            Self::Asr => "Shifts a right by the low five bits of b, and fills with its sign.",
            Self::Ror => "Rotates a right by b bits.",
            Self::Rol => "Rotates a left by b bits.",
            Self::Bfrev => "Reverses the order of the bits of a.",
            Self::Bfe => "Extracts a bits of c, from bit b on. A signed type extends the field's sign.",
            Self::Bfi1 => "Makes a mask of a bits, from bit b on, for `bfi2`.",
            Self::Bfi2 => "Shifts b up to the mask a, and puts it into c under that mask.",
            Self::Lzd => "Counts the zeros above the highest one of a: 32 if there is none.",
            Self::Fbh => {
                "Finds the highest bit of a that is one, or that differs from the sign, counting from the top: -1 if there is none."
            }
            Self::Fbl => "Finds the lowest one of a: -1 if there is none.",
            Self::Cbit => "Counts the ones of a.",
            Self::Add => {
                "Adds a and b. It subtracts if one is negated. With (sat), a sum of integers is clamped to the type's range."
            }
            Self::Add3 => "Adds three integers.",
            Self::Addc => "Adds a and b, and leaves the carry in the accumulator.",
            Self::Subb => "Subtracts b from a, and leaves the borrow in the accumulator.",
            Self::Avg => "Gives (a + b + 1) >> 1 without overflow: the average, rounded up.",
            Self::Mul => {
                "Multiplies a by b. The integer multiplier has 32 by 16 bits, so a product of dwords takes several instructions."
            }
            Self::Mach => {
                "Gives the high half of a times b. The accumulator must hold a times the low word of b, and is left with the low half."
            }
            Self::Mad => "Gives a + b * c, rounded once. The addend comes first.",
            Self::Dpas => {
                "Adds to a the product of the matrices c and b, on the matrix engine. Each is eight registers."
            }
            Self::Dp4a => "Adds to a the dot product of the four bytes of b with those of c.",
            Self::Frc => "Gives the fraction of a: what is left after rounding it down.",
            Self::Rndu => "Rounds a up to a whole number.",
            Self::Rndd => "Rounds a down to a whole number.",
            Self::Rnde => "Rounds a to the nearest whole number, and a tie to the even one.",
            Self::Rndz => "Rounds a towards zero, to a whole number.",
            Self::MathInv => "Gives 1 / a, in the extended maths unit, which finishes out of order.",
            Self::MathLog => {
                "Gives the logarithm of a to base 2, in the extended maths unit, which finishes out of order."
            }
            Self::MathExp => "Gives 2 to the power of a, in the extended maths unit, which finishes out of order.",
            Self::MathSqrt => "Gives the square root of a, in the extended maths unit, which finishes out of order.",
            Self::MathRsqrt => {
                "Gives 1 over the square root of a, in the extended maths unit, which finishes out of order."
            }
            Self::MathSin => "Gives the sine of a radians, in the extended maths unit, which finishes out of order.",
            Self::MathCos => "Gives the cosine of a radians, in the extended maths unit, which finishes out of order.",
            Self::Send => {
                "Sends whole registers to a shared function, which answers later. The two numbers describe the message, and EOT ends the thread."
            }
            Self::Sendc => {
                "Sends a message once the threads of earlier primitives over the same pixels have sent theirs."
            }
            Self::SyncNop => "Only waits. It carries a dependency that the next instruction has no room for.",
            Self::SyncAllRd => "Waits until the holders of the listed tokens, or of all, have read their sources.",
            Self::SyncAllWr => "Waits until the holders of the listed tokens, or of all, have finished.",
            Self::SyncBar => "Waits until every thread of the workgroup has sent its barrier message.",
            Self::If => {
                "Disables the channels whose predicate fails, until the first label. It jumps there if none is left."
            }
            Self::Else => {
                "Swaps the enabled channels for those that failed the `if`. It jumps to the `endif` if there are none."
            }
            Self::Endif => {
                "Enables again the channels that took either side of the `if`. It jumps to the label if there are none."
            }
            Self::While => "Ends a loop. It jumps back to the label with the channels that go on, until none does.",
            Self::Break => {
                "Disables the channels whose predicate holds, until the loop has ended. It jumps to the first label if none is left."
            }
            Self::Cont => {
                "Disables the channels whose predicate holds, until the loop's `while`. It jumps to the first label if none is left."
            }
            Self::Halt => {
                "Disables the channels whose predicate holds, until the second label. It is how discarded pixels leave."
            }
            Self::Jmpi => "Jumps with the whole thread, and leaves the execution mask alone.",
            Self::Nop => "Does nothing.",
        }
    }
}

impl SharedFunction {
    fn explanation(self) -> &'static str {
        match self {
            Self::Sampler => "The sampler filters and fetches texels.",
            Self::Gateway => "The gateway counts threads at a barrier, and ends those of compute shaders.",
            Self::RenderCache => "The render cache takes a fragment's colours and depth.",
            Self::Urb => "The unified return buffer holds vertices and patches between stages.",
            Self::PixelInterpolator => "The pixel interpolator gives barycentrics at an offset or a sample.",
            Self::DataCache => "The older data port reads and writes storage images.",
            Self::TypedMemory => "Typed global memory is that of storage images.",
            Self::SharedMemory => "Shared local memory belongs to the workgroup.",
            Self::GlobalMemory => "Untyped global memory is that of buffers and of scratch.",
        }
    }
}
