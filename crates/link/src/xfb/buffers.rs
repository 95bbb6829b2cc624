//! The buffers as they fill. Checks what must hold however captures were asked for, and works out strides and gaps.

use std::ops::Range;

use ir::{TypeId, VarId};
use source::{Diagnostic, Location, SourceMap, Span};

use super::outputs::{self, Entity};
use super::{GapRule, OffsetRule, Xfb, XfbBuffer, XfbGap, XfbVarying};
use crate::declarations::Declaration;
use crate::leaves::element_count;
use crate::limits::{XFB_BUFFERS, XFB_STRIDE};

pub struct Buffers<'a> {
    buffers: [Buffer<'a>; XFB_BUFFERS],
    sources: &'a SourceMap,
    diagnostics: &'a mut Vec<Diagnostic>,
}

#[derive(Default)]
struct Buffer<'a> {
    stride: Option<ExplicitStride>,
    /// What the stride must be a multiple of, if not 4.
    alignment: u32,
    reserved: Vec<Reserved<'a>>,
    varyings: Vec<XfbVarying>,
    gaps: Vec<XfbGap>,
}

#[derive(Clone, Copy)]
struct ExplicitStride {
    bytes: u32,
    /// The variable that gives it, if one does.
    span: Option<Span>,
}

/// The bytes that belong to one entity, its padding included.
struct Reserved<'a> {
    name: String,
    owner: Declaration<'a>,
    span: Span,
    bytes: Range<u32>,
    stream: u32,
}

/// A place in one of the buffers.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub buffer: usize,
    pub offset: u32,
}

impl<'a> Buffers<'a> {
    pub fn new(sources: &'a SourceMap, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        Self { buffers: std::array::from_fn(|_| Buffer::default()), sources, diagnostics }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn set_stride(&mut self, buffer: usize, stride: u32, span: Option<Span>) {
        match self.buffers[buffer].stride {
            Some(ExplicitStride { bytes: other, .. }) if other != stride => {
                self.report(Diagnostic::error(span, format!("buffer {buffer} has two strides, {other} and {stride}")));
            }
            Some(ExplicitStride { span: Some(_), .. }) => {}
            _ => self.buffers[buffer].stride = Some(ExplicitStride { bytes: stride, span }),
        }
    }

    /// Gives `size` bytes to `name`, which is an entity or a part of one.
    pub fn reserve(&mut self, entity: &Entity<'a>, name: &str, at: Cursor, size: u32) -> Result<(), Diagnostic> {
        let owner = entity.owner;
        let stream = entity.stream();
        let index = at.buffer;
        let bytes = at.offset..at.offset.saturating_add(size);
        if bytes.end > XFB_STRIDE {
            let message = format!("`{name}` ends at byte {}; a buffer takes {XFB_STRIDE} for each vertex", bytes.end);
            return Err(Diagnostic::error(entity.span, message));
        }
        let buffer = &mut self.buffers[index];
        for other in &buffer.reserved {
            let show = |name, bytes: &Range<u32>| format!("`{name}` (bytes {} to {})", bytes.start, bytes.end - 1);
            let message = if other.bytes.start < bytes.end && bytes.start < other.bytes.end {
                format!("{} overlaps {} in buffer {index}", show(name, &bytes), show(&other.name, &other.bytes))
            } else if other.stream != stream {
                let streams = format!("`{}` is in stream {} and `{name}` in stream {stream}", other.name, other.stream);
                format!("buffer {index} can capture only one stream, but {streams}")
            } else {
                continue;
            };
            return Err(Diagnostic::error(entity.span, message)
                .with_note(other.span, format!("`{}` is declared here", other.name)));
        }
        buffer.reserved.push(Reserved { name: name.into(), owner, span: entity.span, bytes, stream });
        Ok(())
    }

    /// Makes the stride of a buffer a multiple of `bytes`.
    pub fn align_stride(&mut self, buffer: usize, bytes: u32) {
        self.buffers[buffer].alignment = self.buffers[buffer].alignment.max(bytes);
    }

