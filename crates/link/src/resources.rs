//! Uniforms and blocks, which all stages of a program share: checks that their declarations agree (GLSL 4.60 sections
//! 4.3.5 and 4.3.9), and gives each its descriptor and its place in the default block.

use std::ops::Range;

use ir::{Decorations, LayoutRules, Mode, Packing, Shader, Stage, Type, TypeId, Types, VarId, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Diagnostic;

use crate::declarations::{Declaration, Matched, Uses, first_of, type_difference};
use crate::leaves::element_count;
use crate::limits;

pub const DEFAULT_BLOCK_RULES: LayoutRules = LayoutRules::new(Packing::Std140);

/// One uniform or block of the program: its variable in each stage that has it.
pub struct Resource(Vec<StageVariable>);

#[derive(Clone, Copy)]
struct StageVariable {
    /// The position of the stage in the program.
    stage: usize,
    id: VarId,
}

impl StageVariable {
    fn declaration(self, shaders: &[Shader]) -> Declaration<'_> {
        Declaration { shader: &shaders[self.stage], id: self.id }
    }
}

impl Resource {
    pub fn declarations<'a>(&self, shaders: &'a [Shader]) -> impl Iterator<Item = Declaration<'a>> {
        self.0.iter().map(|variable| variable.declaration(shaders))
    }

    pub fn first<'a>(&self, shaders: &'a [Shader]) -> Declaration<'a> {
        self.0[0].declaration(shaders)
    }

    /// A qualifier that one stage may give for all.
    fn given(&self, shaders: &[Shader], qualifier: fn(&Decorations) -> Option<u32>) -> Option<u32> {
        self.declarations(shaders).find_map(|declaration| qualifier(&declaration.decorations))
    }

    /// Makes one change to the variable of every stage.
    fn update(&self, shaders: &mut [Shader], change: impl Fn(&mut Variable)) {
        for variable in &self.0 {
            change(&mut shaders[variable.stage].variables[variable.id]);
        }
    }

    /// The error if a later stage's variable does not agree with these.
    fn mismatch(&self, later: StageVariable, shaders: &[Shader], uses: &[Uses]) -> Option<Diagnostic> {
        let is_used = |variable: StageVariable| uses[variable.stage].is_used(variable.id);
        let this = later.declaration(shaders);
        self.0.iter().find_map(|&earlier| {
            let other = earlier.declaration(shaders);
            let difference = difference(other, this, is_used(earlier) && is_used(later))?;
            Some(this.mismatch(other, &difference))
        })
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
        resource.update(shaders, |variable| {
            variable.decorations.binding = binding;
            variable.decorations.location = location;
        });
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

/// Groups the stages' uniforms and blocks by name.
fn gather(shaders: &[Shader], uses: &[Uses], diagnostics: &mut Vec<Diagnostic>) -> Vec<Resource> {
    let mut resources: Vec<Resource> = Vec::new();
    let mut by_name = FxHashMap::<_, usize>::default();
    for (stage, shader) in shaders.iter().enumerate() {
        for this in shader.variables.handles().map(|id| Declaration { shader, id }) {
            if !matches!(this.mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::ShaderRecord) {
                continue;
            }
            let variable = StageVariable { stage, id: this.id };
            let key = (this.mode, this.external_name(), private_to(this));
            let Some(&known) = by_name.get(&key) else {
                by_name.insert(key, resources.len());
                resources.push(Resource(vec![variable]));
                continue;
            };
            match resources[known].mismatch(variable, shaders, uses) {
                None => resources[known].0.push(variable),
                // Vulkan goes by binding, so there one name may stand for two things.
                Some(_) if shader.info.vulkan => resources.push(Resource(vec![variable])),
                Some(error) => diagnostics.push(error),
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
    if let Some(difference) = type_difference(a.stage_type(a.ty), b.stage_type(b.ty), Matched::ByName, &qualifiers) {
        return Some(difference);
    }
    let are_both_initialized = !a.initializer.is_empty() && !b.initializer.is_empty();
    let what = qualifiers(&a.decorations, &b.decorations).or(first_of([
        (are_both_initialized && a.initializer != b.initializer, "the initialiser"),
        (!row_major_members(a).eq(row_major_members(b)), "the layout of a matrix"),
    ]))?;
    Some(format!("{what} differs"))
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
        let global_names = match this.block() {
            None => vec![&this.variable().name],
            Some(block) if this.name.is_empty() => block.fields.iter().map(|field| &field.name).collect(),
            Some(_) => continue,
        };
        for name in global_names {
            if let Some(other) = owners.insert((this.mode == Mode::Ssbo, name), this) {
                diagnostics.push(this.conflict(other, format!("`{name}` is not in the same block in every stage")));
            }
        }
    }
}

/// What a uniform takes a range of.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    /// The bytes of one buffer of atomic counters.
    Counters {
        binding: Option<u32>,
    },
    Locations {
        private_to: Option<Stage>,
    },
}

struct Occupied<'a> {
    owner: Declaration<'a>,
    space: Space,
    range: Range<u32>,
}

impl<'a> Occupied<'a> {
    /// `None` for a uniform that the source does not place.
    fn by(owner: Declaration<'a>) -> Option<Self> {
        let Decorations { binding, offset, location, .. } = owner.decorations;
        let occupied = |space, start: u32, size| Self { owner, space, range: start..start.saturating_add(size) };
        Some(if is_counter(owner) {
            occupied(Space::Counters { binding }, offset?, element_count(owner.types(), owner.ty).saturating_mul(4))
        } else {
            occupied(
                Space::Locations { private_to: private_to(owner) },
                location?,
                owner.types().count(owner.ty, &|_| 1),
            )
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.space == other.space && self.range.start < other.range.end && other.range.start < self.range.end
    }
}

/// No two uniforms may share a location, nor two atomic counters a word of their buffer.
fn check_overlaps(shaders: &[Shader], resources: &[Resource], diagnostics: &mut Vec<Diagnostic>) {
    let mut earlier: Vec<Occupied> = Vec::new();
    for this in resources.iter().filter_map(|resource| Occupied::by(resource.first(shaders))) {
        if let Some(other) = earlier.iter().find(|other| other.overlaps(&this)) {
            let what = if matches!(this.space, Space::Counters { .. }) { "offset" } else { "location" };
            let first = this.range.start.max(other.range.start);
            let message = format!("`{}` and `{}` overlap at {what} {first}", other.owner.name, this.owner.name);
            diagnostics.push(this.owner.conflict(other.owner, message));
        }
        earlier.push(this);
    }
}

/// An array takes one descriptor binding, and a struct one for each opaque member.
pub fn descriptor_count(types: &Types, ty: TypeId) -> u32 {
    let ty = types.without_arrays(ty);
    if types[ty].is_opaque() {
        return 1;
    }
    types.fields(ty).iter().map(|field| descriptor_count(types, field.ty)).fold(0, u32::saturating_add)
}

/// Hands out the descriptors of each set in rising order, around those that are declared.
#[derive(Default)]
struct Descriptors {
    declared: FxHashSet<Descriptor>,
    /// By set.
    next: FxHashMap<u32, u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Descriptor {
    set: u32,
    binding: u32,
}

impl Descriptors {
    /// The first of `count` in a row.
    fn allocate(&mut self, set: u32, count: u32) -> u32 {
        let mut first = self.next.get(&set).copied().unwrap_or(0);
        while (first..first + count).any(|binding| self.declared.contains(&Descriptor { set, binding })) {
            first += 1;
        }
        self.next.insert(set, first + count);
        first
    }
}

fn assign_descriptors(shaders: &mut [Shader], resources: &[Resource], numbering: Numbering) {
    let kept_binding = |this: Declaration| match numbering {
        Numbering::AsDeclared => this.decorations.binding,
        Numbering::InOrder => None,
    };
    let mut descriptors = Descriptors::default();
    for resource in resources {
        let this = resource.first(shaders);
        if let Some(binding) = kept_binding(this) {
            descriptors.declared.insert(Descriptor { set: this.decorations.set.unwrap_or(0), binding });
        }
    }

    // The atomic counters of one binding share a buffer, and so a descriptor.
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
        let set = this.decorations.set.unwrap_or(0);
        let descriptor = match kept_binding(this) {
            Some(binding) => binding,
            None if is_counter(this) => {
                *counter_buffers.entry(this.decorations.binding).or_insert_with(|| descriptors.allocate(set, count))
            }
            None => descriptors.allocate(set, count),
        };
        resource.update(shaders, |variable| {
            variable.decorations.set = Some(set);
            variable.decorations.descriptor = Some(descriptor);
        });
    }

    if resources.iter().any(|resource| is_in_default_block(resource.first(shaders))) {
        let descriptor = descriptors.allocate(0, 1);
        for shader in shaders {
            shader.info.default_block_descriptor = Some(descriptor);
        }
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
            diagnostics.push(Diagnostic::error(this.span, format!("the uniform `{}` is too large", this.name)));
            return;
        }
        let initializer =
            resource.declarations(shaders).map(|found| &found.variable().initializer).find(|bits| !bits.is_empty());
        let initializer = initializer.cloned().unwrap_or_default();
        resource.update(shaders, |variable| {
            variable.decorations.offset = Some(offset);
            variable.initializer.clone_from(&initializer);
        });
    }
}
