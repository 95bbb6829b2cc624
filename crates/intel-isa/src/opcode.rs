//! The table of opcodes. Each function of `math` and of `sync` has a row of its own.

use strum::VariantArray;

use crate::Type::{self, B, D, F, HF, UB, UD, UW, W};

/// Which fields an instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Unary,
    Binary,
    Ternary,
    /// Unary, with this function where the condition would be.
    Math(u8),
    Sync(u8),
    /// A product of matrices, each in [`MATRIX_REGISTERS`](crate::MATRIX_REGISTERS) whole registers.
    Systolic,
    Send,
    /// A branch with a JIP alone.
    Jump,
    /// A branch with a JIP and a UIP.
    Fork,
    Bare,
}

impl Format {
    pub const fn source_count(self) -> usize {
        match self {
            Self::Jump | Self::Fork | Self::Bare => 0,
            Self::Unary | Self::Math(_) | Self::Sync(_) => 1,
            Self::Binary | Self::Send => 2,
            Self::Ternary | Self::Systolic => 3,
        }
    }

    /// Whether it computes on typed regions.
    pub const fn is_alu(self) -> bool {
        matches!(self, Self::Unary | Self::Binary | Self::Ternary | Self::Math(_))
    }
}

/// Some types of the destination, and those that the first source can have with them.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub destinations: &'static [Type],
    pub sources: &'static [Type],
}

const fn signature(destinations: &'static [Type], sources: &'static [Type]) -> Signature {
    Signature { destinations, sources }
}

const fn among(types: &'static [Type]) -> Signature {
    signature(types, types)
}

const INTEGERS: &[Type] = &[UB, B, UW, W, UD, D];
const FLOAT: Signature = among(&[F]);
const HALF: Signature = among(&[HF]);

const UNTYPED: &[Signature] = &[];
const CONVERSION: &[Signature] = &[among(&[UB, B, UW, W, UD, D, HF, F])];
const NUMBER: &[Signature] = &[among(INTEGERS), HALF, FLOAT];
const INTEGER: &[Signature] = &[among(INTEGERS)];
const FLOATS: &[Signature] = &[HALF, FLOAT];
const SINGLE: &[Signature] = &[FLOAT];
const UNSIGNED: &[Signature] = &[among(&[UB, UW, UD])];
const BITS: &[Signature] = &[among(&[UW, UD])];
const NO_BYTE: &[Signature] = &[among(&[UW, W, UD, D])];
const ONE_SIZE: &[Signature] = &[among(&[UW, W]), among(&[UD, D]), HALF, FLOAT];
const DWORDS: &[Signature] = &[among(&[UD, D])];
const ONE_DWORD: &[Signature] = &[among(&[UD]), among(&[D])];
const ONLY_UD: &[Signature] = &[among(&[UD])];
const COUNT: &[Signature] = &[signature(&[UD], INTEGERS)];
const COUNT_DWORD: &[Signature] = &[signature(&[UD], &[UD, D])];
const COUNT_BITS: &[Signature] = &[signature(&[UD], &[UB, UW, UD])];
const PRODUCT: &[Signature] =
    &[among(&[UB, B]), signature(&[UW, W], &[UB, B, UW, W]), signature(&[UD, D], INTEGERS), HALF, FLOAT];
const MULTIPLY_ADD: &[Signature] = &[among(&[UW, W, UD, D]), HALF, FLOAT];

/// What may be applied to the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifiers {
    Plain,
    /// Negation and the absolute value.
    Arithmetic,
    /// Inversion.
    Logic,
}

#[derive(Clone, Copy, Debug)]
pub struct OpcodeInfo {
    pub mnemonic: &'static str,
    pub code: u8,
    pub format: Format,
    pub signatures: &'static [Signature],
    pub modifiers: Modifiers,
    pub can_saturate: bool,
    pub takes_condition: bool,
}

const SAT: u8 = 1;
const COND: u8 = 2;

macro_rules! opcodes {
    ($($name:ident $mnemonic:literal $code:literal $format:expr, $signatures:ident $modifiers:ident [$($allows:ident)*];)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
        pub enum Opcode {
            $($name),+
        }

        const TABLE: &[OpcodeInfo] = {
            use Format::*;
            &[$(OpcodeInfo {
                mnemonic: $mnemonic,
                code: $code,
                format: $format,
                signatures: $signatures,
                modifiers: Modifiers::$modifiers,
                can_saturate: (0 $(| $allows)*) & SAT != 0,
                takes_condition: (0 $(| $allows)*) & COND != 0,
            }),+]
        };
    };
}

