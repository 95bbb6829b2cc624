//! Uniforms and blocks, which all stages of a program share: checks that their declarations agree (GLSL 4.60 sections
//! 4.3.5 and 4.3.9), and gives each its descriptor and its place in the default block.

use ir::{Decorations, LayoutRules, Mode, Packing, Shader, Stage, Type, TypeId, Types, VarId};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Diagnostic;

use super::declarations::{Declaration, Matched, Uses, first_of, type_difference};
use super::leaves::element_count;
use super::limits;

pub const DEFAULT_BLOCK_RULES: LayoutRules = LayoutRules::new(Packing::Std140);

/// One uniform or block of the program: its declaration in each stage that has it, by the stage's position.
pub struct Resource(Vec<(usize, VarId)>);

impl Resource {
    pub fn declarations<'a>(&self, shaders: &'a [Shader]) -> impl Iterator<Item = Declaration<'a>> {
        self.0.iter().map(|&(stage, id)| Declaration { shader: &shaders[stage], id })
    }

    pub fn first<'a>(&self, shaders: &'a [Shader]) -> Declaration<'a> {
        Declaration { shader: &shaders[self.0[0].0], id: self.0[0].1 }
    }

    /// A qualifier that one stage may give for all.
    fn given(&self, shaders: &[Shader], qualifier: fn(&Decorations) -> Option<u32>) -> Option<u32> {
        self.declarations(shaders).find_map(|declaration| qualifier(&declaration.decorations))
    }

    fn decorate(&self, shaders: &mut [Shader], change: impl Fn(&mut Decorations)) {
        self.0.iter().for_each(|&(stage, id)| change(&mut shaders[stage].variables[id].decorations));
    }
}

/// How resources get their descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// Each keeps its binding, as in Vulkan.
    AsDeclared,
    /// Afresh, since OpenGL's bindings are separate for each kind of resource.
    InOrder,
}

