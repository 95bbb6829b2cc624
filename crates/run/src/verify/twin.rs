//! Gives two programs the same inputs. They are matched by name, and what is left over by location or binding, since a
//! port to another language has other names, and a stripped SPIR-V module has none.

use std::collections::BTreeMap;

use ir::{Builtin, Mode, Shader, Type, Variable};

use crate::job::{BufferData, Job};
use crate::memory::to_dwords;
use crate::resources::{members, uniforms};

/// Where the application puts or finds a variable.
#[derive(PartialEq)]
enum Place {
    Varying { location: u32, component: u32, index: u32, is_patch: bool },
    UniformLocation(u32),
    Binding { set: u32, descriptor: u32 },
    PushConstants,
}

fn place(variable: &Variable) -> Option<(Mode, Place)> {
    let decorations = &variable.decorations;
    let varying = |location| Place::Varying {
        location,
        component: decorations.component.unwrap_or(0),
        index: decorations.index.unwrap_or(0),
        is_patch: decorations.patch,
    };
    let place = match (variable.mode, decorations.builtin, decorations.descriptor) {
        (Mode::Out, Some(Builtin::FragColor | Builtin::FragData), _) => varying(0),
        (Mode::In | Mode::Out, None, _) => varying(decorations.location?),
        (Mode::PushConstant, ..) => Place::PushConstants,
        (_, _, Some(descriptor)) => Place::Binding { set: decorations.set.unwrap_or(0), descriptor },
        (Mode::Uniform, ..) if decorations.explicit_location => Place::UniformLocation(decorations.location?),
        _ => return None,
    };
    Some((variable.mode, place))
}

/// What a job calls a variable.
fn outer_name<'a>(shader: &'a Shader, variable: &'a Variable) -> &'a str {
    shader.types.block(variable.ty).map_or(&variable.name, |block| &block.name)
}

fn has_name(shader: &Shader, mode: Mode, name: &str) -> bool {
    shader.variables.values().any(|variable| variable.mode == mode && outer_name(shader, variable) == name)
}

/// Renames each variable of `new` whose name `old` lacks, after the one that `old` has in its place.
pub fn adopt_names(new: &mut Shader, old: &Shader) {
    for own in old.variables.values().filter(|variable| place(variable).is_some()) {
        let name = outer_name(old, own);
        if has_name(new, own.mode, name) {
            continue;
        }
        let is_counterpart =
            |other: &Variable| place(other) == place(own) && !has_name(old, other.mode, outer_name(new, other));
        let Some((id, other)) = new.variables.iter().find(|(_, other)| is_counterpart(other)) else { continue };
        match new.types[new.types.without_arrays(other.ty)] {
            Type::Struct(block) if new.types[block].is_block => new.types[block].name = name.into(),
            _ => new.variables[id].name = name.into(),
        }
    }
}

/// The job for `new` that has the values of `old_job` wherever both programs have an input. The others are `own`'s.
pub fn twin_job(new: &Shader, mut own: Job, old: &Shader, old_job: &Job) -> Job {
    fn share<T: Clone>(own: &mut BTreeMap<String, T>, shared: &BTreeMap<String, T>) {
        for (name, data) in own {
            if let Some(same) = shared.get(name) {
                data.clone_from(same);
            }
        }
    }
    share(&mut own.inputs, &old_job.inputs);
    share(&mut own.uniforms, &old_job.uniforms);
    share(&mut own.buffers, &old_job.buffers);
    share(&mut own.textures, &old_job.textures);
    share_bytes(new, &mut own, old, old_job);
    own
}

fn blocks_at<'a>(shader: &'a Shader, like: &Variable) -> Vec<&'a Variable> {
    let blocks = shader.variables.values().filter(|variable| shader.types.block(variable.ty).is_some());
    blocks.filter(|block| place(block) == place(like)).collect()
}

/// The names of members do not say what a buffer holds if they are all different, or if several blocks lie over one
/// another in it. Such a buffer gets the bytes that the old program has at its binding.
fn share_bytes(new: &Shader, own: &mut Job, old: &Shader, old_job: &Job) {
    let Ok(old_setup) = old_job.set_up(old) else { return };
    let is_buffer = |variable: &&Variable| matches!(variable.mode, Mode::Ubo | Mode::Ssbo | Mode::PushConstant);
    for block in new.variables.values().filter(is_buffer) {
        let old_blocks = blocks_at(old, block);
        let new_blocks = blocks_at(new, block);
        let Some(old_block) = old_blocks.first() else { continue };
        let leaves = uniforms(new, block);
        let has_aliases = old_blocks.len() > 1 || new_blocks.len() > 1;
        if !has_aliases && leaves.iter().any(|leaf| old_job.uniforms.contains_key(&leaf.name)) {
            continue;
        }

        for leaf in leaves {
            own.uniforms.remove(&leaf.name);
        }
        let is_first_alias = std::ptr::eq(block, new_blocks[0]);
        for ((name, _), (old_name, _)) in members(&new.types, block).into_iter().zip(members(&old.types, old_block)) {
            own.buffers.remove(&name);
            let resources = &old_setup.resources;
            if is_first_alias
                && let Some(buffer) = resources.buffers.get(&old_name)
                && let Ok(bytes) = resources.memory.bytes(buffer.address, buffer.bytes as usize)
            {
                own.buffers.insert(name, BufferData { words: to_dwords(bytes) });
            }
        }
    }
}
