//! The `probe` commands, which check pixels and buffers. A value that the interpreter finds undefined passes none.

use std::cmp::Ordering;

use ir::{Scalar, float_value, sign_extend};

use crate::buffers::{Binding, COUNTER_BYTES};
use crate::fault::{Outcome, unsupported};
use crate::player::Player;
use crate::rect::{Rect, Size};
use crate::surface::decode;
use crate::words::{self, NumericType, float, floats, uint, uints};

const DEPTH_TOLERANCE: f32 = 0.01;

#[derive(Clone)]
pub enum Probe {
    Colour {
        area: Area,
        /// Three channels or four.
        expected: Vec<f32>,
    },
    Depth {
        area: Area,
        expected: f32,
    },
    Buffer(BufferProbe),
}

#[derive(Clone, Copy)]
pub enum Area {
    Pixels(Rect<u32>),
    /// In fractions of the framebuffer.
    Relative(Rect<f32>),
    /// One pixel, placed in fractions of the framebuffer.
    RelativePixel([f32; 2]),
}

impl Area {
    const WHOLE: Self = Self::Relative(Rect { x: 0.0, y: 0.0, width: 1.0, height: 1.0 });

    pub fn in_pixels(self, size: Size) -> Rect<u32> {
        let across = |fraction: f32| (fraction * size.width as f32) as u32;
        let up = |fraction: f32| (fraction * size.height as f32) as u32;
        match self {
            Self::Pixels(area) => area,
            Self::Relative(Rect { x, y, width, height }) => {
                Rect { x: across(x), y: up(y), width: across(width), height: up(height) }
            }
            Self::RelativePixel([x, y]) => Rect::one_pixel([across(x).min(size.width - 1), up(y).min(size.height - 1)]),
        }
    }
}

impl Probe {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let colour_probe = |area, channels: &str, colour: &[&str]| {
            let expected = match channels {
                "rgb" => floats::<3>(colour)?.to_vec(),
                "rgba" => floats::<4>(colour)?.to_vec(),
                _ => return Err(unsupported(row)),
            };
            Ok(Self::Colour { area, expected })
        };
        match *row {
            ["probe", "depth", x, y, depth] => {
                let area = Area::Pixels(Rect::one_pixel(uints(&[x, y])?));
                Ok(Self::Depth { area, expected: float(depth)? })
            }
            ["probe", "atomic", "counter", index, relation, value] => {
                Self::buffer(Binding::Counters(0), COUNTER_BYTES * uint(index)?, "uint", relation, value)
            }
            ["probe", "ssbo", ty, point, offset, relation, value] => {
                Self::buffer(Binding::Storage(uint(point)?), uint(offset)?, ty, relation, value)
            }
            ["probe", "xfb", "buffer", ty @ ("float" | "double"), point, index, value] => {
                let element_bytes = if ty == "float" { 4 } else { 8 };
                let offset = uint(index)? * element_bytes;
                Self::buffer(Binding::Capture(uint(point)?), offset, ty, "==", value)
            }
            ["probe", "all", channels, ref colour @ ..] | ["probe", "warn", "all", channels, ref colour @ ..] => {
                colour_probe(Area::WHOLE, channels, colour)
            }
            ["probe", "rect", channels, ref numbers @ ..] => {
                colour_probe(Area::Pixels(Rect::new(uints(numbers)?)), channels, &numbers[4..])
            }
            ["probe", channels @ ("rgb" | "rgba"), ref numbers @ ..] => {
                colour_probe(Area::Pixels(Rect::one_pixel(uints(numbers)?)), channels, &numbers[2..])
            }
            ["relative", "probe", "rect", channels, ref numbers @ ..] => {
                colour_probe(Area::Relative(Rect::new(floats(numbers)?)), channels, &numbers[4..])
            }
            ["relative", "probe", channels, ref numbers @ ..] => {
                colour_probe(Area::RelativePixel(floats(numbers)?), channels, &numbers[2..])
            }
            _ => Err(unsupported(row)),
        }
    }

    fn buffer(binding: Binding, offset: u32, ty: &str, relation: &str, value: &str) -> Outcome<Self> {
        use Ordering::*;
        let accepted: &[_] = match relation {
            "==" => &[Equal],
            "!=" => &[Less, Greater],
            "<" => &[Less],
            "<=" => &[Less, Equal],
            ">" => &[Greater],
            ">=" => &[Greater, Equal],
            _ => return Err(unsupported(&["probe", relation])),
        };
        let scalar = NumericType::parse(ty).ok_or_else(|| unsupported(&["probe", ty]))?.scalar;
        let reference = words::bits(value, scalar)?;
        Ok(Self::Buffer(BufferProbe { binding, offset, scalar, accepted, reference }))
    }

    pub fn area(&self) -> Option<Area> {
        match *self {
            Self::Colour { area, .. } | Self::Depth { area, .. } => Some(area),
            Self::Buffer(_) => None,
        }
    }

    pub fn check(&self, player: &Player) -> Outcome {
        match self {
            Self::Colour { area, expected } => check_colour(player, *area, expected),
            Self::Depth { area, expected } => check_depth(player, *area, *expected),
            Self::Buffer(probe) => probe.check(player),
        }
    }
}

