//! The locations of inputs and outputs (GLSL 4.60 sections 4.4.1 and 4.4.2): checks those that the source gives, and
//! chooses the rest.
//!
//! A chosen location is never shared. The limit on varyings counts components, so many small ones can be given
//! locations past the last that a source could name.

use std::ops::Range;

use ir::{Decorations, Mode, Scalar, Shader, Stage, Type, TypeId, Types, VarId};
use source::Diagnostic;

use crate::declarations::{Declaration, Uses, first_of, interface};
use crate::leaves::element_count;
use crate::limits;

/// An output, and an input that reads it.
#[derive(Clone, Copy)]
pub struct Pair {
    pub output: VarId,
    pub input: VarId,
}

/// The components that a variable, or one member of a block, occupies.
pub struct Claim<'a> {
    pub owner: Declaration<'a>,
    pub member: Option<&'a str>,
    pub ty: TypeId,
    pub decorations: &'a Decorations,
    pub locations: Range<u32>,
}

impl Claim<'_> {
    pub fn name(&self) -> String {
        let owner = self.owner.external_name();
        self.member.map_or_else(|| owner.into(), |member| format!("{owner}.{member}"))
    }

    fn element(&self) -> Type {
        self.owner.types()[self.owner.types().without_arrays(self.ty)]
    }

    /// The 32-bit components used at one of the locations, as a mask.
    fn components(&self, location: u32) -> u32 {
        let (Type::Vector(scalar, length) | Type::Matrix { scalar, rows: length, .. }) = self.element() else {
            return 0b1111;
        };
        let words = u32::from(length) * scalar.bytes().div_ceil(4);
        let mask = ((1 << words) - 1) << self.decorations.component.unwrap_or(0).min(3);
        // A vector of three or four doubles runs on into every second location.
        let is_second = words > 4 && (location - self.locations.start) % 2 == 1;
        if is_second { mask >> 4 } else { mask & 0b1111 }
    }

    fn shared_locations(&self, other: &Self) -> Range<u32> {
        self.locations.start.max(other.locations.start)..self.locations.end.min(other.locations.end)
    }

    fn overlap(&self, other: &Self) -> Option<u32> {
        self.shared_locations(other).find(|&location| self.components(location) & other.components(location) != 0)
    }
}

