//! The bits of the options that are masks, under Mesa's names and numbers.

pub struct Bit {
    pub name: &'static str,
    pub value: u32,
    /// An expression that the bit changes, over 64-bit integers `x` and `y` and doubles `p` and `q`. It is empty if
    /// no GLSL makes an op that the bit covers.
    pub(super) expression: &'static str,
}

macro_rules! bits {
    ($($number:literal $name:ident $expression:literal,)+) => {
        &[$(Bit { name: stringify!($name), value: 1 << $number, expression: $expression }),+]
    };
}

pub const INT64: &[Bit] = bits! {
    0 imul64 "x * y",
    1 isign64 "sign(int64_t(x))",
    2 divmod64 "x / y",
    3 imul_high64 "",
    4 bcsel64 "a.x < b.y ? x : y",
    5 icmp64 "x < y",
    6 iadd64 "x + y",
    7 iabs64 "abs(int64_t(x))",
    8 ineg64 "-x",
    9 logic64 "x ^ y",
    10 minmax64 "min(x, y)",
    11 shift64 "x << b.x",
    12 imul_2x32_64 "multiply(a.x, b.x)",
    13 extract64 "",
    14 ufind_msb64 "findMSB(x)",
    15 bit_count64 "bitCount(x)",
    16 subgroup_shuffle64 "subgroupShuffle(x, b.x)",
    17 scan_reduce_bitwise64 "subgroupOr(x)",
    18 scan_reduce_iadd64 "subgroupAdd(x)",
    19 vote_ieq64 "subgroupAllEqual(x)",
    20 usub_sat64 "subtractSaturate(x, y)",
    21 iadd_sat64 "addSaturate(int64_t(x), int64_t(y))",
    22 find_lsb64 "findLSB(x)",
    23 conv64 "float(x)",
    24 uadd_sat64 "addSaturate(x, y)",
    25 iadd3_64 "",
    26 bitfield_reverse64 "",
    27 bitfield_extract64 "",
};

pub const DOUBLES: &[Bit] = bits! {
    0 drcp "1.0 / p",
    1 dsqrt "sqrt(p)",
    2 drsq "inversesqrt(p)",
    3 dtrunc "trunc(p) * q",
    4 dfloor "floor(p)",
    5 dceil "ceil(p)",
    6 dfract "fract(p) * q",
    7 dround_even "roundEven(p)",
    8 dmod "mod(p, q)",
    9 dsub "p - q",
    10 ddiv "p / q",
    11 dsign "sign(p)",
    12 dminmax "max(p, q)",
    13 dsat "clamp(p - q, 0.0, 1.0) * q",
    14 fp64_full_software "p + q",
};

pub const BIT_SIZES: &[Bit] = bits! {
    3 bits8 "uint8_t(x) / uint8_t(y)",
    4 bits16 "float16_t(p) * float16_t(q)",
};