fn check_colour(player: &Player, area: Area, expected: &[f32]) -> Outcome {
    let size = player.target.size();
    let texels = player.target.texels(&player.resources);
    let tolerance = player.state.tolerance;
    // Most areas are of one colour, which need be compared only once.
    let mut last_accepted = None;
    for pixel in area.in_pixels(size).pixels() {
        let texel = texels[pixel_index(pixel, size)?];
        if last_accepted == Some(texel) {
            continue;
        }
        let actual = decode(texel);
        let is_close = |channel: usize| (actual[channel] - expected[channel]).abs() <= tolerance[channel];
        if !(0..expected.len()).all(is_close) {
            return Err(format!("expected {expected:?} at {pixel:?}, found {actual:?}").into());
        }
        last_accepted = Some(texel);
    }
    Ok(())
}

fn check_depth(player: &Player, area: Area, expected: f32) -> Outcome {
    let size = player.target.size();
    for pixel in area.in_pixels(size).pixels() {
        let actual = player.depths.get(pixel_index(pixel, size)?);
        let is_close = actual.is_some_and(|actual| (actual - expected).abs() <= DEPTH_TOLERANCE);
        if !is_close {
            return Err(format!("expected the depth {expected} at {pixel:?}, found {actual:?}").into());
        }
    }
    Ok(())
}

fn pixel_index([x, y]: [u32; 2], size: Size) -> Outcome<usize> {
    if x >= size.width || y >= size.height {
        return Err(format!("({x}, {y}) is outside the framebuffer").into());
    }
    Ok((y * size.width + x) as usize)
}

/// Compares one number in a buffer with a reference.
#[derive(Clone, Copy)]
pub struct BufferProbe {
    binding: Binding,
    offset: u32,
    scalar: Scalar,
    /// How the number may stand to the reference.
    accepted: &'static [Ordering],
    /// As bits.
    reference: u64,
}

impl BufferProbe {
    fn check(self, player: &Player) -> Outcome {
        let Self { scalar, accepted, reference, .. } = self;
        let actual = self.read(player)?;
        match compare(scalar, actual, reference) {
            Some(order) if accepted.contains(&order) => Ok(()),
            _ => Err(format!("expected {accepted:?} against {reference:#x}, found {actual:#x}").into()),
        }
    }

    fn read(self, player: &Player) -> Outcome<u64> {
        let Self { binding, offset, scalar, .. } = self;
        let address = player.buffers.get(binding)?.address + u64::from(offset);
        let bytes = match player.resources.memory.bytes(address, scalar.bytes() as usize) {
            Ok(bytes) if !player.resources.undefined.contains(&address) => bytes,
            _ => return Err(format!("byte {offset} of {binding:?} is undefined").into()),
        };
        let mut padded = [0; 8];
        padded[..bytes.len()].copy_from_slice(bytes);
        Ok(u64::from_le_bytes(padded))
    }
}

fn compare(scalar: Scalar, a: u64, b: u64) -> Option<Ordering> {
    let width = scalar.bits();
    if scalar.is_float() {
        float_value(a, width).partial_cmp(&float_value(b, width))
    } else if scalar.is_signed() {
        Some(sign_extend(a, width).cmp(&sign_extend(b, width)))
    } else {
        Some(a.cmp(&b))
    }
}
