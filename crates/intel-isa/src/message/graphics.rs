//! Messages to the fixed-function parts of the graphics pipeline.

use std::fmt;

use strum::FromRepr;

use super::{BINDING_TABLE_INDEX, HAS_HEADER};
use crate::layout::{Field, bit, bits};

/// Reads or writes up to eight consecutive dwords of each of eight channels' entries in the unified return buffer.
///
/// The message has the handles of the entries, then any offsets, then any masks, and then what is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Urb {
    pub operation: UrbOperation,
    /// In slots of 16 bytes, below 2048.
    pub offset: u16,
    /// Each channel adds an offset of its own, in slots.
    pub has_channel_offsets: bool,
    /// Each channel says in bits 16 to 23 which of the dwords it writes.
    pub has_masks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr)]
#[repr(u8)]
pub enum UrbOperation {
    Write = 7,
    Read = 8,
    Fence = 9,
}

const URB_OPERATION: Field = bits(3, 0);
const URB_OFFSET: Field = bits(14, 4);
const URB_HAS_MASKS: Field = bit(15);
const URB_HAS_CHANNEL_OFFSETS: Field = bit(17);

impl Urb {
    /// The handles count as a header.
    pub(super) fn descriptor(self) -> u32 {
        URB_OPERATION.with(self.operation as u8)
            | URB_OFFSET.with(self.offset)
            | URB_HAS_MASKS.with(self.has_masks)
            | URB_HAS_CHANNEL_OFFSETS.with(self.has_channel_offsets)
            | HAS_HEADER.with(true)
    }

    pub(super) fn decode(descriptor: u32) -> Option<Self> {
        Some(Self {
            operation: UrbOperation::from_repr(URB_OPERATION.of(descriptor) as u8)?,
            offset: URB_OFFSET.of(descriptor) as u16,
            has_channel_offsets: URB_HAS_CHANNEL_OFFSETS.is_set(descriptor),
            has_masks: URB_HAS_MASKS.is_set(descriptor),
        })
    }
}

impl fmt::Display for Urb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.operation {
            UrbOperation::Write => write!(f, "URB write, slot {}", self.offset)?,
            UrbOperation::Read => write!(f, "URB read, slot {}", self.offset)?,
            UrbOperation::Fence => f.write_str("URB fence")?,
        }
        if self.has_channel_offsets {
            f.write_str(" + offset")?;
        }
        if self.has_masks { f.write_str(", masked") } else { Ok(()) }
    }
}

/// Hands pixels to a render target. A pixel whose channel is disabled, or fails the predicate, is not written.
///
/// The message has, in this order: the first target's alpha, if it says so; a register of sixteen words with the
/// sample masks; red, green, blue and alpha; the same of the second source; the depth; and a register with a byte of
/// stencil for each channel. The pipeline's state says whether the masks, the depth and the stencil are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderTargetWrite {
    pub mode: RenderTargetMode,
    /// In the binding table.
    pub surface: u8,
    /// Picks the blend state.
    pub target: u8,
    /// It is for channels 16 to 31.
    pub is_upper_half: bool,
    /// No other target of these pixels follows.
    pub is_last: bool,
    pub has_first_alpha: bool,
    /// There is no target, and the colours mean nothing.
    pub is_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr)]
#[repr(u8)]
pub enum RenderTargetMode {
    Simd16 = 0,
    /// Two colours, for the first eight channels of sixteen.
    DualSourceLow = 2,
    DualSourceHigh = 3,
    Simd8 = 4,
}

const TARGET_MODE: Field = bits(10, 8);
const IS_UPPER_HALF: Field = bit(11);
const TARGET_IS_LAST: Field = bit(12);
const TARGET_OPERATION: Field = bits(17, 14);
const TARGET_WRITE: u32 = 12;

// These are in the extended descriptor.
const TARGET_INDEX: Field = bits(14, 12);
const TARGET_HAS_FIRST_ALPHA: Field = bit(15);
const TARGET_IS_NULL: Field = bit(20);

impl RenderTargetWrite {
    pub(super) fn descriptor(self) -> u32 {
        BINDING_TABLE_INDEX.with(self.surface)
            | TARGET_MODE.with(self.mode as u8)
            | IS_UPPER_HALF.with(self.is_upper_half)
            | TARGET_IS_LAST.with(self.is_last)
            | TARGET_OPERATION.with(TARGET_WRITE)
    }

