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
            if position > 0 {
                writeln!(f)?;
            }
            let origin = if explicit_stride { "xfb_stride" } else { "implicit" };
            writeln!(f, "buffer {index}: stride {stride} ({origin}), stream {stream}")?;
            let varyings = self.varyings.iter().filter(|varying| varying.buffer == index);
            let gaps = self.gaps.iter().filter(|gap| gap.buffer == index);
            let mut rows: Vec<_> = varyings.map(Row::of_varying).chain(gaps.map(Row::of_gap)).collect();
            rows.sort();
            table::write(f, ["offset", "size", "type", "name", "why"], rows.iter().map(Row::cells))?;
        }
        Ok(())
    }
}

/// A line of a buffer's table. Lines sort by offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row<'a> {
    offset: u32,
    size: u32,
    ty: &'a str,
    name: &'a str,
    reason: &'a str,
}

impl<'a> Row<'a> {
    fn of_varying(varying: &'a XfbVarying) -> Self {
        Self {
            offset: varying.offset,
            size: varying.size,
            ty: &varying.glsl_type,
            name: &varying.name,
            reason: varying.reason,
        }
    }

    fn of_gap(gap: &'a XfbGap) -> Self {
        Self { offset: gap.offset, size: gap.size, ty: "", name: "(gap)", reason: gap.reason }
    }

    fn cells(&self) -> [String; 5] {
        [self.offset.to_string(), self.size.to_string(), self.ty.into(), self.name.into(), self.reason.into()]
    }
}
