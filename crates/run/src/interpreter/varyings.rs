//! Inputs and outputs: system values, interpolation, and arrays over vertices.

use ir::{
    Builtin, Channel, Decorations, Imm, Interpolation, Io, Mode, Op, Scalar, Stage, Types, Value, VarId, Varying,
    VaryingScalar, Varyings, float_value,
};

use super::{Cell, Group, Interpreter};
use crate::engine::Pixel;
use crate::multisample::Point;
use crate::resources::{Resources, attachment};
use crate::texture::{TexelCoord, Texture};

/// An interpolator may hold an offset within a pixel with only so many bits after the point.
const OFFSET_FRACTION_BITS: u32 = 12;

/// Where one component of an access leads.
struct Located {
    id: VarId,
    /// If the variable is an array over vertices.
    vertex: Option<usize>,
    scalar: VaryingScalar,
    /// The scalar's number among those of one vertex.
    index: usize,
}

impl Interpreter<'_> {
    /// What the framebuffer holds at a pixel, for the outputs that can read it.
    pub(super) fn framebuffer(&self, resources: &Resources, pixel: Pixel) -> Varyings {
        let mut held = Varyings::default();
        for (id, _) in self.shader.variables.iter().filter(|(_, variable)| variable.decorations.framebuffer_fetch) {
            for &VaryingScalar { first: channel, .. } in &self.scalars[id] {
                held.set(channel, fetch(resources, pixel, channel));
            }
        }
        held
    }
}

/// Outside the attachment that the job gives, the framebuffer is zero.
fn fetch(resources: &Resources, pixel: Pixel, Channel(varying, channel): Channel) -> Option<u32> {
    let Varying::Location(location) = varying else { return None };
    let image = resources.images.get(&attachment(location))?;
    let bytes = resources.memory.bytes(image.address, image.layout.bytes() as usize).ok()?;
    let at = TexelCoord { position: [pixel.position[0] as u32, pixel.position[1] as u32, 0], ..TexelCoord::default() };
    Some(Texture { layout: image.layout, bytes }.load(at).unwrap_or_default()[usize::from(channel)])
}

