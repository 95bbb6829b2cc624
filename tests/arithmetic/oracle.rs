//! What each ALU op means, in 128-bit integers and the host's floats. `None` is an undefined result.

use half::f16;
use ir::Op::{self, *};

/// A value and its width.
pub type Bits = (u64, u8);

pub fn float((bits, width): Bits) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub fn from_float(value: f64, width: u8) -> u64 {
    match width {
        // Rounding to odd first keeps the second rounding from going wrong.
        16 => {
            let near = value as f32;
            let inward = if f64::from(near).abs() > value.abs() { near.to_bits() - 1 } else { near.to_bits() };
            f16::from_f32(f32::from_bits(inward | u32::from(f64::from(near) != value))).to_bits().into()
        }
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

pub fn signed((bits, width): Bits) -> i128 {
    i128::from(bits) - (i128::from(bits >> (width - 1)) << width)
}

pub fn evaluate(op: Op, args: &[Bits], width: u8) -> Option<u64> {
    let result =
        if op <= fneu || matches!(op, f2f | i2f | u2f | b2f | unpack_half_2x16_split_x | unpack_half_2x16_split_y) {
            floating(op, args, width)?
        } else {
            integer(op, args, width)?
        };
    Some(result.rem_euclid(1 << width) as u64)
}

fn floating(op: Op, args: &[Bits], width: u8) -> Option<i128> {
    let [a, b, c] = [0, 1, 2].map(|index| float(args[index.min(args.len() - 1)]));
    let round = |value: f64| float((from_float(value, width), width));
    let exponent = || (-1080..=1025).find(|&power| scale(a.abs(), -power) < 1.0).filter(|_| a != 0.0).unwrap_or(0);
    let value = match op {
        flt => return Some((a < b).into()),
        fge => return Some((a >= b).into()),
        feq => return Some((a == b).into()),
        fneu => return Some((a != b).into()),
        frexp_exp => return a.is_finite().then(|| exponent().into()),
        frexp_sig => a.is_finite().then(|| scale(a, -exponent()))?,
        ldexp => match scale(a, signed(args[1]).clamp(-3000, 3000) as i32) {
            tiny if width == 32 && (tiny as f32).abs() < f32::MIN_POSITIVE => 0.0 * tiny,
            scaled => scaled,
        },
        fneg => -a,
        fabs => a.abs(),
        fsat if a.is_nan() || a <= 0.0 => 0.0,
        fsat => a.min(1.0),
        fsign => f64::from(a.partial_cmp(&0.0)? as i8),
        ffloor => a.floor(),
        fceil => a.ceil(),
        ftrunc => a.trunc(),
        fround_even => a.round_ties_even(),
        ffract if round(a - a.floor()) == 1.0 => float((from_float(1.0, width) - 1, width)),
        ffract => a - a.floor(),
        frcp => a.recip(),
        fsqrt => a.sqrt(),
        frsq => a.sqrt().recip(),
        fexp2 => a.exp2(),
        flog2 => a.log2(),
        fsin => a.sin(),
        fcos => a.cos(),
        fadd => a + b,
        fsub => a - b,
        fmul => a * b,
        fdiv => a / b,
        fmod => a - round(b * round(a / b).floor()),
        fpow => (a > 0.0 || a == 0.0 && b > 0.0).then(|| a.powf(b))?,
        fmin | fmax if a.is_nan() || b.is_nan() => a.min(b),
        fmin => std::cmp::min_by(a, b, f64::total_cmp),
        fmax => std::cmp::max_by(a, b, f64::total_cmp),
        ffma if width == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        ffma => a.mul_add(b, c),
        flrp => a * (1.0 - c) + b * c,
        f2f => a,
        i2f if width == 32 => (signed(args[0]) as f32).into(),
        u2f if width == 32 => (args[0].0 as f32).into(),
        i2f => signed(args[0]) as f64,
        u2f | b2f => args[0].0 as f64,
        unpack_half_2x16_split_x => float((args[0].0, 16)),
        unpack_half_2x16_split_y => float((args[0].0 >> 16, 16)),
        _ => unreachable!("{op:?}"),
    };
    Some(from_float(value, width).into())
}

/// Times a power of two, with one rounding: the step that can reach the denormals comes last.
fn scale(value: f64, power: i32) -> f64 {
    let steps = std::iter::repeat_n(900 * power.signum(), power.unsigned_abs() as usize / 900);
    [power % 900].into_iter().chain(steps).fold(value, |value, step| value * 2f64.powi(step))
}

fn integer(op: Op, args: &[Bits], width: u8) -> Option<i128> {
    let arg = |index: usize| args[index.min(args.len() - 1)];
    let [a, b, c] = [0, 1, 2].map(|index| i128::from(arg(index).0));
    let [i, j] = [0, 1].map(|index| signed(arg(index)));
    let size = i128::from(arg(0).1);
    let half = 1i128 << (width - 1);
    let highest = |bits: i128| (0..size).rfind(|bit| bits >> bit & 1 == 1).unwrap_or(-1);
    let field = |first: usize| {
        let [offset, count] = [first, first + 1].map(|index| signed(arg(index)));
        (offset >= 0 && count >= 0 && offset + count <= 32).then_some((offset, count))
    };
    let in_range = |range: std::ops::Range<i128>| {
        Some(float(arg(0)).trunc()).filter(|whole| whole.is_finite() && range.contains(&(*whole as i128)))
    };
    Some(match op {
        ineg => -i,
        iabs => i.abs(),
        isign => i.signum(),
        iadd => a + b,
        isub => a - b,
        imul | imul_2x32_64 => i * j,
        umul_2x32_64 => a * b,
        imul_high => (i * j) >> size,
        umul_high => ((a as u128 * b as u128) >> size) as i128,
        imul_32x16 => i * signed((arg(1).0 & 0xffff, 16)),
        umul_32x16 => a * (b % 65536),
        sdot_4x8 | sudot_4x8 | udot_4x8 => {
            let byte = |word: i128, place: u32, is_signed: bool| {
                let bits = word >> (8 * place) & 255;
                if is_signed && bits > 127 { bits - 256 } else { bits }
            };
            (0..4).map(|place| byte(a, place, op != udot_4x8) * byte(b, place, op == sdot_4x8)).sum()
        }
        idiv => i.checked_div(j).filter(|&quotient| quotient < half)?,
        irem => i.checked_div(j).filter(|&quotient| quotient < half).map(|_| i % j)?,
        udiv => a.checked_div(b)?,
        umod => a.checked_rem(b)?,
        uadd_carry => (a + b) >> size,
        usub_borrow | ult => (a < b).into(),
        iadd_sat => (i + j).clamp(-half, half - 1),
        isub_sat => (i - j).clamp(-half, half - 1),
        uadd_sat => (a + b).min(2 * half - 1),
        usub_sat => (a - b).max(0),
        ihadd => (i + j).div_euclid(2),
        uhadd => (a + b) / 2,
        irhadd => (i + j + 1).div_euclid(2),
        urhadd => (a + b + 1) / 2,
        uabs_isub => (i - j).abs(),
        uabs_usub => (a - b).abs(),
        imin => i.min(j),
        imax => i.max(j),
        umin => a.min(b),
        umax => a.max(b),
        ieq => (a == b).into(),
        ine => (a != b).into(),
        ilt => (i < j).into(),
        ige => (i >= j).into(),
        uge => (a >= b).into(),
        bcsel => [c, b][a as usize],
        inot => -1 - a,
        iand => a & b,
        ior => a | b,
        ixor => a ^ b,
        ishl => i << (b % size),
        ishr => i.div_euclid(1 << (b % size)),
        ushr => a / (1 << (b % size)),
        bit_count => (0..size).map(|bit| a >> bit & 1).sum(),
        bitfield_reverse => (0..size).fold(0, |reversed, bit| 2 * reversed + (a >> bit & 1)),
        find_lsb => (0..size).find(|bit| a >> bit & 1 == 1).unwrap_or(-1),
        ufind_msb => highest(a),
        ifind_msb => highest(i.max(-1 - i)),
        uclz => 31 - highest(a),
        ubitfield_extract => field(1).map(|(offset, count)| (a >> offset) % (1 << count))?,
        ibitfield_extract => {
            field(1).map(
                |(offset, count)| {
                    if count == 0 { 0 } else { signed((((a >> offset) % (1 << count)) as u64, count as u8)) }
                },
            )?
        }
        ubfe => (a >> (b % 32)) % (1 << (c % 32)),
        ibfe => match (c % 32) as u8 {
            0 => 0,
            count => signed(((i >> (b % 32)).rem_euclid(1 << count) as u64, count)),
        },
        bitfield_insert => {
            field(2).map(|(offset, count)| a + ((b % (1 << count) - (a >> offset) % (1 << count)) << offset))?
        }
        f2i => in_range(-half..half)? as i128,
        f2u => in_range(0..2 * half)? as i128,
        i2i => i,
        u2u | b2i | unpack_64_2x32_split_x | unpack_32_2x16_split_x => a,
        unpack_64_2x32_split_y | unpack_32_2x16_split_y => a >> width,
        pack_64_2x32_split | pack_32_2x16_split => a + (b << size),
        pack_half_2x16_split => (from_float(float(arg(0)), 16) + (from_float(float(arg(1)), 16) << 16)).into(),
        _ => unreachable!("{op:?}"),
    })
}
