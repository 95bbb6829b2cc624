//! What the lowerings of the interface leave, varyings aside: uniforms by driver location, and registers.

use ir::{Imm, Inst, Mode, Op, Value, VarId};

use super::Group;
use super::memory::ScalarPlace;
use crate::engine::Stop;

impl Group<'_> {
    /// The scalar of a variable that lies a number of words into its driver locations.
    pub(super) fn scalar_at(&self, id: VarId, word: u64) -> Option<usize> {
        self.interpreter.driver_words[id].binary_search(&u32::try_from(word).ok()?).ok()
    }

    /// How many words an offset and a component of an intrinsic's value come to.
    pub(super) fn words(&self, offset: Value, lane: usize, data: Value, component: usize) -> Option<u64> {
        let words_per_unit = u64::from(self.shader.info.type_size?.dwords());
        let words_per_component = u64::from(self.shader.function.shape(data).bits.div_ceil(32));
        Some(self.get(offset, lane, 0)? * words_per_unit + component as u64 * words_per_component)
    }

    pub(super) fn load_uniform(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        for &lane in lanes {
            let places: [_; 4] = std::array::from_fn(|component| {
                self.uniform_place(value, lane, component).unwrap_or(ScalarPlace::OutOfBounds)
            });
            self.transfer(value, lane, |component| places[component])?;
        }
        Ok(())
    }

    fn uniform_place(&self, value: Value, lane: usize, component: usize) -> Option<ScalarPlace> {
        let Inst { shape, imm, .. } = self.shader.function[value];
        let args = self.shader.function.args(value);
        if let Imm::Io(io) = imm {
            return self.loose_uniform(io.var, self.words(args[0], lane, value, component)?);
        }
        let bytes = u64::from(shape.bits / 8);
        let index = self.get(args[0], lane, 0)?;
        let offset = self.get(args[1], lane, 0)? + component as u64 * bytes;
        if index == 0 && self.shader.info.first_ubo_is_default_ubo {
            let (id, word) = self.variable_at(Mode::Uniform, self.shader.info.type_size?.dwords(), offset / 4)?;
            return self.loose_uniform(id, word);
        }
        let (id, element) = self.variable_at(Mode::Ubo, 1, index)?;
        let name = self.interpreter.members[id].get(element as usize)?;
        Some(ScalarPlace::in_buffer(*self.resources.buffers.get(name)?, offset, bytes))
    }

    /// The last variable of a mode that begins at or before `position`, and how far before. A driver location counts
    /// for `scale` positions.
    fn variable_at(&self, mode: Mode, scale: u32, position: u64) -> Option<(VarId, u64)> {
        let mut variables = self.shader.variables.iter().rev().filter(|(_, variable)| variable.mode == mode);
        variables.find_map(|(id, variable)| {
            let start = variable.decorations.driver_location? * scale;
            Some((id, position.checked_sub(start.into())?))
        })
    }

    /// A driver would have copied it from where the application put it.
    fn loose_uniform(&self, id: VarId, word: u64) -> Option<ScalarPlace> {
        let mut index = self.scalar_at(id, word)?;
        for leaf in &self.interpreter.uniforms[id] {
            if let Some(&offset) = leaf.offsets.get(index) {
                let address = self.resources.buffers.get(&leaf.buffer)?.address + u64::from(offset);
                return Some(ScalarPlace::Memory { address, bytes: leaf.scalar.bytes() as usize });
            }
            index -= leaf.offsets.len();
        }
        None
    }

    pub(super) fn access_register(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let function = &self.shader.function;
        let args = self.shader.function.args(value);
        let Imm::Register(register) = function[args[0]].imm else { unreachable!("the validator checks this") };
        let length = register.num_array_elems as usize;
        let components = usize::from(register.num_components);
        let cells = super::memory::cell_count(length * components, self.invocations.len())?;
        self.registers[args[0]].resize(cells, None);
        for &lane in lanes {
            let element = self.get(args[1], lane, 0).map(|index| index as usize).filter(|&index| index < length);
            for component in 0..components {
                let index = element.map(|element| (lane * length + element) * components + component);
                match (function[value].op, function[value].imm, index) {
                    (Op::load_reg, ..) => {
                        self.set(value, lane, component, index.and_then(|index| self.registers[args[0]][index]))
                    }
                    (_, Imm::Index(mask), Some(index)) if mask & (1 << component) != 0 => {
                        self.registers[args[0]][index] = self.get(args[2], lane, component)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