pub fn link(
    shaders: &mut [Shader],
    uses: &[Uses],
    numbering: Numbering,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Resource> {
    let resources = gather(shaders, uses, diagnostics);
    for resource in &resources {
        let binding = resource.given(shaders, |decorations| decorations.binding);
        let location = resource.given(shaders, |decorations| decorations.location);
        resource.decorate(shaders, |decorations| (decorations.binding, decorations.location) = (binding, location));
    }
    if shaders.len() > 1 && !shaders[0].info.vulkan {
        check_global_names(shaders, &resources, diagnostics);
    }
    check_overlaps(shaders, &resources, diagnostics);
    assign_descriptors(shaders, &resources, numbering);
    assign_offsets(shaders, &resources, diagnostics);
    resources
}

fn is_of(variable: Declaration, wanted: fn(Type) -> bool) -> bool {
    wanted(variable.types()[variable.types().without_arrays(variable.ty)])
}

fn is_counter(variable: Declaration) -> bool {
    is_of(variable, |ty| ty == Type::AtomicCounter)
}

/// The stage that has a uniform to itself: each has its own subroutine uniforms, and its own locations for them.
fn private_to(variable: Declaration) -> Option<Stage> {
    is_of(variable, |ty| matches!(ty, Type::Subroutine(_))).then_some(variable.shader.stage)
}

fn gather(shaders: &[Shader], uses: &[Uses], diagnostics: &mut Vec<Diagnostic>) -> Vec<Resource> {
    let mut resources: Vec<Resource> = Vec::new();
    let mut by_name = FxHashMap::<_, usize>::default();
    for (stage, shader) in shaders.iter().enumerate() {
        for this in shader.variables.handles().map(|id| Declaration { shader, id }) {
            if !matches!(this.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant) {
                continue;
            }
            let known = *by_name.entry((this.mode, this.external_name(), private_to(this))).or_insert(resources.len());
            let conflict = resources.get(known).map(|resource| {
                resource.0.iter().find_map(|&(earlier, id)| {
                    let other = Declaration { shader: &shaders[earlier], id };
                    let both_used = uses[earlier].is_used(id) && uses[stage].is_used(this.id);
                    Some(this.mismatch(other, &difference(other, this, both_used)?))
                })
            });
            match conflict {
                Some(None) => resources[known].0.push((stage, this.id)),
                // Vulkan goes by binding, so there one name may stand for two things.
                Some(Some(error)) if !shader.info.vulkan => diagnostics.push(error),
                _ => resources.push(Resource(vec![(stage, this.id)])),
            }
        }
    }
    resources
}

fn difference(a: Declaration, b: Declaration, both_used: bool) -> Option<String> {
    let info = &b.shader.info;
    // Many ES 1.00 programs disagree about a uniform that only one stage uses, and drivers let that pass.
    let precision_counts = info.es && a.block().is_none() && (both_used || info.version != Some(100));
    let qualifiers = |a: &Decorations, b: &Decorations| {
        let clash = |a: Option<u32>, b: Option<u32>| a.zip(b).is_some_and(|(a, b)| a != b);
        first_of([
            (clash(a.binding, b.binding), "the binding"),
            (a.set.unwrap_or(0) != b.set.unwrap_or(0), "the set"),
            (clash(a.location, b.location), "the location"),
            (a.offset != b.offset || a.align != b.align, "the offset"),
            (a.format != b.format, "the image format"),
            (precision_counts && a.precision != b.precision, "the precision"),
        ])
    };
    let left = (a.types(), a.ty);
    let right = (b.types(), b.ty);
    type_difference(left, right, Matched::ByName, &qualifiers).or_else(|| {
        let initialisers = [&a.initializer, &b.initializer];
        let what = qualifiers(&a.decorations, &b.decorations).or(first_of([
            (initialisers.iter().all(|bits| !bits.is_empty()) && a.initializer != b.initializer, "the initialiser"),
            (!row_major_members(a).eq(row_major_members(b)), "the layout of a matrix"),
        ]))?;
        Some(format!("{what} differs"))
    })
}

/// `row_major` counts only on a member that holds a matrix.
fn row_major_members(block: Declaration<'_>) -> impl Iterator<Item = bool> {
    let holds_matrix = move |ty| block.types().contains(ty, |ty| matches!(ty, Type::Matrix { .. }));
    let fields = block.block().into_iter().flat_map(|block| &block.fields);
    fields.map(move |field| field.decorations.row_major && holds_matrix(field.ty))
}

/// The members of a block without an instance name are global names, as loose uniforms are.
fn check_global_names(shaders: &[Shader], resources: &[Resource], diagnostics: &mut Vec<Diagnostic>) {
    let mut owners = FxHashMap::default();
    for this in resources.iter().map(|resource| resource.first(shaders)).filter(|&this| private_to(this).is_none()) {
        let members = this.block().filter(|_| this.name.is_empty()).into_iter().flat_map(|block| &block.fields);
        let own = this.block().is_none().then_some(&this.variable().name);
        for name in members.map(|field| &field.name).chain(own) {
            if let Some(other) = owners.insert((this.mode == Mode::Ssbo, name), this) {
                diagnostics.push(this.conflict(other, format!("`{name}` is not in the same block in every stage")));
            }
        }
    }
}

/// No two uniforms may share a location, nor two atomic counters a word of their buffer.
fn check_overlaps(shaders: &[Shader], resources: &[Resource], diagnostics: &mut Vec<Diagnostic>) {
    let mut earlier: Vec<(_, std::ops::Range<u32>, Declaration)> = Vec::new();
    for this in resources.iter().map(|resource| resource.first(shaders)) {
        let Decorations { binding, offset, location, .. } = this.decorations;
        let (space, start, size, what) = if is_counter(this) {
            ((binding, None), offset, element_count(this.types(), this.ty).saturating_mul(4), "offset")
        } else {
            ((None, private_to(this)), location, this.types().count(this.ty, &|_| 1), "location")
        };
        let Some(start) = start else { continue };
        let range = start..start.saturating_add(size);
        let overlapped =
            earlier.iter().find(|(at, taken, _)| *at == space && taken.start < range.end && start < taken.end);
        if let Some((_, taken, other)) = overlapped {
            let message = format!("`{}` and `{}` overlap at {what} {}", other.name, this.name, start.max(taken.start));
            diagnostics.push(this.conflict(*other, message));
        }
        earlier.push((space, range, this));
    }
}

/// An array takes one descriptor binding, and a struct one for each opaque member.
pub fn descriptor_count(types: &Types, ty: TypeId) -> u32 {
    let ty = types.without_arrays(ty);
    let members = types.fields(ty).iter().map(|field| descriptor_count(types, field.ty));
    members.fold(u32::from(types[ty].is_opaque()), u32::saturating_add)
}

fn assign_descriptors(shaders: &mut [Shader], resources: &[Resource], numbering: Numbering) {
    let declared = |this: Declaration| this.decorations.binding.filter(|_| numbering == Numbering::AsDeclared);
    let set_of = |this: Declaration| this.decorations.set.unwrap_or(0);
    let firsts = resources.iter().map(|resource| resource.first(shaders));
    let taken: FxHashSet<_> = firsts.filter_map(|this| Some((set_of(this), declared(this)?))).collect();
    let mut next = FxHashMap::<u32, u32>::default();
    let mut counter_buffers = FxHashMap::default();
    for resource in resources {
        let this = resource.first(shaders);
        let count = match this.mode {
            Mode::Ubo | Mode::Ssbo => 1,
            _ => descriptor_count(this.types(), this.ty),
        };
        if count == 0 {
            continue;
        }
        let set = set_of(this);
        let mut choose = || {
            let next = next.entry(set).or_default();
            while (*next..*next + count).any(|binding| taken.contains(&(set, binding))) {
                *next += 1;
            }
            *next += count;
            *next - count
        };
        let descriptor = match declared(this) {
            Some(binding) => binding,
            None if is_counter(this) => *counter_buffers.entry(this.decorations.binding).or_insert_with(choose),
            None => choose(),
        };
        resource
            .decorate(shaders, |decorations| (decorations.set, decorations.descriptor) = (Some(set), Some(descriptor)));
    }
    if resources.iter().any(|resource| is_in_default_block(resource.first(shaders))) {
        let free = (next.get(&0).copied().unwrap_or(0)..).find(|&binding| !taken.contains(&(0, binding)));
        shaders.iter_mut().for_each(|shader| shader.info.default_block_descriptor = free);
    }
}

pub fn is_in_default_block(variable: Declaration) -> bool {
    variable.mode == Mode::Uniform && variable.types().contains(variable.ty, |ty| !ty.is_opaque())
}

/// Unused uniforms keep their place, so that editing the code of a shader moves nothing.
fn assign_offsets(shaders: &mut [Shader], resources: &[Resource], diagnostics: &mut Vec<Diagnostic>) {
    let mut end = 0u32;
    for resource in resources {
        let this = resource.first(shaders);
        if !is_in_default_block(this) {
            continue;
        }
        let extent = this.types().extent(this.ty, DEFAULT_BLOCK_RULES);
        let offset = end.next_multiple_of(extent.align);
        end = offset.saturating_add(extent.size);
        if end > limits::ADDRESSABLE_SIZE {
            return diagnostics.push(Diagnostic::error(this.span, format!("the uniform `{}` is too large", this.name)));
        }
        let initializer =
            resource.declarations(shaders).map(|found| &found.variable().initializer).find(|bits| !bits.is_empty());
        let initializer = initializer.cloned().unwrap_or_default();
        for &(stage, id) in &resource.0 {
            let variable = &mut shaders[stage].variables[id];
            variable.decorations.offset = Some(offset);
            variable.initializer.clone_from(&initializer);
        }
    }
}
