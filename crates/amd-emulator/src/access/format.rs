//! Conversion between an element of a buffer or an image and 32-bit channels.

use amd::isa::{BufferFormat, Numeric, Type};
use ir::ImageFormat;
use run::texture::{Encoding, Texel, channels};

use crate::alu::{bits, float};

/// The hardware's name for the format of a storage image.
pub fn of_image(format: ImageFormat) -> BufferFormat {
    let (channels, encoding) = channels(format);
    let numeric = match encoding {
        Encoding::Float => Numeric::Float,
        Encoding::Unorm => Numeric::Unorm,
        Encoding::Snorm => Numeric::Snorm,
        Encoding::Signed => Numeric::Sint,
        Encoding::Unsigned => Numeric::Uint,
    };
    BufferFormat { channels, numeric }
}

/// The bits of a channel whose value is 1.
pub fn one(format: BufferFormat) -> u32 {
    if matches!(format.numeric, Numeric::Uint | Numeric::Sint) { 1 } else { 1f32.to_bits() }
}

/// Channels that the format lacks are 0, or 1 for alpha.
pub fn unpack(format: BufferFormat, mut element: u128) -> Texel {
    let mut texel = [0, 0, 0, one(format)];
    for (channel, &width) in texel.iter_mut().zip(format.channels) {
        *channel = widen(bits::truncate(element as u64, width.into()), width.into(), format.numeric);
        element >>= width;
    }
    texel
}

pub fn pack(format: BufferFormat, texel: Texel) -> u128 {
    let mut element = 0;
    for (channel, &width) in texel.into_iter().zip(format.channels).rev() {
        let narrowed = narrow(channel, width.into(), format.numeric);
        element = element << width | u128::from(bits::truncate(narrowed, width.into()));
    }
    element
}

/// The largest unsigned value of a width.
fn max_value(width: u32) -> f64 {
    bits::truncate(u64::MAX, width) as f64
}

fn widen(unsigned: u64, width: u32, numeric: Numeric) -> u32 {
    let signed = bits::sign_extend(unsigned, width);
    let unsigned_max = max_value(width);
    let signed_max = max_value(width - 1);
    let value = match numeric {
        Numeric::Uint => return unsigned as u32,
        Numeric::Sint => return signed as u32,
        Numeric::Float if width == 32 => return unsigned as u32,
        // The 10- and 11-bit floats are halves without the sign and the end of the mantissa.
        Numeric::Float => float::from_bits(unsigned << 15u32.saturating_sub(width), Type::F16),
        Numeric::Unorm => unsigned as f64 / unsigned_max,
        Numeric::Snorm => (signed as f64 / signed_max).max(-1.0),
        Numeric::Uscaled => unsigned as f64,
        Numeric::Sscaled => signed as f64,
    };
    float::to_bits(value, Type::F32) as u32
}

fn narrow(channel: u32, width: u32, numeric: Numeric) -> u64 {
    let value = f64::from(f32::from_bits(channel));
    let unsigned_max = max_value(width);
    let signed_max = max_value(width - 1);
    let integer = match numeric {
        Numeric::Float if width == 32 => return channel.into(),
        Numeric::Float if width == 16 => return float::to_bits(value, Type::F16),
        Numeric::Float => return unsigned_float(value, width - 5),
        Numeric::Uint => f64::from(channel).min(unsigned_max),
        Numeric::Sint => f64::from(channel as i32).clamp(-signed_max - 1.0, signed_max),
        Numeric::Unorm => float::saturate(value) * unsigned_max,
        Numeric::Snorm => value.clamp(-1.0, 1.0) * signed_max,
        Numeric::Uscaled => value.clamp(0.0, unsigned_max),
        Numeric::Sscaled => value.clamp(-signed_max - 1.0, signed_max),
    };
    integer.round_ties_even() as i64 as u64
}

/// The bits of the nearest float with five bits of exponent and no sign. A finite value stays finite.
fn unsigned_float(value: f64, mantissa_bits: u32) -> u64 {
    let infinity = 31 << mantissa_bits;
    match value {
        _ if value.is_nan() => infinity + 1,
        f64::INFINITY => infinity,
        ..=0.0 => 0,
        _ => {
            let exponent = libm::ilogb(value).max(-14);
            // The leading one of a normal number, and any carry from rounding, each add one to the exponent.
            let significand = libm::scalbn(value, mantissa_bits as i32 - exponent).round_ties_even() as u64;
            ((((exponent + 14) as u64) << mantissa_bits) + significand).min(infinity - 1)
        }
    }
}
