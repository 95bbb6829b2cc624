//! Every option: its name and type, its value in each preset, its meaning and an example.
//!
//! A row is `name: Kind = value, "meaning", "example" [in Dialect] [with other = value, ...] [unless other, ...];`.
//!
//! - The row stands in a block `Group, Side { }`. The [`Side`] says which outputs it may change.
//! - The example is the body of a fragment shader, after any declarations and a blank line.
//! - `in` gives its dialect, if that is not `Desktop`.
//! - `with` gives the settings that it needs, over those of the default preset.
//! - `unless` names the options that can leave this one nothing to do.

use super::Preset::{self, *};
use super::example::Dialect;
use super::masks::{bit_sizes, doubles, int64};
use super::{Group, Kind, OptionRow, OptionValue, Side};

/// The type of an option's field.
macro_rules! field {
    (Switch) => {
        bool
    };
    (Ability) => {
        bool
    };
    ($other:ident) => {
        u32
    };
}

macro_rules! dialect {
    () => {
        Dialect::Desktop
    };
    ($dialect:ident) => {
        Dialect::$dialect
    };
}

macro_rules! options {
    (|$preset:ident| $($group:ident, $side:ident {$(
        $name:ident: $kind:ident $(($detail:expr))? = $value:expr, $summary:literal, $example:literal
        $(in $dialect:ident)? $(with $($needed:ident = $setting:literal),+)? $(unless $($related:ident),+)?;
    )+})+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub struct Options {
            $($(#[doc = $summary] pub $name: field!($kind),)+)+
        }

        impl Options {
            pub fn of($preset: Preset) -> Self {
                Self { $($($name: $value,)+)+ }
            }
        }

        pub static OPTIONS: &[OptionRow] = &[$($(OptionRow {
            name: stringify!($name),
            summary: $summary,
            group: Group::$group,
            side: Side::$side,
            kind: Kind::$kind $(($detail))?,
            example: $example,
            example_dialect: dialect!($($dialect)?),
            example_settings: &[$($((stringify!($needed), OptionValue::Switch($setting))),+)?],
            masked_by: &[$($(stringify!($related)),+)?],
            get: |options| options.$name.into(),
            put: |options, value| options.$name = value.into(),
        },)+)+];
    };
}

/// A mask from the numbers of its bits.
fn int64_lowerings(preset: Preset) -> u32 {
    use int64::*;
    match preset {
        Radv => imul64 | divmod64 | imul_high64 | iabs64 | minmax64 | iadd_sat64 | conv64 | bitfield_extract64,
        Intel => {
            let products = imul64 | divmod64 | imul_high64 | imul_2x32_64;
            let bit_operations = ufind_msb64 | bit_count64 | find_lsb64 | bitfield_reverse64 | bitfield_extract64;
            products | bit_operations | isign64 | usub_sat64 | iadd3_64
        }
        Nak => ALL & !(icmp64 | iadd64 | ineg64 | shift64 | imul_2x32_64 | vote_ieq64 | conv64),
        V3d => {
            let arithmetic = imul64 | divmod64 | iadd64 | iabs64 | ineg64 | minmax64 | imul_2x32_64;
            let bit_operations = logic64 | shift64 | ufind_msb64 | bit_count64;
            arithmetic | bit_operations | bcsel64 | icmp64 | conv64
        }
        Panfrost => ALL & !iadd64,
        Asahi => ALL & !(iadd64 | imul_2x32_64),
        Freedreno | Webgl2 | LowerAll => ALL,
        LowerNone => 0,
    }
}

fn doubles_lowerings(preset: Preset) -> u32 {
    use doubles::*;
    let inverses = drcp | dsqrt | drsq;
    let roundings = dtrunc | dfloor | dceil | dfract | dround_even;
    match preset {
        Radv => inverses | ddiv,
        Intel => inverses | roundings | dmod | dsub | ddiv | dsign,
        Nak => inverses | roundings | dminmax | dsat,
        Panfrost => dmod,
        Freedreno | Asahi | Webgl2 => ALL,
        LowerAll => ALL & !fp64_full_software,
        V3d | LowerNone => 0,
    }
}

fn bit_size_lowerings(preset: Preset) -> u32 {
    match preset {
        LowerNone => 0,
        Webgl2 | LowerAll => bit_sizes::ALL,
        _ => bit_sizes::bits8,
    }
}

options! {
    |preset|

    Integers, Portable {
        lower_hadd: Switch = matches!(preset, Radv | V3d | Panfrost | Freedreno | Asahi | Webgl2 | LowerAll),
            "Rewrites integer averages (hadd, rhadd) as bitwise operations, a shift and an add.",
            "result = average(a, b);" unless lower_hadd64, lower_int64_options;
        lower_mul_2x32_64: Switch = matches!(preset, Radv | Freedreno | Webgl2 | LowerAll),
            "Rewrites a widening 32-bit multiply as two multiplies, one for each half of the product.",
            "umulExtended(a.x, b.x, result.x, result.y);" unless lower_int64_options;
        lower_hadd64: Switch = matches!(preset, Intel | Panfrost | Freedreno | LowerAll),
            "Does what lower_hadd does, to 64-bit averages alone.",
            "result = unpackUint2x32(average(packUint2x32(a), packUint2x32(b)));"
            with lower_hadd = false unless lower_hadd, lower_int64_options;
        lower_add_sat: Switch = matches!(preset, V3d | Webgl2 | LowerAll),
            "Rewrites saturating integer addition and subtraction as wrapping arithmetic, comparisons and selects.",
            "result = addSaturate(a, b);" unless lower_iadd_sat, lower_int64_options;
        lower_iadd_sat: Switch = matches!(preset, Nak | V3d),
            "Does what lower_add_sat does, to signed integers alone.",
            "result = uvec2(addSaturate(ivec2(a), ivec2(b)));" unless lower_add_sat, lower_int64_options;
        lower_int64_options: Mask(int64::BITS) = int64_lowerings(preset),
            "Builds the chosen 64-bit integer operations from 32-bit ones.",
            "result = unpackUint2x32(packUint2x32(a) * packUint2x32(b));" unless lower_mul_2x32_64;
        lower_bit_size: Mask(bit_sizes::BITS) = bit_size_lowerings(preset),
            "Does arithmetic of the chosen widths in 32 bits, between conversions.",
            "result = uvec2(u8vec2(a) / u8vec2(b));";
        lower_pack: Switch = matches!(preset, Intel | V3d | Freedreno | Asahi | Webgl2 | LowerAll),
            "Rewrites the packing of a vector into one scalar, and its unpacking, as split forms on scalars.",
            "result = unpackUint2x32(packUint2x32(a) + 1ul);";
        native_integers: Ability = true,
            "When off, integer arithmetic is done in floats, which are exact up to 2^24, and bit operations are refused.",
            "result = a * b + 3u;";
    }

    Floats, Portable {
        lower_fdiv: Switch = !matches!(preset, Webgl2 | LowerNone),
            "Rewrites a 16- or 32-bit float division as a multiplication by the reciprocal.",
            "result = uvec2(vec2(a) / vec2(b));";
        lower_fmod: Switch = !matches!(preset, Webgl2 | LowerNone),
            "Rewrites a 16- or 32-bit mod(a, b) as a - b * floor(a / b).",
            "result = uvec2(mod(vec2(a), vec2(b)));";
        lower_fpow: Switch = !matches!(preset, Panfrost | Webgl2 | LowerNone),
            "Rewrites pow(a, b) as exp2(log2(a) * b).",
            "result = uvec2(pow(vec2(a), vec2(b)));";
        lower_flrp32: Switch = !matches!(preset, Webgl2 | LowerNone),
            "Rewrites the 32-bit mix of two floats as multiplications and additions.",
            "result = uvec2(mix(vec2(a), vec2(b), 0.3));";
        lower_ffma32: Switch = matches!(preset, V3d | Webgl2 | LowerAll),
            "Splits a 32-bit fused multiply-add into a multiplication and an addition, and forms none.",
            "result = uvec2(fma(vec2(a), vec2(b), vec2(0.5)));";
        lower_fsat: Switch = preset == LowerAll,
            "Keeps a clamp to 0..1 as a minimum and a maximum.",
            "result = uvec2(255.0 * clamp(vec2(a) - vec2(b), 0.0, 1.0));";
        lower_mediump: Switch = matches!(preset, Panfrost | Freedreno | Asahi),
            "Does mediump and lowp float arithmetic in 16 bits, in GLSL ES.",
            "uniform mediump vec2 tint;\n\nresult = uvec2(tint * tint + 0.5);" in Es;
        lower_doubles_options: Mask(doubles::BITS) = doubles_lowerings(preset),
            "Builds the chosen operations on doubles from simpler ones, or all of them from integers.",
            "result = uvec2(dvec2(a) / dvec2(b));";
    }

    Bits, Portable {
        lower_mul_high: Switch = matches!(preset, V3d | Panfrost | Freedreno | Webgl2 | LowerAll),
            "Builds the high half of a 32-bit product from four 16-bit multiplies.",
            "umulExtended(a.x, b.x, result.x, result.y);" unless lower_mul_2x32_64;
        lower_uadd_carry: Switch = matches!(preset, Panfrost | Webgl2 | LowerAll),
            "Finds the carry of an addition by comparing the sum with an operand.",
            "uaddCarry(a, b, result);";
        lower_usub_borrow: Switch = matches!(preset, Panfrost | Webgl2 | LowerAll),
            "Finds the borrow of a subtraction by comparing the operands.",
            "usubBorrow(a, b, result);";
        lower_bitfield_extract: Switch = !matches!(preset, Nak | Asahi | LowerNone),
            "Extracts a bit field with two shifts, or as has_bfe says.",
            "result = bitfieldExtract(a, int(b.x), 5);";
        has_bfe: Switch = matches!(preset, Radv | Intel),
            "Makes lower_bitfield_extract use ubfe and ibfe, which count bits modulo 32 as the hardware does.",
            "result = bitfieldExtract(a, int(b.x), 5);" unless lower_bitfield_extract;
        lower_bitfield_insert: Switch = preset != LowerNone,
            "Inserts a bit field with shifts and masks.",
            "result = bitfieldInsert(a, b, 4, 5);";
        lower_bitfield_reverse: Switch = matches!(preset, V3d | Webgl2 | LowerAll),
            "Reverses 32 bits by exchanging ever larger groups of them.",
            "result.x = bitfieldReverse(a.x);";
        lower_bit_count: Switch = matches!(preset, V3d | Webgl2 | LowerAll),
            "Counts the set bits of a word by summing ever larger groups of them.",
            "result.x = uint(bitCount(a.x));";
        lower_find_lsb: Switch = matches!(preset, V3d | Panfrost | Asahi | Webgl2 | LowerAll),
            "Finds the lowest set bit as the highest of a & -a.",
            "result = uvec2(findLSB(a));";
        lower_ifind_msb: Switch = !matches!(preset, Radv | Nak | LowerNone),
            "Finds the highest significant bit of a signed integer by way of the unsigned operation.",
            "result = uvec2(findMSB(ivec2(a)));";
        lower_ufind_msb: Switch = matches!(preset, Intel | V3d | Freedreno | Webgl2 | LowerAll),
            "Finds the highest set bit by counting leading zeros.",
            "result = uvec2(findMSB(a));";
    }

    Optimisations, Portable {
        no_contraction: Switch = false,
            "Rounds each float operation as written: nothing is fused, and frcp(fsqrt(a)) does not become frsq(a).",
            "result = uvec2(99.0 / sqrt(vec2(a | 1u)));";
        no_reassociation: Switch = false,
            "Keeps float sums and products in the order written.",
            "result = uvec2(vec2(a) * 3.0 * 0.125);";
        nan_preserve: Switch = false,
            "Makes no rewrite that assumes a float is not NaN.",
            "result = uvec2(vec2(a) * 0.0);" unless inf_preserve, signed_zero_preserve;
        inf_preserve: Switch = false,
            "Makes no rewrite that assumes a float is finite.",
            "result = uvec2(vec2(a) * 0.0);" unless nan_preserve, signed_zero_preserve;
        signed_zero_preserve: Switch = false,
            "Makes no rewrite that could change the sign of a zero.",
            "result = uvec2(vec2(a) + 0.0);";
        max_unroll_iterations: Count = if preset == V3d { 16 } else { 32 },
            "Unrolls a small loop that is known to run at most this many times.",
            "result = a;\nfor (int i = 0; i < 3; i++)\n    result = result * b + a;" unless lower_vars_to_ssa;
        peephole_select_limit: Count = 8,
            "Turns a branch into selects if its two sides together hold at most this many operations.",
            "result = a;\nif (a.x < b.x)\n    result *= b;" unless lower_vars_to_ssa;
        opt_idiv_const: Switch = preset != LowerNone,
            "Divides a 32-bit integer by a constant with a multiplication and shifts.",
            "result = a / 7u;" unless native_integers, lower_alu_to_scalar;
        opt_peephole_ffma: Switch = !matches!(preset, Radv | V3d | Webgl2 | LowerAll | LowerNone),
            "Fuses a multiplication into the additions that use it. A back end does this late in any case.",
            "result = uvec2(vec2(a) * vec2(b) + 0.5);" unless lower_ffma32;
    }

    Shape, Portable {
        lower_vars_to_ssa: Switch = true,
            "Turns locals that are indexed by constants alone into SSA values.",
            "uvec2 sum = a + b;\nif (sum.x > 9u)\n    sum = b;\nresult = sum;";
        lower_alu_to_scalar: Switch = true,
            "Splits vector arithmetic into one operation for each component.",
            "result = a * b + a;";
        lower_phis_to_scalar: Switch = true,
            "Splits the vector results of branches and loops, and the parameters of loops, into their components.",
            "uvec2 sum = a;\nwhile (sum.x < b.x)\n    sum += b;\nresult = sum;" unless lower_vars_to_ssa;
    }

    Shape, Final {
        lower_load_const_to_scalar: Switch = false,
            "Builds each vector constant from scalar ones.",
            "result = uvec2(3, 4);";
        lower_vec_to_movs: Switch = false,
            "Builds each vector by masked moves into a register.",
            "result = uvec2(a.y, b.x);";
        lower_locals_to_regs: Switch = false,
            "Turns the locals that are not SSA values into registers, which can be indexed.",
            "uint list[4] = uint[](a.x, a.y, b.x, b.y);\nresult.x = list[a.x & 3u];";
    }

    Interface, Hardware {
        lower_wpos_ytransform: Switch = false,
            "Scales and offsets gl_FragCoord.y, and scales y derivatives, by a hidden uniform that can flip the window.",
            "result = uvec2(gl_FragCoord.xy);" in OpenGl;
        lower_wpos_pntc: Switch = matches!(preset, V3d | Freedreno),
            "Scales and offsets gl_PointCoord.y by a hidden uniform that can flip it.",
            "result = uvec2(255.0 * gl_PointCoord);";
    }

    Interface, Final {
        lower_outputs_to_temporaries: Switch = !matches!(preset, LowerAll | LowerNone),
            "Gathers outputs in locals, and writes each once at the end or before each emitted vertex.",
            "result = a;\nwhile (result.x < b.x)\n    result += b;";
        lower_io_arrays_to_elements: Switch = false,
            "Splits input and output arrays and matrices that have only constant indices into vectors.",
            "layout(location = 2) in vec2 corners[2];\n\nresult = uvec2(corners[1]);"
            unless lower_io_arrays_to_elements_no_indirects;
        lower_io_arrays_to_elements_no_indirects: Switch = false,
            "Splits all input and output arrays and matrices, after moving computed indices to local copies.",
            "layout(location = 2) in vec2 corners[2];\n\nresult = uvec2(corners[a.x & 1u]);"
            unless lower_io_arrays_to_elements;
        lower_io_to_scalar_early: Switch = false,
            "Splits each vector that passes between stages into a variable for each component.",
            "result = a + b;";
        assign_var_locations: Switch = false,
            "Numbers inputs, outputs and uniforms in the units of the type size, and counts them.",
            "result = a;" with lower_io = false unless lower_io;
        lower_io: Switch = !matches!(preset, LowerAll | LowerNone),
            "Replaces the derefs of inputs, outputs, uniforms and uniform blocks by intrinsics that take offsets.",
            "result = a;";
        dword_packed: Switch = false,
            "Makes the type size count 32-bit words instead of vec4 slots, so that the uniform multiplier is 4, not 16.",
            "uniform uint first, list[4];\n\nresult.x = first + list[a.x];" unless lower_io;
        use_interpolated_input_intrinsics: Switch = !matches!(preset, V3d | LowerAll | LowerNone),
            "Reads a fragment input that is not flat through load_interpolated_input, with explicit barycentrics.",
            "layout(location = 2) centroid in vec2 uv;\n\nresult = uvec2(uv);" unless lower_io;
        lower_io_to_scalar: Switch = false,
            "Splits each input and output intrinsic into one for each component.",
            "result = a;" unless lower_io, lower_io_to_scalar_early;
        lower_uniforms_to_ubo: Switch = matches!(preset, Intel | Panfrost | Freedreno | Asahi),
            "Reads loose uniforms from a new uniform buffer 0, at their location times the multiplier.",
            "uniform uvec2 first, second;\n\nresult = first + second;" unless lower_io;
    }

    Textures, Hardware {
        lower_txp: Switch = preset != LowerNone,
            "Divides a projective lookup's coordinate and comparator by its projector.",
            "uniform sampler2D map;\n\nresult = uvec2(textureProj(map, vec3(a, b.x)));" unless lower_txd;
        lower_txd: Switch = matches!(preset, V3d | LowerAll),
            "Turns every lookup with gradients into one with a level, worked out from the gradients and the size.",
            "uniform sampler2D map;\n\nresult = uvec2(textureGrad(map, vec2(a), vec2(b), vec2(b.yx)));"
            unless lower_txd_cube_map, lower_txd_3d, lower_txd_shadow, lower_txd_clamp;
        lower_txd_cube_map: Switch = matches!(preset, Intel | Nak | Panfrost | Asahi),
            "Does what lower_txd does, to cube maps.",
            "uniform samplerCube map;\n\nresult = uvec2(textureGrad(map, vec3(a, 1), vec3(b, 0), vec3(0, b)));"
            unless lower_txd, lower_txd_shadow, lower_txd_clamp;
        lower_txd_3d: Switch = preset == Nak,
            "Does what lower_txd does, to 3D textures.",
            "uniform sampler3D map;\n\nresult = uvec2(textureGrad(map, vec3(a, 1), vec3(b, 0), vec3(0, b)));"
            unless lower_txd, lower_txd_clamp;
        lower_txd_shadow: Switch = preset == Nak,
            "Does what lower_txd does, to shadow lookups.",
            "uniform sampler2DShadow map;\n\nresult = uvec2(textureGrad(map, vec3(a, 1), vec2(b), vec2(b.yx)));"
            unless lower_txd, lower_txd_cube_map, lower_txd_clamp;
        lower_txd_clamp: Switch = preset == Nak,
            "Does what lower_txd does, to lookups with a least level.",
            "uniform sampler2D map;\n\nresult = uvec2(textureGradClampARB(map, vec2(a), vec2(b), vec2(b.yx), 1.0));"
            unless lower_txd, lower_txd_offset_clamp, lower_txd_clamp_if_sampler_index_not_lt_16;
        lower_txd_offset_clamp: Switch = preset == Intel,
            "Does what lower_txd does, to lookups with both an offset and a least level.",
            "uniform sampler2D map;\n\nresult = uvec2(textureGradOffsetClampARB(map, vec2(a), vec2(b), vec2(b.yx), ivec2(1), 1.0));"
            unless lower_txd, lower_txd_clamp, lower_txd_clamp_if_sampler_index_not_lt_16;
        lower_txd_clamp_if_sampler_index_not_lt_16: Switch = preset == Intel,
            "Does what lower_txd does, to lookups with a least level whose sampler index is computed or at least 16.",
            "layout(binding = 16) uniform sampler2D map;\n\nresult = uvec2(textureGradClampARB(map, vec2(a), vec2(b), vec2(b.yx), 1.0));"
            unless lower_txd, lower_txd_clamp, lower_txd_offset_clamp;
        lower_tg4_broadcom_swizzle: Switch = matches!(preset, V3d | Panfrost),
            "Takes a gather's texels in Broadcom's order, and swizzles them by .bagr into GLSL's.",
            "uniform usampler2D map;\n\nresult = textureGather(map, vec2(a)).xy;";
    }

    Subgroups, Hardware {
        lower_subgroups: Switch = preset == LowerAll,
            "Builds votes, masks, relative shuffles and ballot arithmetic from ballot, shuffle and integer operations.",
            "result.x = subgroupBallotExclusiveBitCount(subgroupBallot(a.x < b.x));";
        subgroup_size: Choice(&[0, 32, 64]) = 0,
            "The size that lower_subgroups may assume, or 0 for any. A size also sets the wave size.",
            "result.x = gl_SubgroupSize;" with lower_subgroups = true unless lower_subgroups;
        ballot_bit_size: Choice(&[32, 64]) = 64,
            "The width of the components of the ballots that lower_subgroups leaves.",
            "result = subgroupBallot(a.x < b.x).xy;" with lower_subgroups = true unless lower_subgroups;
    }

    Translation, Export {
        translate_conventions: Switch = true,
            "Makes output for another API draw the same picture: clip space, the window's origin and the first instance.",
            "result = uvec2(gl_FragCoord.xy);" in OpenGl;
        frag_color_attachments: Count = if preset == Webgl2 { 4 } else { 8 },
            "Writes gl_FragColor to this many colour attachments, in output for another API.",
            "gl_FragColor = vec4(a, b);" in Compatibility;
    }
}
