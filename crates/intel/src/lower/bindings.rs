//! Fills the binding table and the table of samplers, as resources are met.

use ir::*;
use machine::lower::memory::member_count;
use middle::lower::offsets::sum_of_steps;

use super::Context;
use crate::abi::{MAX_SURFACES, Member, Surface};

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

    /// The index of the block or image at `deref`.
    pub(super) fn surface_of(&mut self, b: &mut Builder, deref: Value) -> Value {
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

    /// The index of the sampler at `deref`, which may be part of a combined one.
    pub(super) fn sampler_of(&mut self, b: &mut Builder, deref: Value) -> Value {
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

    fn check_table(&mut self, b: &Builder, entries: usize, what: &str) {
        if entries > MAX_SURFACES {
            self.refuse(b, &format!("more than {MAX_SURFACES} {what}"));
        }
    }
}

/// One more than a table has room for is enough to tell that they do not fit.
fn members(shader: &Shader, variable: VarId) -> impl Iterator<Item = Member> {
    let count = member_count(&shader.types, shader.variables[variable].ty).min(MAX_SURFACES as u32 + 1);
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
