//! What SPIR-V can declare and GLSL cannot.

use ir::{LayoutRules, Shader, Stage, Type, TypeId, Types};
use source::Diagnostic;

pub fn adapt(shader: &mut Shader, warnings: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    let info = &mut shader.info;
    let describes_tessellator =
        info.input_primitive.is_some() || info.spacing.is_some() || info.winding.is_some() || info.point_mode;
    if shader.stage == Stage::TessControl && describes_tessellator {
        let message = "in GLSL only the evaluation shader describes the tessellator: compile the two stages together";
        warnings.push(Diagnostic::warning(None, message));
        info.input_primitive = None;
        info.spacing = None;
        info.winding = None;
        info.point_mode = false;
    }

    for block in shader.types.structs.handles() {
        let ty = shader.types.intern(Type::Struct(block));
        if let Some(rules) = shader.types.block_rules(ty)
            && let Some(member) = misplaced_member(&shader.types, ty, rules)
        {
            let block = &shader.types[block].name;
            return Err(Diagnostic::error(None, format!("GLSL has no way to give `{member}` its offset in `{block}`")));
        }
    }
    Ok(())
}

/// Only the members of a block can have offsets, which must be aligned and must rise.
fn misplaced_member(types: &Types, ty: TypeId, rules: LayoutRules) -> Option<&str> {
    let definition = types.as_struct(types.without_arrays(ty))?;
    let mut end = 0;
    for (field, (offset, extent)) in definition.fields.iter().zip(types.place_fields(types.without_arrays(ty), rules)) {
        let can_be_placed = definition.is_block && offset >= end && offset.is_multiple_of(extent.align);
        if field.decorations.offset.is_some() && !can_be_placed {
            return Some(&field.name);
        }
        if let Some(inner) = misplaced_member(types, field.ty, rules.enter(field)) {
            return Some(inner);
        }
        end = offset.saturating_add(extent.size);
    }
    None
}
