//! Reads the layout off the linked stages.

use std::slice::Iter;

use ir::{Datum, LayoutRules, Mode, PublicStage, Shader, Type, TypeId, Types};
use source::{Location, SourceMap};

use super::{Block, BlockKind, Layout, Member, Opaque, Port, Slot};
use crate::declarations::{Declaration, interface};
use crate::leaves::{self, element_count};
use crate::locations::claims;
use crate::resources::{DEFAULT_BLOCK_RULES, Resource, descriptor_count, is_in_default_block};

impl Layout {
    pub(crate) fn of(shaders: &[Shader], resources: &[Resource], sources: &SourceMap) -> Self {
        let ports = |mode| shaders.iter().flat_map(|shader| ports(shader, mode, sources)).collect();
        let mut layout = Self { inputs: ports(Mode::In), outputs: ports(Mode::Out), ..Self::default() };
        layout.blocks.extend(default_block(shaders, resources));
        for resource in resources {
            let this = resource.first(shaders);
            let stages = || resource.declarations(shaders).map(|found| found.shader.stage.public()).collect();
            if let Some(rules) = this.types().block_rules(this.ty) {
                layout.blocks.push(block(this, rules, stages(), sources));
            } else if let Some(mut slot) = slot(this) {
                let counter_offset = if is_in_default_block(this) { None } else { this.decorations.offset };
                opaque_members(this.types(), this.name.clone(), this.ty, &mut |name, ty| {
                    layout.opaque.push(Opaque {
                        name,
                        glsl_type: this.types().name(ty),
                        slot,
                        offset: counter_offset,
                        stages: stages(),
                        declaration: Location::of(this.span, sources),
                    });
                    slot.descriptor = slot.descriptor.saturating_add(1);
                });
            }
        }
        layout
    }
}

fn slot(variable: Declaration) -> Option<Slot> {
    let decorations = &variable.decorations;
    Some(Slot { set: decorations.set?, binding: decorations.binding, descriptor: decorations.descriptor? })
}

/// The uniforms outside any block, if there are any that hold numbers.
fn default_block(shaders: &[Shader], resources: &[Resource]) -> Option<Block> {
    let mut members = Vec::new();
    let mut stages = Vec::new();
    let mut size = 0;
    for resource in resources.iter().filter(|resource| is_in_default_block(resource.first(shaders))) {
        let this = resource.first(shaders);
        let offset = this.decorations.offset?;
        let first = members.len();
        list_members(this.types(), &this.name, this.ty, DEFAULT_BLOCK_RULES, offset, &mut members);
        if !this.initializer.is_empty() {
            add_initial_values(this.types(), this.ty, &mut this.initializer.iter(), &mut members[first..]);
        }
        size = offset + this.types().extent(this.ty, DEFAULT_BLOCK_RULES).size;
        stages.extend(resource.declarations(shaders).map(|found| found.shader.stage.public()));
    }
    if members.is_empty() {
        return None;
    }
    stages.sort();
    stages.dedup();
    Some(Block {
        name: String::new(),
        kind: BlockKind::Default,
        packing: DEFAULT_BLOCK_RULES.packing.into(),
        array_size: 1,
        size: size.next_multiple_of(16),
        slot: shaders[0].info.default_block_descriptor.map(|descriptor| Slot { set: 0, binding: None, descriptor }),
        stages,
        members,
        declaration: None,
    })
}

fn block(this: Declaration, rules: LayoutRules, stages: Vec<PublicStage>, sources: &SourceMap) -> Block {
    let types = this.types();
    let ty = this.types().without_arrays(this.ty);
    let mut members = Vec::new();
    list_members(types, "", ty, rules, 0, &mut members);
    Block {
        name: this.external_name().into(),
        kind: match this.mode {
            Mode::Ssbo => BlockKind::Storage,
            Mode::PushConstant => BlockKind::PushConstant,
            Mode::ShaderRecord => BlockKind::ShaderRecord,
            _ => BlockKind::Uniform,
        },
        packing: rules.packing.into(),
        array_size: element_count(types, this.ty),
        size: types.extent(ty, rules).size,
        slot: slot(this),
        stages,
        members,
        declaration: Location::of(this.span, sources),
    }
}

/// Adds the leaves of something that starts at the offset `base`, except the opaque ones.
fn list_members(types: &Types, name: &str, ty: TypeId, rules: LayoutRules, base: u32, members: &mut Vec<Member>) {
    leaves::walk(types, name, ty, rules, &mut |leaf| {
        if types.contains_opaque(leaf.ty) {
            return;
        }
        let matrix_stride = types.matrix_stride(leaf.ty, leaf.rules);
        members.push(Member {
            name: leaf.name.clone(),
            glsl_type: types.name(leaf.ty),
            offset: base + leaf.offset,
            size: types.extent(leaf.ty, leaf.rules).size,
            array_stride: match types[leaf.ty] {
                Type::Array { element, .. } => Some(types.array_stride(element, leaf.rules)),
                _ => None,
            },
            matrix_stride,
            row_major: leaf.rules.row_major && matrix_stride.is_some(),
            repeats: leaf.repeats.clone(),
            initial_value: None,
        });
    });
}

/// Deals an initialiser's scalars out to the leaves of `ty`, which `members` begins with. Gives how many those are.
fn add_initial_values(types: &Types, ty: TypeId, bits: &mut Iter<u64>, members: &mut [Member]) -> usize {
    if leaves::is_leaf(types, ty) {
        let Some(scalar) = types[types.without_arrays(ty)].scalar() else { return 0 };
        let scalars = bits.take(types.scalar_count(ty) as usize).map(|&bits| Datum::new(bits, scalar));
        members[0].initial_value.get_or_insert_default().extend(scalars);
        return 1;
    }
    let mut listed = 0;
    if let Type::Array { element, length } = types[ty] {
        let lists_elements = leaves::lists_elements(types, ty);
        for _ in 0..length {
            // Elements that are not listed all add to the leaves of the first.
            let start = if lists_elements { listed } else { 0 };
            listed = start + add_initial_values(types, element, bits, &mut members[start..]);
        }
    }
    for field in types.fields(ty) {
        listed += add_initial_values(types, field.ty, bits, &mut members[listed..]);
    }
    listed
}

/// Visits what takes a descriptor binding, in the order that they are numbered.
fn opaque_members(types: &Types, name: String, ty: TypeId, visit: &mut dyn FnMut(String, TypeId)) {
    let element = types.without_arrays(ty);
    if types[element].is_opaque() {
        return visit(name, ty);
    }
    let brackets = if element == ty { "" } else { "[]" };
    for field in types.fields(element).iter().filter(|field| descriptor_count(types, field.ty) > 0) {
        opaque_members(types, format!("{name}{brackets}.{}", field.name), field.ty, visit);
    }
}

fn ports(shader: &Shader, mode: Mode, sources: &SourceMap) -> Vec<Port> {
    let ports = interface(shader, mode).flat_map(claims).map(|claim| Port {
        stage: shader.stage.public(),
        name: claim.name(),
        glsl_type: shader.types.name(claim.ty),
        location: claim.locations.start,
        locations: claim.locations.end - claim.locations.start,
        component: claim.decorations.component,
        index: claim.decorations.index,
        declaration: Location::of(claim.owner.span, sources),
    });
    let mut ports: Vec<_> = ports.collect();
    ports.sort_by_key(|port| (port.location, port.component));
    ports
}
