//! The transform-feedback layout as callers see it. All figures are in bytes.

use std::fmt;

use serde::Serialize;
use source::Location;

use crate::table;

/// What transform feedback writes for each vertex. Varyings and gaps together cover each buffer's stride exactly.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Xfb {
    /// Those that are written to, by index.
    pub buffers: Vec<XfbBuffer>,
    /// By buffer and offset.
    pub varyings: Vec<XfbVarying>,
    /// By buffer and offset.
    pub gaps: Vec<XfbGap>,
}

/// A transform-feedback buffer that the program writes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct XfbBuffer {
    pub index: u32,
    pub stride: u32,
    /// An `xfb_stride` qualifier gives the stride.
    pub explicit_stride: bool,
    /// The vertex stream that feeds it.
    pub stream: u32,
}

/// One entry of OpenGL's `GL_TRANSFORM_FEEDBACK_VARYING` interface.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct XfbVarying {
    pub name: String,
    pub buffer: u32,
    pub offset: u32,
    /// Of an element, such as `GL_FLOAT_VEC3`.
    #[serde(rename = "type")]
    pub gl_type: String,
    pub array_size: u32,
    /// Of the whole, such as `vec3[2]`.
    pub glsl_type: String,
    pub size: u32,
    /// Its declaration names the buffer, instead of inheriting it.
    pub explicit_buffer: bool,
    pub rule: OffsetRule,
    /// The rule, in words.
    pub reason: &'static str,
    pub declaration: Option<Location>,
}

/// Why a varying is at its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OffsetRule {
    Explicit,
    BlockOffset,
    Follows,
    Aligned,
    ListOrder,
    Separate,
}

impl OffsetRule {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Explicit => "placed by xfb_offset",
            Self::BlockOffset => "placed by the xfb_offset of its block",
            Self::Follows => "follows the member before it",
            Self::Aligned => "follows the member before it, aligned to its widest component",
            Self::ListOrder => "next in the list of varyings",
            Self::Separate => "alone in its buffer, in separate mode",
        }
    }
}

/// Bytes that transform feedback leaves as they are.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct XfbGap {
    pub buffer: u32,
    pub offset: u32,
    pub size: u32,
    pub rule: GapRule,
    /// The rule, in words.
    pub reason: &'static str,
}

/// Why there is a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GapRule {
    Unassigned,
    Alignment,
    AggregatePadding,
    Skipped,
    ExplicitStride,
    StrideAlignment,
}

impl GapRule {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Unassigned => "the next xfb_offset starts later",
            Self::Alignment => "the next member is aligned to its widest component",
            Self::AggregatePadding => "a struct with a 64-bit member takes a multiple of 8 bytes",
            Self::Skipped => "skipped by gl_SkipComponents",
            Self::ExplicitStride => "xfb_stride is larger than what is captured",
            Self::StrideAlignment => "a stride is a multiple of 4, or of 8 with a 64-bit output",
        }
    }
}

impl fmt::Display for Xfb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.buffers.is_empty() {
            return writeln!(f, "nothing is captured");
        }
        for (position, &XfbBuffer { index, stride, explicit_stride, stream }) in self.buffers.iter().enumerate() {
            let separator = if position == 0 { "" } else { "\n" };
            let origin = if explicit_stride { "xfb_stride" } else { "implicit" };
            writeln!(f, "{separator}buffer {index}: stride {stride} ({origin}), stream {stream}")?;
            let varyings = self.varyings.iter().filter(|varying| varying.buffer == index);
            let gaps = self.gaps.iter().filter(|gap| gap.buffer == index);
            let mut rows: Vec<_> = varyings
                .map(|varying| (varying.offset, varying.size, [&varying.glsl_type, &varying.name, varying.reason]))
                .chain(gaps.map(|gap| (gap.offset, gap.size, ["", "(gap)", gap.reason])))
                .collect();
            rows.sort();
            let rows = rows.into_iter().map(|(offset, size, [ty, name, reason])| {
                [offset.to_string(), size.to_string(), ty.into(), name.into(), reason.into()]
            });
            table::write(f, ["offset", "size", "type", "name", "why"], rows)?;
        }
        Ok(())
    }
}
