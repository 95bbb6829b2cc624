//! Inputs and outputs: system values, interpolation, and arrays over vertices.

use super::{Cell, Machine};
use crate::ir::{
    Builtin, Channel, Imm, Interpolation, Mode, Op, Stage, Value, VarId, Varying, VaryingScalar, float_value,
};

impl Machine<'_> {
    /// The vertex that a deref names, if its variable has any, and a scalar's place.
    fn locate(&self, deref: Value, lane: usize, component: usize) -> Option<(VarId, Option<usize>, VaryingScalar)> {
        let (shader, id) = (self.shader, self.shader.root_variable(deref)?);
        let index = self.index(&shader.place(deref, &|ty| shader.types.scalar_count(ty)), lane)? + component;
        let scalars = &self.interpreter.scalars[id];
        Some((
            id,
            shader.variables[id].decorations.per_vertex.then_some(index / scalars.len()),
            *scalars.get(index.checked_rem(scalars.len())?)?,
        ))
    }

    pub(super) fn load_varying(&mut self, value: Value, lanes: &[usize]) {
        self.define(value, lanes, |this, lane, component| {
            let (id, vertex, scalar) = this.locate(this.shader.function.args(value)[0], lane, component)?;
            let variable = &this.shader.variables[id];
            scalar.read(|channel| match (variable.mode, vertex) {
                (Mode::Out, None) if this.shader.stage == Stage::TessControl => this.patch_outputs.get(channel),
                (Mode::Out, _) => this.invocations.get(vertex.unwrap_or(lane))?.outputs.get(channel),
                (_, Some(vertex)) => this.primitive.vertices.get(vertex)?.get(channel),
                _ => this.system_value(channel, lane).or_else(|| this.interpolate(value, scalar, channel, lane, lanes)),
            })
        });
    }

    pub(super) fn store_varying(&mut self, store: Value, lanes: &[usize]) {
        let (args, imm) = (self.shader.function.args(store), self.shader.function[store].imm);
        let mask = if let Imm::Index(mask) = imm { mask } else { u32::MAX };
        for &lane in lanes {
            for component in (0..self.components(args[1])).filter(|component| mask >> component & 1 != 0) {
                let Some((_, vertex, scalar)) = self.locate(args[0], lane, component) else {
                    self.doubt("it writes outside an array");
                    continue;
                };
                let cell = self.get(args[1], lane, component);
                match self.invocations.get_mut(vertex.unwrap_or(lane)) {
                    _ if vertex.is_none() && self.shader.stage == Stage::TessControl => {
                        scalar.write(&mut self.patch_outputs, cell)
                    }
                    Some(invocation) => scalar.write(&mut invocation.outputs, cell),
                    None => {}
                }
            }
        }
    }

    /// Also an attribute, or an input of the patch.
    fn system_value(&self, channel: Channel, lane: usize) -> Option<u32> {
        let (invocation, size) = (&self.invocations[lane], self.interpreter.settings.subgroup_size);
        let Channel(Varying::Builtin(builtin, _), word) = channel else { return invocation.inputs.get(channel) };
        let (own, all) = (1u128 << (lane % size), (1u128 << size) - 1);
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
        lane: usize,
        lanes: &[usize],
    ) -> Option<u32> {
        let [first, second, third] = self
            .primitive
            .vertices
            .first_chunk()
            .filter(|_| self.shader.stage == Stage::Fragment)?
            .each_ref()
            .map(|vertex| vertex.get(channel));
        if scalar.interpolation == Some(Interpolation::Flat) || !scalar.scalar.is_float() || scalar.scalar.bits() == 64
        {
            return first;
        }
        let weights = |lane: usize| {
            let pixel = &self.invocations[lane].pixel;
            if scalar.interpolation == Some(Interpolation::NoPerspective) { pixel.linear } else { pixel.perspective }
        };
        let mut at = weights(lane);
        if self.shader.function[load].op == Op::interp_deref_at_offset {
            let offset = self.shader.function.args(load)[1];
            for axis in 0..2 {
                let distance = self.float(offset, self.get(offset, lane, axis))?;
                let [near, far] = [lane & !(1 << axis), lane | 1 << axis]
                    .map(|neighbour| lanes.contains(&neighbour).then(|| weights(neighbour)));
                at = [0, 1]
                    .map(|index| Some(libm::fmaf(far?[index] - near?[index], distance, at[index])))
                    .map(|weight| weight.unwrap_or(f32::NAN));
            }
        }
        let [origin, second, third] = [first?, second?, third?].map(f32::from_bits);
        Some(libm::fmaf(third - origin, at[1], libm::fmaf(second - origin, at[0], origin)))
            .filter(|_| !at[0].is_nan())
            .map(f32::to_bits)
    }

    pub(super) fn float(&self, value: Value, cell: Cell) -> Option<f32> {
        Some(float_value(cell?, self.shader.function.shape(value).bits) as f32)
    }
}
