//! The bits of the options that are masks, under Mesa's names and numbers.

/// One bit of an option that is a mask.
pub struct Bit {
    pub name: &'static str,
    pub value: u32,
    /// An expression that the bit changes, over 64-bit integers `x` and `y` and doubles `p` and `q`. It is empty if
    /// no GLSL makes an op that the bit covers.
    pub(super) expression: &'static str,
}

/// Defines a module for a mask: the list of its `BITS`, a constant for each under Mesa's name, and `ALL`. The bits
/// that a pass tests get a name in a type of flags too.
macro_rules! mask {
    ($module:ident; $($number:literal $name:ident $expression:literal,)+) => {
        #[allow(non_upper_case_globals)]
        pub(crate) mod $module {
            use super::Bit;

            $(pub const $name: u32 = 1 << $number;)+
            pub const ALL: u32 = $($name)|+;
            pub const BITS: &[Bit] = &[$(Bit { name: stringify!($name), value: $name, expression: $expression }),+];
        }
    };
    (
        $(#[$meta:meta])* $module:ident as $flags:ident;
        $($number:literal $name:ident $(as $flag:ident)? $expression:literal,)+
    ) => {
        mask!($module; $($number $name $expression,)+);

        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $flags: u32 {
                $($(const $flag = 1 << $number;)?)+
            }
        }
    };
}

mask! {
    /// Mesa's `nir_lower_int64_options`.
    int64 as Int64Options;
    0 imul64 as IMUL64 "x * y",
    1 isign64 as ISIGN64 "sign(int64_t(x))",
    2 divmod64 as DIVMOD64 "x / y",
    3 imul_high64 as IMUL_HIGH64 "",
    4 bcsel64 as BCSEL64 "a.x < b.y ? x : y",
    5 icmp64 as ICMP64 "x < y",
    6 iadd64 as IADD64 "x + y",
    7 iabs64 as IABS64 "abs(int64_t(x))",
    8 ineg64 as INEG64 "-x",
    9 logic64 as LOGIC64 "x ^ y",
    10 minmax64 as MINMAX64 "min(x, y)",
    11 shift64 as SHIFT64 "x << b.x",
    12 imul_2x32_64 as IMUL_2X32_64 "multiply(a.x, b.x)",
    13 extract64 "",
    14 ufind_msb64 as UFIND_MSB64 "findMSB(x)",
    15 bit_count64 as BIT_COUNT64 "bitCount(x)",
    16 subgroup_shuffle64 as SUBGROUP_SHUFFLE64 "subgroupShuffle(x, b.x)",
    17 scan_reduce_bitwise64 as SCAN_REDUCE_BITWISE64 "subgroupOr(x)",
    18 scan_reduce_iadd64 as SCAN_REDUCE_IADD64 "subgroupAdd(x)",
    19 vote_ieq64 as VOTE_IEQ64 "subgroupAllEqual(x)",
    20 usub_sat64 as USUB_SAT64 "subtractSaturate(x, y)",
    21 iadd_sat64 as IADD_SAT64 "addSaturate(int64_t(x), int64_t(y))",
    22 find_lsb64 as FIND_LSB64 "findLSB(x)",
    23 conv64 as CONV64 "float(x)",
    24 uadd_sat64 as UADD_SAT64 "addSaturate(x, y)",
    25 iadd3_64 "",
    26 bitfield_reverse64 as BITFIELD_REVERSE64 "",
    27 bitfield_extract64 "",
}

mask! {
    /// Mesa's `nir_lower_doubles_options`.
    doubles as DoublesOptions;
    0 drcp as DRCP "1.0 / p",
    1 dsqrt as DSQRT "sqrt(p)",
    2 drsq as DRSQ "inversesqrt(p)",
    3 dtrunc as DTRUNC "trunc(p) * q",
    4 dfloor as DFLOOR "floor(p)",
    5 dceil as DCEIL "ceil(p)",
    6 dfract as DFRACT "fract(p) * q",
    7 dround_even as DROUND_EVEN "roundEven(p)",
    8 dmod as DMOD "mod(p, q)",
    9 dsub as DSUB "p - q",
    10 ddiv as DDIV "p / q",
    11 dsign as DSIGN "sign(p)",
    12 dminmax as DMINMAX "max(p, q)",
    13 dsat as DSAT "clamp(p - q, 0.0, 1.0) * q",
    14 fp64_full_software as FP64_FULL_SOFTWARE "p + q",
}

mask! {
    bit_sizes;
    3 bits8 "uint8_t(x) / uint8_t(y)",
    4 bits16 "float16_t(p) * float16_t(q)",
}
