//! Checks of pixels and buffers.

use std::cmp::Ordering;

use ir::{Scalar, float_value, sign_extend};

use crate::buffers::Binding;
use crate::player::Player;
use crate::surface::decode;
use crate::words::{self, count, counts, floats};
use crate::{Outcome, lacks};

const DEPTH_TOLERANCE: f32 = 0.01;

#[derive(Clone)]
pub enum Probe {
    /// With three channels or four.
    Colour(Area, Vec<f32>),
    Depth(Area, f32),
    Number {
        buffer: Binding,
        offset: u32,
        scalar: Scalar,
        accepted: &'static [Ordering],
        bits: u64,
    },
}

/// A corner and a size.
#[derive(Clone, Copy)]
pub enum Area {
    Pixels([u32; 4]),
    /// In fractions of the framebuffer.
    Relative([f32; 4]),
    RelativePixel([f32; 2]),
}

impl Area {
    pub fn pixels(self, size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let scale = |fraction: f32, axis: usize| (fraction * size[axis % 2] as f32) as u32;
        let [x, y, width, height] = match self {
            Self::Pixels(area) => area,
            Self::Relative(area) => std::array::from_fn(|index| scale(area[index], index)),
            Self::RelativePixel([x, y]) => [scale(x, 0).min(size[0] - 1), scale(y, 1).min(size[1] - 1), 1, 1],
        };
        (y..y + height).flat_map(move |y| (x..x + width).map(move |x| [x, y]))
    }
}

impl Probe {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        let pixel = |numbers| counts(numbers).map(|[x, y]| Area::Pixels([x, y, 1, 1]));
        let (area, channels, colour) = match *row {
            ["probe", "depth", x, y, depth] => return Ok(Self::Depth(pixel(&[x, y])?, words::float(depth)?)),
            ["probe", "atomic", "counter", index, relation, value] => {
                return number(Binding::Counters(0), 4 * count(index)?, "uint", relation, value);
            }
            ["probe", "ssbo", ty, binding, offset, relation, value] => {
                return number(Binding::Storage(count(binding)?), count(offset)?, ty, relation, value);
            }
            ["probe", "xfb", "buffer", ty @ ("float" | "double"), buffer, index, value] => {
                let offset = count(index)? * if ty == "float" { 4 } else { 8 };
                return number(Binding::Capture(count(buffer)?), offset, ty, "==", value);
            }
            ["probe", "all", channels, ref colour @ ..] | ["probe", "warn", "all", channels, ref colour @ ..] => {
                (Area::Relative([0.0, 0.0, 1.0, 1.0]), channels, colour)
            }
            ["probe", "rect", channels, ref numbers @ ..] => (Area::Pixels(counts(numbers)?), channels, &numbers[4..]),
            ["probe", channels @ ("rgb" | "rgba"), ref numbers @ ..] => (pixel(numbers)?, channels, &numbers[2..]),
            ["relative", "probe", "rect", channels, ref numbers @ ..] => {
                (Area::Relative(floats(numbers)?), channels, &numbers[4..])
            }
            ["relative", "probe", channels, ref numbers @ ..] => {
                (Area::RelativePixel(floats(numbers)?), channels, &numbers[2..])
            }
            _ => return Err(lacks(row)),
        };
        match channels {
            "rgb" => Ok(Self::Colour(area, floats::<3>(colour)?.into())),
            "rgba" => Ok(Self::Colour(area, floats::<4>(colour)?.into())),
            _ => Err(lacks(row)),
        }
    }

    pub fn area(&self) -> Option<Area> {
        match *self {
            Self::Colour(area, _) | Self::Depth(area, _) => Some(area),
            Self::Number { .. } => None,
        }
    }

    /// A value that the interpreter finds undefined equals nothing.
    pub fn check(&self, player: &Player) -> Outcome {
        let size = player.target.size();
        let index = |[x, y]: [u32; 2]| {
            let index = (x < size[0] && y < size[1]).then_some((y * size[0] + x) as usize);
            index.ok_or_else(|| format!("({x}, {y}) is outside the framebuffer"))
        };
        match *self {
            Self::Colour(area, ref expected) => {
                let texels = player.target.texels(&player.resources);
                let mut accepted = None;
                for at in area.pixels(size) {
                    let texel = texels[index(at)?];
                    if accepted.replace(texel) == Some(texel) {
                        continue;
                    }
                    let actual = decode(texel);
                    let tolerance = player.state.tolerance;
                    if !(0..expected.len()).all(|at| (actual[at] - expected[at]).abs() <= tolerance[at]) {
                        return Err(format!("expected {expected:?} at {at:?}, found {actual:?}").into());
                    }
                }
                Ok(())
            }
            Self::Depth(area, expected) => area.pixels(size).try_for_each(|at| match player.depths.get(index(at)?) {
                Some(actual) if (actual - expected).abs() <= DEPTH_TOLERANCE => Ok(()),
                actual => Err(format!("expected the depth {expected} at {at:?}, found {actual:?}").into()),
            }),
            Self::Number { buffer, offset, scalar, accepted, bits } => {
                let address = player.buffers.get(buffer)?.address + u64::from(offset);
                let mut actual = [0; 8];
                let bytes = player.resources.memory.bytes(address, scalar.bytes() as usize).ok();
                let bytes = bytes.filter(|_| !player.resources.undefined.contains(&address));
                let bytes = bytes.ok_or_else(|| format!("byte {offset} of {buffer:?} is undefined"))?;
                actual[..bytes.len()].copy_from_slice(bytes);
                let actual = u64::from_le_bytes(actual);
                if compare(scalar, actual, bits).is_some_and(|order| accepted.contains(&order)) {
                    return Ok(());
                }
                Err(format!("expected {accepted:?} against {bits:#x}, found {actual:#x}").into())
            }
        }
    }
}

fn number(buffer: Binding, offset: u32, ty: &str, relation: &str, value: &str) -> Outcome<Probe> {
    use Ordering::*;
    let accepted: &[_] = match relation {
        "==" => &[Equal],
        "!=" => &[Less, Greater],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        _ => return Err(lacks(&["probe", relation])),
    };
    let (scalar, ..) = words::numeric_type(ty).ok_or_else(|| lacks(&["probe", ty]))?;
    Ok(Probe::Number { buffer, offset, scalar, accepted, bits: words::bits(value, scalar)? })
}

fn compare(scalar: Scalar, a: u64, b: u64) -> Option<Ordering> {
    let width = scalar.bits();
    match scalar {
        _ if scalar.is_float() => float_value(a, width).partial_cmp(&float_value(b, width)),
        _ if scalar.is_signed() => Some(sign_extend(a, width).cmp(&sign_extend(b, width))),
        _ => Some(a.cmp(&b)),
    }
}
