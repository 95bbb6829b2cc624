//! Captures by `xfb_buffer`, `xfb_offset` and `xfb_stride`: GLSL 4.60 section 4.4.2.1.

use ir::{Mode, Shader, Type, TypeId, Types};
use source::{Diagnostic, Span};

use super::buffers::{Buffers, Cursor};
use super::outputs::{Entity, TIGHT, alignment, elements, size};
use super::{GapRule, OffsetRule};
use crate::declarations::{Declaration, declarations};
use crate::leaves;
use crate::limits::{XFB_BUFFERS, XFB_STRIDE};

pub fn capture<'a>(shader: &'a Shader, buffers: &mut Buffers<'a>) {
    for (buffer, stride) in shader.info.xfb_strides.into_iter().enumerate() {
        if let Some(stride) = stride {
            buffers.set_stride(buffer, stride, None);
        }
    }
    // The members of `gl_PerVertex` are variables of their own, but follow one another as those of any block do.
    let mut per_vertex = None;
    for output in declarations(shader, Mode::Out) {
        for (element, members) in elements(output).iter().enumerate() {
            let next = if output.decorations.builtin.is_some() { &mut per_vertex } else { &mut None };
            if let Err(error) = capture_element(output, element, members, next, buffers) {
                buffers.report(error);
                break;
            }
        }
    }
}

/// `next` is where the member before ended, if it was captured.
fn capture_element<'a>(
    output: Declaration<'a>,
    element: usize,
    members: &[Entity<'a>],
    next: &mut Option<u32>,
    buffers: &mut Buffers<'a>,
) -> Result<(), Diagnostic> {
    let outer = &output.decorations;
    // Each element of an array of blocks has a buffer of its own.
    let buffer = (outer.xfb_buffer.unwrap_or(0) as usize).saturating_add(element);
    if buffer >= XFB_BUFFERS {
        let is_captured =
            outer.xfb_offset.is_some() || members.iter().any(|member| member.decorations.xfb_offset.is_some());
        let message = format!("`{}` needs buffer {buffer}; the last is {}", output.external_name(), XFB_BUFFERS - 1);
        return if is_captured { Err(Diagnostic::error(output.span, message)) } else { Ok(()) };
    }
    for decorations in members.iter().map(|member| member.decorations).chain([outer]) {
        if decorations.explicit_xfb_stride
            && let Some(stride) = decorations.xfb_stride
        {
            buffers.set_stride(buffer, stride, Some(output.span));
        }
    }
    if output.block().is_some()
        && let Some(offset) = outer.xfb_offset
    {
        check_alignment(output, output.external_name(), output.span, output.ty, offset)?;
    }

    // A member of `gl_PerVertex` carries the offset of its block, unless it gives one itself.
    let inherits = outer.builtin.is_some() && !outer.explicit_xfb_offset;
    for member in members {
        let own_offset = if inherits { None } else { member.decorations.xfb_offset };
        let (offset, rule) = match (own_offset, outer.xfb_offset, *next) {
            (Some(own), ..) => (own, OffsetRule::Explicit),
            (None, None, _) => continue,
            (None, Some(offset), None) => (offset, OffsetRule::BlockOffset),
            (None, Some(_), Some(offset)) => {
                follow(Cursor { buffer, offset }, alignment(output.types(), member.ty), buffers)
            }
        };
        check_alignment(output, &member.name, member.span, member.ty, offset)?;
        *next = Some(capture_entity(member, Cursor { buffer, offset }, rule, buffers)?);
    }
    Ok(())
}

fn check_alignment(output: Declaration, name: &str, span: Span, ty: TypeId, offset: u32) -> Result<(), Diagnostic> {
    let bytes = alignment(output.types(), ty);
    if offset.is_multiple_of(bytes) {
        return Ok(());
    }
    let message = format!("the xfb_offset of `{name}`, {offset}, must be a multiple of {bytes}");
    Err(Diagnostic::error(span, format!("{message}, the size of its widest component")))
}

/// The offset of what comes after `end`.
fn follow(end: Cursor, alignment: u32, buffers: &mut Buffers) -> (u32, OffsetRule) {
    let offset = end.offset.next_multiple_of(alignment);
    buffers.gap(end, offset, GapRule::Alignment);
    (offset, if offset == end.offset { OffsetRule::Follows } else { OffsetRule::Aligned })
}

/// Flattens an entity to its components, each at the next multiple of its size. Tells where the entity ends.
fn capture_entity<'a>(
    entity: &Entity<'a>,
    start: Cursor,
    first_rule: OffsetRule,
    buffers: &mut Buffers<'a>,
) -> Result<u32, Diagnostic> {
    let types = entity.owner.types();
    let name = &entity.name;
    let components = types.scalar_count(entity.ty);
    if leaves::element_count(types, entity.ty) == 0 {
        return Err(Diagnostic::error(entity.span, format!("`{name}` needs a size before it can be captured")));
    }
    if components > XFB_STRIDE {
        let message =
            format!("`{name}` has {components} components; a buffer takes {XFB_STRIDE} bytes for each vertex");
        return Err(Diagnostic::error(entity.span, message));
    }

    let mut end = 0u32;
    let mut is_ambiguous = false;
    leaves::walk(types, name, entity.ty, TIGHT, &mut |leaf| {
        let offset = end.next_multiple_of(alignment(types, leaf.ty));
        is_ambiguous |= offset != leaf.offset;
        end = offset + size(types, leaf.ty);
    });
    let widest = alignment(types, entity.ty);
    let padded = end.next_multiple_of(widest);
    let nested = nested_size(types, entity.ty);
    buffers.reserve(entity, name, start, padded)?;
    buffers.align_stride(start.buffer, widest);
    if is_ambiguous || padded != nested {
        let message = format!("compilers disagree about the layout of `{name}`, which nests a struct of mixed widths");
        let readings = format!(
            "here it is flattened, and takes {padded} bytes; glslang aligns and pads each inner struct, and takes {nested}"
        );
        buffers.report(Diagnostic::warning(entity.span, message).with_note(None, readings));
    }

    let mut at = start;
    leaves::walk(types, name, entity.ty, TIGHT, &mut |leaf| {
        let is_first = at.offset == start.offset;
        let (offset, rule) =
            if is_first { (at.offset, first_rule) } else { follow(at, alignment(types, leaf.ty), buffers) };
        buffers.varying(entity, &leaf.name, leaf.ty, Cursor { offset, ..at }, rule);
        at.offset = offset + size(types, leaf.ty);
    });
    buffers.gap(at, start.offset + padded, GapRule::AggregatePadding);
    Ok(start.offset + padded)
}

/// The size by the other reading of the specification, in which every struct is aligned and padded as C's are.
fn nested_size(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => nested_size(types, element) * length,
        Type::Struct(id) => {
            let mut end = 0u32;
            for field in &types[id].fields {
                end = end.next_multiple_of(alignment(types, field.ty)) + nested_size(types, field.ty);
            }
            end.next_multiple_of(alignment(types, ty))
        }
        _ => size(types, ty),
    }
}
