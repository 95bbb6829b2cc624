//! The table of opcodes. Each function of `math` and of `sync` has a row of its own.

use strum::VariantArray;

/// Which fields an instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Unary,
    Binary,
    Ternary,
    /// Unary, with this function where the condition would be.
    Math(u8),
    Sync(u8),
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
            Self::Ternary => 3,
        }
    }

    /// Whether it computes on typed regions.
    pub const fn is_alu(self) -> bool {
        matches!(self, Self::Unary | Self::Binary | Self::Ternary | Self::Math(_))
    }
}

/// The types that the sources may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Any,
    Float,
    Integer,
    /// `d` and `ud`, or an immediate.
    Dword,
}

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
    pub domain: Domain,
    pub modifiers: Modifiers,
    pub can_saturate: bool,
    pub takes_condition: bool,
}

const SAT: u8 = 1;
const COND: u8 = 2;

macro_rules! opcodes {
    ($($name:ident $mnemonic:literal $code:literal $format:expr, $domain:ident $modifiers:ident [$($allows:ident)*];)+) => {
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
                domain: Domain::$domain,
                modifiers: Modifiers::$modifiers,
                can_saturate: (0 $(| $allows)*) & SAT != 0,
                takes_condition: (0 $(| $allows)*) & COND != 0,
            }),+]
        };
    };
}

opcodes! {
    Mov       "mov"        0x61 Unary,    Any     Arithmetic [SAT COND];
    Sel       "sel"        0x62 Binary,   Any     Arithmetic [SAT COND];
    Csel      "csel"       0x72 Ternary,  Any     Arithmetic [SAT COND];
    Cmp       "cmp"        0x70 Binary,   Any     Arithmetic [COND];

    Not       "not"        0x64 Unary,    Integer Logic      [COND];
    And       "and"        0x65 Binary,   Integer Logic      [COND];
    Or        "or"         0x66 Binary,   Integer Logic      [COND];
    Xor       "xor"        0x67 Binary,   Integer Logic      [COND];
    Bfn       "bfn"        0x6b Ternary,  Integer Plain      [COND];
    Shr       "shr"        0x68 Binary,   Integer Arithmetic [SAT COND];
    Shl       "shl"        0x69 Binary,   Integer Arithmetic [SAT COND];
    Asr       "asr"        0x6c Binary,   Integer Arithmetic [SAT COND];
    Ror       "ror"        0x6e Binary,   Integer Plain      [COND];
    Rol       "rol"        0x6f Binary,   Integer Plain      [COND];
    Bfrev     "bfrev"      0x77 Unary,    Dword   Plain      [];
    Bfe       "bfe"        0x78 Ternary,  Dword   Plain      [];
    Bfi1      "bfi1"       0x79 Binary,   Dword   Plain      [];
    Bfi2      "bfi2"       0x7a Ternary,  Dword   Plain      [];
    Lzd       "lzd"        0x4a Unary,    Dword   Arithmetic [SAT COND];
    Fbh       "fbh"        0x4b Unary,    Dword   Plain      [];
    Fbl       "fbl"        0x4c Unary,    Dword   Plain      [];
    Cbit      "cbit"       0x4d Unary,    Integer Plain      [];

    Add       "add"        0x40 Binary,   Any     Arithmetic [SAT COND];
    Add3      "add3"       0x52 Ternary,  Integer Arithmetic [SAT COND];
    Addc      "addc"       0x4e Binary,   Dword   Plain      [COND];
    Subb      "subb"       0x4f Binary,   Dword   Plain      [SAT COND];
    Avg       "avg"        0x42 Binary,   Integer Arithmetic [SAT COND];
    Mul       "mul"        0x41 Binary,   Any     Arithmetic [SAT COND];
    Mach      "mach"       0x49 Binary,   Dword   Arithmetic [SAT];
    Mad       "mad"        0x5b Ternary,  Any     Arithmetic [SAT COND];
    Dp4a      "dp4a"       0x58 Ternary,  Dword   Plain      [SAT COND];

    Frc       "frc"        0x43 Unary,    Float   Arithmetic [COND];
    Rndu      "rndu"       0x44 Unary,    Float   Arithmetic [SAT COND];
    Rndd      "rndd"       0x45 Unary,    Float   Arithmetic [SAT COND];
    Rnde      "rnde"       0x46 Unary,    Float   Arithmetic [SAT COND];
    Rndz      "rndz"       0x47 Unary,    Float   Arithmetic [SAT COND];

    MathInv   "math.inv"   0x38 Math(1),  Float   Arithmetic [SAT];
    MathLog   "math.log"   0x38 Math(2),  Float   Arithmetic [SAT];
    MathExp   "math.exp"   0x38 Math(3),  Float   Arithmetic [SAT];
    MathSqrt  "math.sqt"   0x38 Math(4),  Float   Arithmetic [SAT];
    MathRsqrt "math.rsqt"  0x38 Math(5),  Float   Arithmetic [SAT];
    MathSin   "math.sin"   0x38 Math(6),  Float   Arithmetic [SAT];
    MathCos   "math.cos"   0x38 Math(7),  Float   Arithmetic [SAT];

    Send      "send"       0x31 Send,     Any     Plain      [];
    Sendc     "sendc"      0x32 Send,     Any     Plain      [];

    SyncNop   "sync.nop"   0x01 Sync(0),  Any     Plain      [];
    SyncAllRd "sync.allrd" 0x01 Sync(2),  Any     Plain      [];
    SyncAllWr "sync.allwr" 0x01 Sync(3),  Any     Plain      [];
    SyncBar   "sync.bar"   0x01 Sync(14), Any     Plain      [];

    If        "if"         0x22 Fork,     Any     Plain      [];
    Else      "else"       0x24 Fork,     Any     Plain      [];
    Endif     "endif"      0x25 Jump,     Any     Plain      [];
    While     "while"      0x27 Jump,     Any     Plain      [];
    Break     "break"      0x28 Fork,     Any     Plain      [];
    Cont      "cont"       0x29 Fork,     Any     Plain      [];
    Halt      "halt"       0x2a Fork,     Any     Plain      [];
    Jmpi      "jmpi"       0x20 Jump,     Any     Plain      [];

    Nop       "nop"        0x60 Bare,     Any     Plain      [];
}

impl Opcode {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub const fn info(self) -> &'static OpcodeInfo {
        &TABLE[self as usize]
    }
}