    /// Records a leaf of an entity, in bytes that have been reserved.
    pub fn varying(&mut self, entity: &Entity, name: &str, ty: TypeId, at: Cursor, rule: OffsetRule) {
        let types = entity.owner.types();
        self.buffers[at.buffer].varyings.push(XfbVarying {
            name: name.into(),
            buffer: at.buffer as u32,
            offset: at.offset,
            gl_type: outputs::gl_type(types, ty),
            array_size: element_count(types, ty),
            glsl_type: types.name(ty),
            size: outputs::size(types, ty),
            explicit_buffer: entity.decorations.explicit_xfb_buffer || entity.owner.decorations.explicit_xfb_buffer,
            rule,
            reason: rule.reason(),
            declaration: Location::of(entity.span, self.sources),
        });
    }

    /// Records why the bytes from `at` up to `end` are not written.
    pub fn gap(&mut self, at: Cursor, end: u32, rule: GapRule) {
        if at.offset < end {
            let buffer = at.buffer as u32;
            let offset = at.offset;
            self.buffers[at.buffer].gaps.push(XfbGap {
                buffer,
                offset,
                size: end - offset,
                rule,
                reason: rule.reason(),
            });
        }
    }

    pub fn captured_variables(&self) -> Vec<VarId> {
        self.buffers.iter().flat_map(|buffer| &buffer.reserved).map(|reserved| reserved.owner.id).collect()
    }

    pub fn finish(mut self) -> Xfb {
        let mut xfb = Xfb::default();
        for index in 0..XFB_BUFFERS {
            let end = self.explain_holes(index);
            let buffer = &self.buffers[index];
            let explicit_stride = buffer.stride.is_some();
            let stream = buffer.reserved.first().map_or(0, |reserved| reserved.stream);
            match buffer.stride(index, end) {
                Err(error) => self.report(error),
                Ok(_) if end == 0 => {}
                Ok(stride) => {
                    let rule = if explicit_stride { GapRule::ExplicitStride } else { GapRule::StrideAlignment };
                    self.gap(Cursor { buffer: index, offset: end }, stride, rule);
                    xfb.buffers.push(XfbBuffer { index: index as u32, stride, explicit_stride, stream });
                    xfb.varyings.append(&mut self.buffers[index].varyings);
                    xfb.gaps.append(&mut self.buffers[index].gaps);
                }
            }
        }
        xfb.varyings.sort_by_key(|varying| (varying.buffer, varying.offset));
        xfb.gaps.sort_by_key(|gap| (gap.buffer, gap.offset));
        xfb
    }

    /// Makes a gap of the bytes that nothing has spoken for, and tells where the last capture or gap ends.
    fn explain_holes(&mut self, index: usize) -> u32 {
        let Buffer { varyings, gaps, .. } = &mut self.buffers[index];
        let mut known: Vec<_> = varyings.iter().map(|varying| varying.offset..varying.offset + varying.size).collect();
        // An explicit offset may put something in the bytes that aligned a member of a block.
        gaps.retain(|gap| known.iter().all(|bytes| bytes.end <= gap.offset || gap.offset + gap.size <= bytes.start));
        known.extend(gaps.iter().map(|gap| gap.offset..gap.offset + gap.size));
        known.sort_by_key(|bytes| (bytes.start, bytes.end));
        let mut end = 0;
        for bytes in known {
            self.gap(Cursor { buffer: index, offset: end }, bytes.start, GapRule::Unassigned);
            end = bytes.end;
        }
        end
    }
}

impl Buffer<'_> {
    /// GLSL 4.60 section 4.4.2.1.
    fn stride(&self, index: usize, end: u32) -> Result<u32, Diagnostic> {
        let alignment = self.alignment.max(4);
        let stride = self.stride.map_or(end.next_multiple_of(alignment), |explicit| explicit.bytes);
        let first_owner = self.reserved.first().map(|reserved| reserved.owner.span);
        let span = self.stride.and_then(|explicit| explicit.span).or(first_owner);
        let error = |fault: &str| Diagnostic::error(span, format!("the stride of buffer {index}, {stride}, {fault}"));
        if stride > XFB_STRIDE {
            return Err(error(&format!("is over the limit of {XFB_STRIDE} bytes")));
        }
        if !stride.is_multiple_of(alignment) {
            let why = if alignment == 8 { ", as its 64-bit output needs" } else { "" };
            return Err(error(&format!("is not a multiple of {alignment}{why}")));
        }
        match self.reserved.iter().find(|reserved| reserved.bytes.end > stride) {
            Some(Reserved { name, span, bytes, .. }) => {
                let fault = format!("is too small for `{name}`, which ends at byte {}", bytes.end);
                Err(Diagnostic { span: Some(*span), ..error(&fault) })
            }
            None => Ok(stride),
        }
    }
}