    pub(super) fn extended_descriptor(self) -> u32 {
        TARGET_INDEX.with(self.target)
            | TARGET_HAS_FIRST_ALPHA.with(self.has_first_alpha)
            | TARGET_IS_NULL.with(self.is_null)
    }

    pub(super) fn decode(descriptor: u32, extended: u32) -> Option<Self> {
        if TARGET_OPERATION.of(descriptor) != TARGET_WRITE || HAS_HEADER.is_set(descriptor) {
            return None;
        }
        Some(Self {
            mode: RenderTargetMode::from_repr(TARGET_MODE.of(descriptor) as u8)?,
            surface: BINDING_TABLE_INDEX.of(descriptor) as u8,
            target: TARGET_INDEX.of(extended) as u8,
            is_upper_half: IS_UPPER_HALF.is_set(descriptor),
            is_last: TARGET_IS_LAST.is_set(descriptor),
            has_first_alpha: TARGET_HAS_FIRST_ALPHA.is_set(extended),
            is_null: TARGET_IS_NULL.is_set(extended),
        })
    }
}

impl fmt::Display for RenderTargetWrite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_null {
            f.write_str("null render target write")?;
        } else {
            write!(f, "render target {} write", self.target)?;
        }
        if matches!(self.mode, RenderTargetMode::DualSourceLow | RenderTargetMode::DualSourceHigh) {
            f.write_str(", dual source")?;
        }
        if self.is_last { f.write_str(", last") } else { Ok(()) }
    }
}

/// Asks for barycentrics. The response is laid out as the thread's payload has them: for each eight channels, a
/// register with the second vertex's weight and one with the third's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interpolation {
    pub point: InterpolationPoint,
    /// Without correction for perspective.
    pub is_linear: bool,
    /// 8 or 16.
    pub channels: u8,
    /// It is for channels 16 to 31.
    pub is_upper_half: bool,
}

/// Offsets are from the pixel's centre, in sixteenths of a pixel from -8 to 7.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InterpolationPoint {
    Offset([i8; 2]),
    Sample(u8),
    Centroid,
    /// The message has two parameters: each channel's offset in x, and in y.
    ChannelOffsets,
}

const POINT_OFFSETS: [Field; 2] = [bits(3, 0), bits(7, 4)];
const POINT_SAMPLE: Field = bits(7, 4);
const POINT_KIND: Field = bits(13, 12);
const POINT_IS_LINEAR: Field = bit(14);
const POINT_IS_SIMD16: Field = bit(16);

impl Interpolation {
    pub(super) fn descriptor(self) -> u32 {
        let point = match self.point {
            InterpolationPoint::Offset([x, y]) => POINT_OFFSETS[0].with(x as u8) | POINT_OFFSETS[1].with(y as u8),
            InterpolationPoint::Sample(sample) => POINT_KIND.with(1u8) | POINT_SAMPLE.with(sample),
            InterpolationPoint::Centroid => POINT_KIND.with(2u8),
            InterpolationPoint::ChannelOffsets => POINT_KIND.with(3u8),
        };
        point
            | IS_UPPER_HALF.with(self.is_upper_half)
            | POINT_IS_LINEAR.with(self.is_linear)
            | POINT_IS_SIMD16.with(self.channels == 16)
    }

    pub(super) fn decode(descriptor: u32) -> Self {
        let point = match POINT_KIND.of(descriptor) {
            0 => InterpolationPoint::Offset(POINT_OFFSETS.map(|field| (field.of(descriptor) as i8) << 4 >> 4)),
            1 => InterpolationPoint::Sample(POINT_SAMPLE.of(descriptor) as u8),
            2 => InterpolationPoint::Centroid,
            _ => InterpolationPoint::ChannelOffsets,
        };
        Self {
            point,
            is_linear: POINT_IS_LINEAR.is_set(descriptor),
            channels: if POINT_IS_SIMD16.is_set(descriptor) { 16 } else { 8 },
            is_upper_half: IS_UPPER_HALF.is_set(descriptor),
        }
    }
}

impl fmt::Display for Interpolation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} barycentrics at ", if self.is_linear { "linear" } else { "perspective" })?;
        match self.point {
            InterpolationPoint::Offset([x, y]) => write!(f, "({x}, {y}) / 16"),
            InterpolationPoint::Sample(sample) => write!(f, "sample {sample}"),
            InterpolationPoint::Centroid => f.write_str("the centroid"),
            InterpolationPoint::ChannelOffsets => f.write_str("each channel's offset"),
        }
    }
}