/// What a variable occupies, as far as it has been given locations. Members follow one another unless placed.
pub fn claims(owner: Declaration<'_>) -> Vec<Claim<'_>> {
    let types = owner.types();
    let ty = owner.vertex_type();
    let decorations = &owner.variable().decorations;
    let span = |start: u32, ty| start..start.saturating_add(types.location_count(ty));
    let Some(block) = owner.block() else {
        let Some(start) = decorations.location else { return Vec::new() };
        return vec![Claim { owner, member: None, ty, decorations, locations: span(start, ty) }];
    };
    let mut claims = Vec::new();
    let stride = types.location_count(types.without_arrays(ty));
    // Any more elements than this are past every limit, which the last of these then shows.
    for element in 0..element_count(types, ty).clamp(1, 4 * limits::VARYING_LOCATIONS + 1) {
        let shift = |location: u32| location.saturating_add(stride.saturating_mul(element));
        let mut next = decorations.location.map(shift);
        for field in &block.fields {
            let Some(start) = field.decorations.location.map(shift).or(next) else { continue };
            let locations = span(start, field.ty);
            next = Some(locations.end);
            let member = Some(field.name.as_str());
            let decorations = &field.decorations;
            claims.push(Claim { owner, member, ty: field.ty, decorations, locations });
        }
    }
    claims
}

/// Where an input or output starts.
#[derive(Clone, Copy, PartialEq)]
pub struct Start {
    pub location: u32,
    pub component: u32,
}

/// The start of a variable that the source places, by a qualifier on its first member or on itself.
pub fn explicit_start(variable: Declaration) -> Option<Start> {
    let first_member = variable.block().and_then(|block| block.fields.first());
    let placed = match first_member {
        Some(member) if member.decorations.explicit_location => &member.decorations,
        _ if variable.decorations.explicit_location => &variable.decorations,
        _ => return None,
    };
    Some(Start { location: placed.location?, component: placed.component.unwrap_or(0) })
}

pub fn share_components(a: Declaration, b: Declaration) -> bool {
    let others = claims(b);
    claims(a).iter().any(|claim| others.iter().any(|other| claim.overlap(other).is_some()))
}

/// OpenGL does not validate SPIR-V, and Mesa links a module whose captured output lies over another as long as no stage
/// reads them. Capture does not go by location, so such an output is given one of its own.
pub fn move_captured_aside(last: &mut Shader, diagnostics: &mut Vec<Diagnostic>) {
    if !last.info.spirv || last.info.vulkan {
        return;
    }
    for id in ids(last, Mode::Out) {
        let output = Declaration { shader: last, id };
        let is_captured = claims(output).iter().any(|claim| claim.decorations.xfb_offset.is_some());
        let under = interface(last, Mode::Out).find(|&other| other.id != id && share_components(output, other));
        let Some(under) = under.filter(|_| is_captured) else { continue };
        let message = format!("`{}` overlaps `{}`, and gets another location", output.external_name(), under.name);
        diagnostics.push(Diagnostic::warning(output.span, message));
        let decorations = &mut last.variables[id].decorations;
        decorations.location = None;
        decorations.explicit_location = false;
    }
}

/// Checks that the locations which the source gives are in range, and do not collide.
pub fn check_explicit(shaders: &[Shader], diagnostics: &mut Vec<Diagnostic>) {
    for shader in shaders {
        check_side(shader, Mode::In, diagnostics);
        check_side(shader, Mode::Out, diagnostics);
    }
}

fn check_side(shader: &Shader, mode: Mode, diagnostics: &mut Vec<Diagnostic>) {
    // Desktop OpenGL lets attributes alias, as long as no path through the shader reads two of them.
    let may_alias = (shader.stage, mode) == (Stage::Vertex, Mode::In) && !shader.info.es && !shader.info.vulkan;
    let mut earlier: Vec<Claim> = Vec::new();
    for variable in interface(shader, mode) {
        for claim in claims(variable) {
            let mut error = out_of_range(&claim);
            if error.is_none() && !may_alias {
                error = earlier.iter().find_map(|other| collision(&claim, other));
            }
            // One error is enough for a variable.
            if let Some(error) = error {
                diagnostics.push(error);
                break;
            }
            earlier.push(claim);
        }
    }
}

/// How many locations one side of a stage has. `index` is the one for dual-source blending.
fn available(shader: &Shader, mode: Mode, index: Option<u32>) -> u32 {
    match (shader.stage, mode, index) {
        (Stage::Vertex, Mode::In, _) => limits::VERTEX_ATTRIBUTES,
        (Stage::Fragment, Mode::Out, Some(1)) => limits::DUAL_SOURCE_DRAW_BUFFERS,
        (Stage::Fragment, Mode::Out, _) => limits::DRAW_BUFFERS,
        _ => limits::VARYING_LOCATIONS,
    }
}

fn out_of_range(claim: &Claim) -> Option<Diagnostic> {
    let Claim { owner, locations, .. } = claim;
    let mut end = locations.end;
    if (owner.shader.stage, owner.mode) == (Stage::Vertex, Mode::In) && !owner.shader.info.vulkan {
        end = locations.start.saturating_add(attribute_locations(owner.types(), claim.ty));
    }
    let most = available(owner.shader, owner.mode, claim.decorations.index);
    if end <= most {
        return None;
    }
    let message = format!("`{}` reaches location {}; the last is {}", claim.name(), end - 1, most - 1);
    Some(Diagnostic::error(owner.span, message))
}

/// In OpenGL any vector is one attribute, even four doubles.
fn attribute_locations(types: &Types, ty: TypeId) -> u32 {
    types.count(ty, &|ty| if let Type::Matrix { columns, .. } = ty { columns.into() } else { 1 })
}

fn collision(claim: &Claim, other: &Claim) -> Option<Diagnostic> {
    let a = claim.decorations;
    let b = other.decorations;
    if a.index.unwrap_or(0) != b.index.unwrap_or(0) {
        return None;
    }
    let shared = claim.shared_locations(other).next()?;
    let names = || format!("`{}` and `{}`", other.name(), claim.name());
    if let Some(location) = claim.overlap(other) {
        return Some(claim.owner.conflict(other.owner, format!("{} overlap at location {location}", names())));
    }
    // One draw buffer has one format, so there even the sign matters.
    let is_colour = (claim.owner.shader.stage, claim.owner.mode) == (Stage::Fragment, Mode::Out);
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.bits(), is_colour && scalar.is_signed());
    let qualifiers = |side: &Decorations| (side.interpolation, side.centroid, side.sample, side.patch);
    let what = first_of([
        (claim.element().scalar().map(kind) != other.element().scalar().map(kind), "component type"),
        (qualifiers(a) != qualifiers(b), "interpolation"),
    ])?;
    let message = format!("{} share location {shared}, so they need the same {what}", names());
    Some(claim.owner.conflict(other.owner, message))
}