impl Group<'_> {
    /// `data` is the value that is loaded or stored.
    fn locate(&self, access: Value, data: Value, lane: usize, component: usize) -> Option<Located> {
        let shader = self.shader;
        let args = shader.function.args(access);
        if let Imm::Io(Io { var: id, component: first, .. }) = shader.function[access].imm {
            let word = self.words(args[args.len() - 1], lane, data, component)? + u64::from(first);
            let index = self.scalar_at(id, word)?;
            let scalar = self.interpreter.scalars[id][index];
            let mut vertex = None;
            if shader.variables[id].decorations.per_vertex {
                vertex = Some(self.get(args[args.len() - 2], lane, 0).map_or(usize::MAX, |vertex| vertex as usize));
            }
            return Some(Located { id, vertex, scalar, index });
        }
        let id = shader.root_variable(args[0])?;
        let index = self.index(&shader.place(args[0], Types::scalar_count), lane)? + component;
        let scalars = &self.interpreter.scalars[id];
        let scalar = scalars[index.checked_rem(scalars.len())?];
        let vertex = shader.variables[id].decorations.per_vertex.then_some(index / scalars.len());
        Some(Located { id, vertex, scalar, index: index % scalars.len() })
    }

    /// Where the qualifiers of an input, or of the member that has this scalar, say that it is interpolated.
    fn declared_point(&self, id: VarId, scalar: usize) -> Point {
        let types = &self.shader.types;
        let variable = &self.shader.variables[id];
        let block = types.without_arrays(variable.ty);
        let in_block = scalar as u32 % types.scalar_count(block).max(1);
        let mut end = 0;
        let member = types.fields(block).iter().find(|member| {
            end += types.scalar_count(member.ty);
            in_block < end
        });
        let has = |qualifier: fn(&Decorations) -> bool| {
            qualifier(&variable.decorations) || member.is_some_and(|member| qualifier(&member.decorations))
        };
        if has(|decorations| decorations.sample) {
            Point::Sample
        } else if has(|decorations| decorations.centroid) {
            Point::Centroid
        } else {
            Point::Centre
        }
    }

    pub(super) fn load_varying(&mut self, value: Value, lanes: &[usize]) {
        self.define(value, lanes, |this, lane, component| {
            let Located { id, vertex, scalar, index } = this.locate(value, value, lane, component)?;
            let point = || this.declared_point(id, index);
            let variable = &this.shader.variables[id];
            scalar.read(|channel| match (variable.mode, vertex) {
                // `gl_LastFragData` stays as it is when `gl_FragData` is written.
                (Mode::Out, _) if variable.decorations.framebuffer_fetch && variable.decorations.builtin.is_some() => {
                    fetch(this.resources, this.invocations[lane].pixel, channel)
                }
                (Mode::Out, Some(index)) if this.shader.stage == Stage::Mesh => {
                    let records =
                        if variable.decorations.per_primitive { &this.mesh.primitives } else { &this.mesh.vertices };
                    records.get(index)?.get(channel)
                }
                (_, None) if let Some(weight) = this.barycentric_coordinate(value, channel, point, lane, lanes) => {
                    Some(weight)
                }
                (Mode::Out, None) if this.shader.stage == Stage::TessControl => this.patch_outputs.get(channel),
                (Mode::Out, _) => this.invocations.get(vertex.unwrap_or(lane))?.outputs.get(channel),
                (_, Some(vertex)) => this.primitive.vertices.get(vertex)?.get(channel),
                _ => this
                    .system_value(channel, lane)
                    .or_else(|| this.interpolate(value, scalar, channel, point(), lane, lanes)),
            })
        });
    }

    pub(super) fn store_varying(&mut self, store: Value, lanes: &[usize]) {
        let args = self.shader.function.args(store);
        let imm = self.shader.function[store].imm;
        let (data, mask) = match imm {
            Imm::Io(io) => (args[0], io.write_mask.into()),
            Imm::Index(mask) => (args[1], mask),
            _ => return,
        };
        for &lane in lanes {
            for component in (0..self.components(data)).filter(|component| mask & (1 << component) != 0) {
                let Some(Located { id, vertex, scalar, .. }) = self.locate(store, data, lane, component) else {
                    self.mark_unpredictable("it writes outside an array");
                    continue;
                };
                let cell = self.get(data, lane, component);
                if vertex.is_none() && self.shader.stage == Stage::TessControl {
                    scalar.write(&mut self.patch_outputs, cell);
                } else if self.shader.stage == Stage::Mesh {
                    let is_per_primitive = self.shader.variables[id].decorations.per_primitive;
                    let records = if is_per_primitive { &mut self.mesh.primitives } else { &mut self.mesh.vertices };
                    match vertex.and_then(|index| records.get_mut(index)) {
                        Some(record) => scalar.write(record, cell),
                        None => self.mark_unpredictable("it writes outside an array"),
                    }
                } else if let Some(invocation) = self.invocations.get_mut(vertex.unwrap_or(lane)) {
                    scalar.write(&mut invocation.outputs, cell);
                }
            }
        }
    }

    /// A component of `gl_BaryCoordEXT` or of its linear twin.
    fn barycentric_coordinate(
        &self,
        load: Value,
        channel: Channel,
        point: impl Fn() -> Point,
        lane: usize,
        lanes: &[usize],
    ) -> Option<u32> {
        let mode = match channel.0 {
            Varying::Builtin(Builtin::BaryCoord, _) => Interpolation::Smooth,
            Varying::Builtin(Builtin::BaryCoordNoPersp, _) => Interpolation::NoPerspective,
            _ => return None,
        };
        let [second, third] = self.barycentrics(load, Some(mode), point(), lane, lanes)?;
        Some([1.0 - second - third, second, third][usize::from(channel.1)].to_bits())
    }

    /// Also an attribute, or an input of the patch.
    fn system_value(&self, channel: Channel, lane: usize) -> Option<u32> {
        let invocation = &self.invocations[lane];
        let size = self.interpreter.settings.subgroup_size;
        let Channel(Varying::Builtin(builtin, _), word) = channel else { return invocation.inputs.get(channel) };
        let own = 1u128 << (lane % size);
        let all = (1u128 << size) - 1;
        let part = |mask: u128| ((mask & all) >> (32 * word)) as u32;
        Some(match builtin {
            Builtin::HelperInvocation => invocation.is_helper.into(),
            Builtin::ViewIndex => 0,
            Builtin::SubgroupSize => size as u32,
            Builtin::SubgroupInvocationId => (lane % size) as u32,
            Builtin::SubgroupId => (lane / size) as u32,
            Builtin::NumSubgroups => self.invocations.len().div_ceil(size) as u32,
            Builtin::SubgroupEqMask => part(own),
            Builtin::SubgroupLtMask => part(own - 1),
            Builtin::SubgroupLeMask => part(2 * own - 1),
            Builtin::SubgroupGeMask => part(!(own - 1)),
            Builtin::SubgroupGtMask => part(!(2 * own - 1)),
            _ => return invocation.inputs.get(channel),
        })
    }

    fn interpolate(
        &self,
        load: Value,
        scalar: VaryingScalar,
        channel: Channel,
        point: Point,
        lane: usize,
        lanes: &[usize],
    ) -> Option<u32> {
        if self.shader.stage != Stage::Fragment {
            return None;
        }
        let triangle: &[_; 3] = self.primitive.vertices.first_chunk()?;
        let [first, second, third] = triangle.each_ref().map(|vertex| vertex.get(channel));
        if scalar.interpolation == Some(Interpolation::Flat) || !scalar.scalar.is_float() || scalar.scalar.bits() == 64
        {
            return first;
        }
        let at = match (self.shader.function[load].op, self.shader.function.args(load)[0]) {
            (Op::load_interpolated_input, given) => {
                [self.float(given, self.get(given, lane, 0))?, self.float(given, self.get(given, lane, 1))?]
            }
            _ => self.barycentrics(load, scalar.interpolation, point, lane, lanes)?,
        };
        let [origin, second, third] = [first?, second?, third?].map(f32::from_bits);
        let mut slopes = [second - origin, third - origin];
        if scalar.scalar == Scalar::F16 {
            // Hardware may hold the differences between the vertices as half floats too.
            slopes = slopes.map(|slope| self.jitter_as_half(load, slope));
        }
        Some(libm::fmaf(slopes[1], at[1], libm::fmaf(slopes[0], at[0], origin)).to_bits())
    }

    /// They are at the `declared` point, unless the instruction names another.
    pub(super) fn barycentrics(
        &self,
        value: Value,
        mode: Option<Interpolation>,
        declared: Point,
        lane: usize,
        lanes: &[usize],
    ) -> Option<[f32; 2]> {
        let weights = |lane: usize, point: Point| {
            let weights = self.invocations[lane].pixel.weights(point);
            if mode == Some(Interpolation::NoPerspective) { weights.linear } else { weights.perspective }
        };
        let function = &self.shader.function;
        let pattern = self.primitive.pattern;
        let from_centre = match function[value].op {
            Op::interp_deref_at_offset | Op::load_barycentric_at_offset => {
                let &offset = function.args(value).last()?;
                let along = |axis: usize| {
                    let distance = self.float(offset, self.get(offset, lane, axis))?;
                    Some(self.jitter_fixed(value, distance, OFFSET_FRACTION_BITS))
                };
                [along(0)?, along(1)?]
            }
            Op::interp_deref_at_sample | Op::load_barycentric_at_sample if pattern.count() > 1 => {
                let sample = self.get(*function.args(value).last()?, lane, 0)?;
                pattern.position(sample as u32)?.map(|coordinate| coordinate - 0.5)
            }
            Op::interp_deref_at_centroid | Op::load_barycentric_centroid => {
                return Some(weights(lane, Point::Centroid));
            }
            Op::load_barycentric_sample => return Some(weights(lane, Point::Sample)),
            _ => return Some(weights(lane, declared)),
        };
        let mut at = weights(lane, Point::Centre);
        for (axis, distance) in from_centre.into_iter().enumerate() {
            let neighbours = [lane & !(1 << axis), lane | (1 << axis)];
            if !neighbours.iter().all(|neighbour| lanes.contains(neighbour)) {
                return None;
            }
            let [near, far] = neighbours.map(|neighbour| weights(neighbour, Point::Centre));
            at = [0, 1].map(|index| libm::fmaf(far[index] - near[index], distance, at[index]));
        }
        Some(at)
    }

    pub(super) fn float(&self, value: Value, cell: Cell) -> Option<f32> {
        Some(float_value(cell?, self.shader.function.shape(value).bits) as f32)
    }
}
