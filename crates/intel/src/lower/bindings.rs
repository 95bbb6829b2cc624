//! Fills the binding table and the table of samplers, as resources are met.
//!
//! An array that is large or has no size is bindless. It takes one entry, for a buffer of its descriptors. So do all the
//! handles of `ARB_bindless_texture` together.

use ir::*;
use machine::lower::memory::{is_unsized, member_count};
use middle::lower::offsets::sum_of_steps;

use super::Context;
use crate::abi::{MAX_SURFACES, Member, Surface, descriptor};
use crate::intrinsic::{Access, Intrinsic, Space};

/// A variable with more members than this is bindless.
const MAX_BOUND_MEMBERS: u32 = 64;

/// The first entry of each variable in each table.
#[derive(Default)]
pub(super) struct Bindings {
    surfaces: SideTable<VarId, Option<u32>>,
    samplers: SideTable<VarId, Option<u32>>,
}

/// The start of a fragment shader's binding table. One without colours still writes to a null target.
pub(super) fn render_targets(shader: &Shader) -> Vec<Surface> {
    let colours = shader.variables.values().filter(|variable| variable.mode == Mode::Out);
    let end = |colour: &Variable| Some(colour.decorations.location? + shader.types.location_count(colour.ty));
    (0..colours.filter_map(end).max().unwrap_or(1)).map(Surface::RenderTarget).collect()
}

impl Context<'_> {
    /// The index of one of the buffers that the driver makes.
    pub(super) fn driver_surface(&mut self, b: &mut Builder, surface: Surface) -> Value {
        let surfaces = &mut self.lowered.interface.surfaces;
        let index = surfaces.iter().position(|&known| known == surface).unwrap_or(surfaces.len());
        if index == surfaces.len() {
            surfaces.push(surface);
        }
        self.check_table(b, index + 1, "buffers and images");
        b.word(index as u32)
    }

    /// The index or the handle of the block or image at `deref`.
    pub(super) fn surface_of(&mut self, b: &mut Builder, deref: Value) -> Value {
        if is_bindless(b.shader, deref) {
            return self.handle(b, deref, descriptor::SURFACE);
        }
        let variable = b.shader.root_variable(deref).expect("a resource");
        let surfaces = &mut self.lowered.interface.surfaces;
        let first = *self.bindings.surfaces[variable].get_or_insert_with(|| {
            let first = surfaces.len() as u32;
            surfaces.extend(members(b.shader, variable).map(Surface::Member));
            first
        });
        self.check_table(b, self.lowered.interface.surfaces.len(), "buffers and images");
        entry(b, first, deref)
    }

    /// The index or the handle of the sampler at `deref`, which may be part of a combined one. `image` is what it samples.
    pub(super) fn sampler_of(&mut self, b: &mut Builder, deref: Value, image: Value) -> Value {
        // A message has one computed operand, which a bindless surface takes.
        if is_bindless(b.shader, deref) || is_bindless(b.shader, image) {
            return self.handle(b, deref, descriptor::SAMPLER);
        }
        let variable = b.shader.root_variable(deref).expect("a resource");
        let samplers = &mut self.lowered.interface.samplers;
        let first = *self.bindings.samplers[variable].get_or_insert_with(|| {
            let first = samplers.len() as u32;
            samplers.extend(members(b.shader, variable));
            first
        });
        self.check_table(b, self.lowered.interface.samplers.len(), "samplers");
        entry(b, first, deref)
    }

    /// The word at an offset in the descriptor of the member or the handle at `deref`.
    fn handle(&mut self, b: &mut Builder, deref: Value, offset: u32) -> Value {
        let (table, index) = match b.shader.root_variable(deref) {
            Some(variable) => (Surface::Descriptors(variable), entry(b, 0, deref)),
            None => (Surface::Handles, b.unpack_64_2x32_split_x(b.function().args(deref)[0])),
        };
        let descriptors = self.driver_surface(b, table);
        let start = expr!(b, (imul index {descriptor::BYTES}));
        let load = Intrinsic::Load(Access { space: Space::Uniform, offset, bytes: 4 });
        let word = self.word(b, load, &[descriptors, start]);
        self.word(b, Intrinsic::Bindless, &[word])
    }

    fn check_table(&mut self, b: &Builder, entries: usize, what: &str) {
        if entries > MAX_SURFACES {
            self.refuse(b, &format!("more than {MAX_SURFACES} {what}"));
        }
    }
}

fn is_bindless(shader: &Shader, deref: Value) -> bool {
    let Some(variable) = shader.root_variable(deref) else { return true };
    let ty = shader.variables[variable].ty;
    is_unsized(&shader.types, ty) || member_count(&shader.types, ty) > MAX_BOUND_MEMBERS
}

fn members(shader: &Shader, variable: VarId) -> impl Iterator<Item = Member> {
    let count = member_count(&shader.types, shader.variables[variable].ty);
    (0..count).map(move |index| Member { variable, index })
}

/// The entry of the member at `deref`, in a variable whose entries begin at `first`.
fn entry(b: &mut Builder, first: u32, deref: Value) -> Value {
    let place = b.shader.place(deref, member_count);
    let constant = b.word(first.saturating_add(place.offset));
    match sum_of_steps(b, &place.steps) {
        Some(computed) => b.iadd(computed, constant),
        None => constant,
    }
}
