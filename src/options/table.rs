//! Every option: its name and type, its value in each preset, its meaning and an example.

use super::Preset::{self, *};
use super::{OptionRow, OptionValue};

macro_rules! options {
    (|$preset:ident| $($name:ident: $variant:ident($ty:ty) = $value:expr, $summary:literal, $example:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Options {
            $(#[doc = $summary] pub $name: $ty,)+
        }

        impl Options {
            pub fn of($preset: Preset) -> Self {
                Self { $($name: $value,)+ }
            }
        }

        pub static OPTIONS: &[OptionRow] = &[$(OptionRow {
            name: stringify!($name),
            summary: $summary,
            statements: $example,
            get: |options| OptionValue::$variant(options.$name),
            set: |options, value| {
                let OptionValue::$variant(value) = value else { return None };
                options.$name = value;
                Some(())
            },
        },)+];
    };
}

options! {
    |preset|

    lower_hadd: Switch(bool) = matches!(preset, Radv | V3d | Panfrost | Freedreno | Asahi | LowerAll),
        "Rewrites integer averages (hadd, rhadd) as bitwise operations, a shift and an add.",
        "result = average(a, b);";

    lower_mul_2x32_64: Switch(bool) = matches!(preset, Radv | Freedreno | LowerAll),
        "Rewrites a widening 32-bit multiply as two multiplies, one for each half of the product.",
        "umulExtended(a.x, b.x, result.x, result.y);";

    lower_add_sat: Switch(bool) = matches!(preset, V3d | LowerAll),
        "Rewrites saturating integer addition and subtraction as wrapping arithmetic, comparisons and selects.",
        "result = addSaturate(a, b);";

    lower_fdiv: Switch(bool) = preset != LowerNone,
        "Rewrites a float division as a multiplication by the reciprocal.",
        "result = uvec2(vec2(a) / vec2(b));";

    lower_fmod: Switch(bool) = preset != LowerNone,
        "Rewrites mod(a, b) as a - b * floor(a / b).",
        "result = uvec2(mod(vec2(a), vec2(b)));";

    lower_fpow: Switch(bool) = !matches!(preset, Intel | LowerNone),
        "Rewrites pow(a, b) as exp2(log2(a) * b).",
        "result = uvec2(pow(vec2(a), vec2(b)));";

    lower_flrp32: Switch(bool) = preset != LowerNone,
        "Rewrites the 32-bit mix of two floats as multiplications and additions.",
        "result = uvec2(mix(vec2(a), vec2(b), 0.3));";

    lower_alu_to_scalar: Switch(bool) = true,
        "Splits vector arithmetic into one operation for each component.",
        "result = a * b + a;";

    lower_phis_to_scalar: Switch(bool) = true,
        "Splits the vector results of branches and loops, and the parameters of loops, into their components.",
        "uvec2 sum = a;\nwhile (sum.x < b.x)\n    sum += b;\nresult = sum;";

    max_unroll_iterations: Number(u32) = 32,
        "Unrolls a small loop that is known to run at most this many times.",
        "result = a;\nfor (int i = 0; i < 3; i++)\n    result = result * b + a;";
}