/// The locations that are taken on one side of a stage, or between two.
#[derive(Default)]
struct Taken(Vec<Range<u32>>);

impl Taken {
    fn reserve_explicit(&mut self, shader: &Shader, mode: Mode) {
        self.0.extend(interface(shader, mode).flat_map(claims).map(|claim| claim.locations));
    }

    fn first_fit(&mut self, count: u32) -> u32 {
        let mut wanted = 0..count;
        while let Some(taken) = self.0.iter().find(|taken| taken.start < wanted.end && wanted.start < taken.end) {
            wanted = taken.end..taken.end.saturating_add(count);
        }
        self.0.push(wanted.clone());
        wanted.start
    }

    /// Gives a variable its location, unless it has one, with room for at least `count`.
    fn place(&mut self, shader: &mut Shader, id: VarId, count: u32) -> u32 {
        let variable = Declaration { shader, id };
        let given = variable.decorations.location.or(explicit_start(variable).map(|start| start.location));
        let location = given.unwrap_or_else(|| self.first_fit(count.max(size(variable))));
        shader.variables[id].decorations.location = Some(location);
        location
    }
}

fn size(variable: Declaration) -> u32 {
    variable.types().location_count(variable.vertex_type())
}

fn ids(shader: &Shader, mode: Mode) -> Vec<VarId> {
    interface(shader, mode).map(|variable| variable.id).collect()
}

/// Places the inputs of the first stage or the outputs of the last, all of which stay.
pub fn assign_open_end(shader: &mut Shader, mode: Mode, uses: &Uses) {
    let mut taken = Taken::default();
    taken.reserve_explicit(shader, mode);
    let mut order = ids(shader, mode);
    // In declaration order, unless unused variables would then push used ones past the limit.
    if interface(shader, mode).map(size).fold(0, u32::saturating_add) > available(shader, mode, None) {
        order.sort_by_key(|&id| !uses.is_used(id));
    }
    for id in order {
        taken.place(shader, id, 0);
    }
}

/// Places the varyings between two stages.
pub fn assign_between(producer: &mut Shader, consumer: &mut Shader, pairs: &[Pair]) {
    let mut taken = Taken::default();
    taken.reserve_explicit(producer, Mode::Out);
    taken.reserve_explicit(consumer, Mode::In);
    for output in ids(producer, Mode::Out) {
        let Some(&Pair { input, .. }) = pairs.iter().find(|pair| pair.output == output) else {
            taken.place(producer, output, 0);
            continue;
        };
        let written = &mut producer.variables[output].decorations;
        let read = &consumer.variables[input].decorations;
        written.location = written.location.or(read.location);
        let location = taken.place(producer, output, size(Declaration { shader: consumer, id: input }));
        let read = &mut consumer.variables[input].decorations;
        if read.location.is_none() {
            read.location = Some(location);
            read.component = producer.variables[output].decorations.component;
        }
    }
    for input in ids(consumer, Mode::In) {
        taken.place(consumer, input, 0);
    }
}
