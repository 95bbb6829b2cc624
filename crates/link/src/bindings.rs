//! The binding of every resource of a program.
//!
//! A resource keeps the descriptor that the linker gave it. WGSL, MSL and HLSL need more bindings than that: for the
//! sampler of a combined sampler, for each element of an array after the first, and for push constants. Those follow
//! the last descriptor of their set, in the order of the descriptors. The block that translating conventions adds
//! comes last in set 0.

use std::collections::BTreeMap;

use ir::{ImageKind, Mode, Shader, Type, TypeId, Types, Value, Variable};
use serde::{Deserialize, Serialize};

use crate::resources::descriptor_count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ResourceBinding {
    pub group: u32,
    pub binding: u32,
}

/// The bindings of one program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bindings {
    descriptors: BTreeMap<ResourceBinding, Descriptor>,
    push_constants: u32,
    conventions: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Descriptor {
    /// Over all the dimensions of an array.
    elements: u32,
    /// It is a texture and a sampler in one.
    is_combined: bool,
    /// The first of its further bindings.
    spare: u32,
}

impl Descriptor {
    fn bindings_per_element(self) -> u32 {
        if self.is_combined { 2 } else { 1 }
    }
}

impl Bindings {
    /// `shaders` are the stages as the linker left them.
    pub fn assign<'a>(shaders: impl IntoIterator<Item = &'a Shader>) -> Self {
        let mut descriptors = BTreeMap::<ResourceBinding, Descriptor>::new();
        let mut has_push_constants = false;
        for shader in shaders {
            has_push_constants |= shader.variables.values().any(|variable| variable.mode == Mode::PushConstant);
            add_descriptors(shader, &mut descriptors);
        }

        // The first free binding of each set. The descriptors are in order, so the last of a set decides.
        let mut free = BTreeMap::new();
        for place in descriptors.keys() {
            free.insert(place.group, place.binding.saturating_add(1));
        }
        for (place, descriptor) in &mut descriptors {
            let free = free.entry(place.group).or_default();
            let needed = descriptor.elements.saturating_mul(descriptor.bindings_per_element());
            descriptor.spare = *free;
            *free = free.saturating_add(needed.saturating_sub(1));
        }

        let push_constants = free.get(&0).copied().unwrap_or(0);
        let conventions = if has_push_constants { push_constants.saturating_add(1) } else { push_constants };
        descriptors.entry(ResourceBinding { group: 0, binding: conventions }).or_default();
        Self { descriptors, push_constants, conventions }
    }

    /// A buffer, texture, image or separate sampler, by its position in the array at a descriptor.
    pub fn element(&self, descriptor: ResourceBinding, element: u32) -> ResourceBinding {
        if element == 0 {
            return descriptor;
        }
        let known = self.descriptors[&descriptor];
        let further = element.saturating_mul(known.bindings_per_element()) - 1;
        ResourceBinding { binding: known.spare.saturating_add(further), ..descriptor }
    }

    /// The sampler of a combined sampler.
    pub fn sampler(&self, descriptor: ResourceBinding, element: u32) -> ResourceBinding {
        let binding = self.descriptors[&descriptor].spare.saturating_add(element.saturating_mul(2));
        ResourceBinding { binding, ..descriptor }
    }

    pub fn push_constants(&self) -> ResourceBinding {
        ResourceBinding { group: 0, binding: self.push_constants }
    }

    /// In set 0.
    pub fn conventions(&self) -> u32 {
        self.conventions
    }
}

fn add_descriptors(shader: &Shader, descriptors: &mut BTreeMap<ResourceBinding, Descriptor>) {
    if let Some(binding) = shader.info.default_block_descriptor {
        descriptors.entry(ResourceBinding { group: 0, binding }).or_default();
    }
    for Variable { ty, decorations, .. } in shader.variables.values() {
        let Some(first) = decorations.descriptor else { continue };
        let group = decorations.set.unwrap_or(0);
        let mut parts = Vec::new();
        gather(&shader.types, *ty, 1, &mut parts);
        for (binding, part) in (first..=u32::MAX).zip(parts) {
            let known = descriptors.entry(ResourceBinding { group, binding }).or_default();
            known.elements = known.elements.max(part.elements);
            known.is_combined |= part.is_combined;
        }
    }
}

/// The descriptors of a variable, in the linker's order.
fn gather(types: &Types, ty: TypeId, elements: u32, parts: &mut Vec<Descriptor>) {
    let part = |elements, is_combined| Descriptor { elements, is_combined, spare: 0 };
    match types[ty] {
        Type::Array { element, length } => gather(types, element, elements.saturating_mul(length.max(1)), parts),
        Type::Struct(id) if types[id].is_block => parts.push(part(elements, false)),
        Type::Struct(id) => {
            for field in &types[id].fields {
                gather(types, field.ty, elements, parts);
            }
        }
        Type::Image(image) => parts.push(part(elements, image.kind == ImageKind::Sampler)),
        Type::Sampler { .. } | Type::AccelerationStructure => parts.push(part(elements, false)),
        Type::AtomicCounter => parts.push(part(1, false)),
        _ => {}
    }
}

/// The descriptor that a deref chain leads to, and the element there. `None` if that is not constant.
pub fn locate(shader: &Shader, path: &[Value]) -> Option<(ResourceBinding, u32)> {
    let types = &shader.types;
    let decorations = &shader.variables[shader.root_variable(path[0])?].decorations;
    let mut binding = decorations.descriptor?;
    let mut element = 0u32;
    for &[parent, link] in path.array_windows() {
        match types[shader.pointee(parent).ty] {
            Type::Array { length: length @ 1.., .. } => {
                let index = shader.function.scalar_constant(shader.function.args(link)[1])? as u32;
                element = element.saturating_mul(length).saturating_add(index.min(length - 1));
            }
            Type::Struct(id) if !types[id].is_block => {
                let before = &types[id].fields[..shader.pointee(link).index as usize];
                binding += before.iter().map(|field| descriptor_count(types, field.ty)).sum::<u32>();
            }
            Type::Array { .. } => return None,
            _ => break,
        }
    }
    Some((ResourceBinding { group: decorations.set.unwrap_or(0), binding }, element))
}
