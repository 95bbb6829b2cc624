//! Gives a size to every array that still lacks one: that of the stage's primitive, or what its indices need.

use std::mem;

use ir::{Mode, Shader, Type, TypeId, Types};

use super::Merger;
use crate::parse::array_length;
use crate::tree::VarFlags;

impl Merger<'_> {
    pub(super) fn size_variables(&mut self) {
        let Shader { types, info, stage, .. } = &mut *self.shader;
        for variable in self.tree.variables.values_mut().filter(|variable| variable.merged_into.is_none()) {
            let Type::Array { mut element, mut length } = types[variable.ty] else { continue };
            let mut needed = variable.used_length;
            if variable.decorations.per_vertex {
                // What a member of `gl_in` or `gl_out` has been indexed with concerns its inner array.
                if variable.flags.contains(VarFlags::VERTEX_MEMBER) {
                    element = with_length(types, element, mem::take(&mut needed));
                }
                if let Some(count) = array_length(*stage, variable.mode, variable.decorations.per_primitive, info) {
                    if needed > count || (length != 0 && length != count) {
                        let name = &self.names[variable.name];
                        let message = format!("`{name}` does not fit the {count} vertices of this stage's layout");
                        self.report.error(variable.span, message);
                    }
                    length = count;
                }
            }
            variable.ty = types.array(element, length);
            if !variable.flags.contains(VarFlags::RUNTIME_SIZED) {
                variable.ty = with_length(types, variable.ty, needed);
            }
        }
    }

    pub(super) fn size_block_members(&mut self) {
        let types = &mut self.shader.types;
        for variable in self.tree.variables.values().filter(|variable| variable.mode != Mode::Temp) {
            let Type::Struct(block) = types[types.without_arrays(variable.ty)] else { continue };
            let is_storage = matches!(variable.mode, Mode::Ssbo | Mode::ShaderRecord);
            // The last member of a storage block is sized when the shader runs.
            let members = types[block].fields.len();
            let sized_members = if is_storage { members - 1 } else { members };
            for member in 0..sized_members {
                let needed = self.tree.member_lengths.get(&(block, member as u32)).copied().unwrap_or(0);
                let field = &types[block].fields[member];
                let ty = field.ty;
                if is_storage && needed == 0 && matches!(types[ty], Type::Array { length: 0, .. }) {
                    let message = format!("`{}` needs a size, since it is not the last member", field.name);
                    self.report.error(variable.span, message);
                }
                types[block].fields[member].ty = with_length(types, ty, needed);
            }
        }
    }
}

/// Sizes `ty` if it is an array without a size.
fn with_length(types: &mut Types, ty: TypeId, needed: u32) -> TypeId {
    if let Type::Array { element, length: 0 } = types[ty] { types.array(element, needed.max(1)) } else { ty }
}