opcodes! {
    Mov       "mov"        0x61 Unary,    CONVERSION   Arithmetic [SAT COND];
    Sel       "sel"        0x62 Binary,   NUMBER       Arithmetic [SAT COND];
    Csel      "csel"       0x72 Ternary,  ONE_SIZE     Arithmetic [SAT COND];
    Cmp       "cmp"        0x70 Binary,   NUMBER       Arithmetic [COND];

    Not       "not"        0x64 Unary,    INTEGER      Logic      [COND];
    And       "and"        0x65 Binary,   INTEGER      Logic      [COND];
    Or        "or"         0x66 Binary,   INTEGER      Logic      [COND];
    Xor       "xor"        0x67 Binary,   INTEGER      Logic      [COND];
    Bfn       "bfn"        0x6b Ternary,  BITS         Plain      [COND];
    Shr       "shr"        0x68 Binary,   UNSIGNED     Arithmetic [SAT COND];
    Shl       "shl"        0x69 Binary,   INTEGER      Arithmetic [SAT COND];
    Asr       "asr"        0x6c Binary,   INTEGER      Arithmetic [SAT COND];
    Ror       "ror"        0x6e Binary,   BITS         Plain      [COND];
    Rol       "rol"        0x6f Binary,   BITS         Plain      [COND];
    Bfrev     "bfrev"      0x77 Unary,    ONLY_UD      Plain      [];
    Bfe       "bfe"        0x78 Ternary,  ONE_DWORD    Plain      [];
    Bfi1      "bfi1"       0x79 Binary,   ONE_DWORD    Plain      [];
    Bfi2      "bfi2"       0x7a Ternary,  ONE_DWORD    Plain      [];
    Lzd       "lzd"        0x4a Unary,    COUNT        Arithmetic [COND];
    Fbh       "fbh"        0x4b Unary,    COUNT_DWORD  Plain      [];
    Fbl       "fbl"        0x4c Unary,    ONLY_UD      Plain      [];
    Cbit      "cbit"       0x4d Unary,    COUNT_BITS   Plain      [];

    Add       "add"        0x40 Binary,   NUMBER       Arithmetic [SAT COND];
    Add3      "add3"       0x52 Ternary,  NO_BYTE      Arithmetic [SAT COND];
    Addc      "addc"       0x4e Binary,   ONLY_UD      Plain      [COND];
    Subb      "subb"       0x4f Binary,   ONLY_UD      Plain      [SAT COND];
    Avg       "avg"        0x42 Binary,   INTEGER      Arithmetic [SAT COND];
    Mul       "mul"        0x41 Binary,   PRODUCT      Arithmetic [SAT COND];
    Mach      "mach"       0x49 Binary,   ONE_DWORD    Arithmetic [];
    Mad       "mad"        0x5b Ternary,  MULTIPLY_ADD Arithmetic [SAT COND];
    Dp4a      "dp4a"       0x58 Ternary,  DWORDS       Plain      [SAT COND];

    Dpas      "dpas.8x8"   0x59 Systolic, UNTYPED      Plain      [];
    Frc       "frc"        0x43 Unary,    SINGLE       Arithmetic [COND];
    Rndu      "rndu"       0x44 Unary,    SINGLE       Arithmetic [SAT COND];
    Rndd      "rndd"       0x45 Unary,    SINGLE       Arithmetic [SAT COND];
    Rnde      "rnde"       0x46 Unary,    SINGLE       Arithmetic [SAT COND];
    Rndz      "rndz"       0x47 Unary,    SINGLE       Arithmetic [SAT COND];

    MathInv   "math.inv"   0x38 Math(1),  FLOATS       Arithmetic [SAT];
    MathLog   "math.log"   0x38 Math(2),  FLOATS       Arithmetic [SAT];
    MathExp   "math.exp"   0x38 Math(3),  FLOATS       Arithmetic [SAT];
    MathSqrt  "math.sqt"   0x38 Math(4),  FLOATS       Arithmetic [SAT];
    MathRsqrt "math.rsqt"  0x38 Math(5),  FLOATS       Arithmetic [SAT];
    MathSin   "math.sin"   0x38 Math(6),  FLOATS       Arithmetic [SAT];
    MathCos   "math.cos"   0x38 Math(7),  FLOATS       Arithmetic [SAT];

    Send      "send"       0x31 Send,     UNTYPED      Plain      [];
    Sendc     "sendc"      0x32 Send,     UNTYPED      Plain      [];

    SyncNop   "sync.nop"   0x01 Sync(0),  UNTYPED      Plain      [];
    SyncAllRd "sync.allrd" 0x01 Sync(2),  UNTYPED      Plain      [];
    SyncAllWr "sync.allwr" 0x01 Sync(3),  UNTYPED      Plain      [];
    SyncBar   "sync.bar"   0x01 Sync(14), UNTYPED      Plain      [];

    If        "if"         0x22 Fork,     UNTYPED      Plain      [];
    Else      "else"       0x24 Fork,     UNTYPED      Plain      [];
    Endif     "endif"      0x25 Jump,     UNTYPED      Plain      [];
    While     "while"      0x27 Jump,     UNTYPED      Plain      [];
    Break     "break"      0x28 Fork,     UNTYPED      Plain      [];
    Cont      "cont"       0x29 Fork,     UNTYPED      Plain      [];
    Halt      "halt"       0x2a Fork,     UNTYPED      Plain      [];
    Jmpi      "jmpi"       0x20 Jump,     UNTYPED      Plain      [];

    Nop       "nop"        0x60 Bare,     UNTYPED      Plain      [];
}

impl Opcode {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub const fn info(self) -> &'static OpcodeInfo {
        &TABLE[self as usize]
    }
}
