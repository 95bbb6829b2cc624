//! What the format of a storage image does to the texels that are stored in it.
//!
//! Memory holds four 32-bit channels whatever the format, but only the values that the format can.

use ir::{ImageFormat, float_bits, float_value};

/// How the bits of a channel stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Float,
    Unorm,
    Snorm,
    Signed,
    Unsigned,
}

/// The width of each channel from red on, and their encoding.
pub fn channels(format: ImageFormat) -> (&'static [u8], Encoding) {
    use ImageFormat::*;
    let widths: &[u8] = match format {
        Rgba32f | Rgba32i | Rgba32ui => &[32; 4],
        Rg32f | Rg32i | Rg32ui => &[32; 2],
        R32f | R32i | R32ui => &[32],
        Rgba16f | Rgba16 | Rgba16Snorm | Rgba16i | Rgba16ui => &[16; 4],
        Rg16f | Rg16 | Rg16Snorm | Rg16i | Rg16ui => &[16; 2],
        R16f | R16 | R16Snorm | R16i | R16ui => &[16],
        Rgba8 | Rgba8Snorm | Rgba8i | Rgba8ui => &[8; 4],
        Rg8 | Rg8Snorm | Rg8i | Rg8ui => &[8; 2],
        R8 | R8Snorm | R8i | R8ui => &[8],
        R11fG11fB10f => &[11, 11, 10],
        Rgb10A2 | Rgb10A2ui => &[10, 10, 10, 2],
    };
    let encoding = match <&str>::from(format) {
        name if name.ends_with("ui") => Encoding::Unsigned,
        name if name.ends_with('i') => Encoding::Signed,
        name if name.ends_with('f') => Encoding::Float,
        name if name.ends_with("snorm") => Encoding::Snorm,
        _ => Encoding::Unorm,
    };
    (widths, encoding)
}

/// What a load gives after a store of `bits` to one channel. The value is clamped and rounded to the nearest. A channel
/// that the format lacks is 0, or 1 for alpha.
pub fn stored_channel(format: ImageFormat, channel: usize, bits: u32) -> u32 {
    let (widths, encoding) = channels(format);
    let is_integer = matches!(encoding, Encoding::Signed | Encoding::Unsigned);
    let width = match widths.get(channel) {
        Some(32) => return bits,
        Some(&width) => width,
        None if channel < 3 => return 0,
        None => return if is_integer { 1 } else { 1f32.to_bits() },
    };
    let most_unsigned = (1u32 << width) - 1;
    let most_signed = most_unsigned as i32 / 2;
    let value = f64::from(f32::from_bits(bits));
    let normalized = |least: f64, steps: f64| {
        let step = (value.clamp(least, 1.0) * steps).round_ties_even() as i32;
        f64::from(step) / steps
    };
    let kept = match encoding {
        Encoding::Unsigned => return bits.min(most_unsigned),
        Encoding::Signed => return (bits as i32).clamp(-most_signed - 1, most_signed) as u32,
        Encoding::Unorm => normalized(0.0, most_unsigned.into()),
        Encoding::Snorm => normalized(-1.0, most_signed.into()),
        Encoding::Float if width == 16 => float_value(float_bits(value, 16), 16),
        Encoding::Float => unsigned_float(value, i32::from(width) - 5),
    };
    float_bits(kept, 32) as u32
}

/// The nearest float that has no sign, five bits of exponent and so many of mantissa. A finite value stays finite.
fn unsigned_float(value: f64, mantissa_bits: i32) -> f64 {
    if value.is_nan() || value == f64::INFINITY {
        return value;
    }
    if value <= 0.0 {
        return 0.0;
    }
    let exponent = libm::ilogb(value).clamp(-14, 15);
    let spacing = libm::scalbn(1.0, exponent - mantissa_bits);
    let greatest = 65536.0 - libm::scalbn(1.0, 15 - mantissa_bits);
    ((value / spacing).round_ties_even() * spacing).min(greatest)
}
