//! What the lowerings of the interface leave, varyings aside: uniforms by driver location, and registers.

use ir::{Imm, Inst, Mode, Op, Value, VarId};

use super::Machine;
use super::memory::Home;
use crate::engine::Stop;

impl Machine<'_> {
    /// The scalar of a variable that lies a number of words into its driver locations.
    pub(super) fn scalar_at(&self, id: VarId, word: u64) -> Option<usize> {
        self.interpreter.driver_words[id].binary_search(&u32::try_from(word).ok()?).ok()
    }

    /// How many words an offset and a component of an intrinsic's value come to.
    pub(super) fn words(&self, offset: Value, lane: usize, data: Value, component: usize) -> Option<u64> {
        let scalar_words = u64::from(self.shader.function.shape(data).bits.div_ceil(32));
        Some(
            self.get(offset, lane, 0)? * u64::from(self.shader.info.type_size?.dwords())
                + component as u64 * scalar_words,
        )
    }

    pub(super) fn load_uniform(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        for &lane in lanes {
            let homes: [_; 4] =
                std::array::from_fn(|component| self.uniform_home(value, lane, component).unwrap_or(Home::Nowhere));
            self.transfer(value, lane, |component| homes[component])?;
        }
        Ok(())
    }

    fn uniform_home(&self, value: Value, lane: usize, component: usize) -> Option<Home> {
        let Inst { shape, imm, .. } = self.shader.function[value];
        let args = self.shader.function.args(value);
        if let Imm::Io(io) = imm {
            return self.loose_uniform(io.var, self.words(args[0], lane, value, component)?);
        }
        let index = self.get(args[0], lane, 0)?;
        let offset = self.get(args[1], lane, 0)? + component as u64 * u64::from(shape.bits / 8);
        // The last variable of a mode that begins at or before a location, and how far before.
        let find = |mode, unit: u32, location: u64| {
            let mut variables = self.shader.variables.iter().rev().filter(|(_, variable)| variable.mode == mode);
            variables.find_map(|(id, variable)| {
                Some((id, location.checked_sub((variable.decorations.driver_location? * unit).into())?))
            })
        };
        if index == 0 && self.shader.info.first_ubo_is_default_ubo {
            let (id, word) = find(Mode::Uniform, self.shader.info.type_size?.dwords(), offset / 4)?;
            return self.loose_uniform(id, word);
        }
        let (id, element) = find(Mode::Ubo, 1, index)?;
        let buffer = self.resources.buffers.get(self.interpreter.members[id].get(element as usize)?)?;
        let bytes = u64::from(shape.bits / 8);
        (offset + bytes <= buffer.bytes.into())
            .then_some(Home::Memory { address: buffer.address + offset, bytes: bytes as usize })
    }

    /// A driver would have copied it from where the application put it.
    fn loose_uniform(&self, id: VarId, word: u64) -> Option<Home> {
        let mut index = self.scalar_at(id, word)?;
        let leaf = self.interpreter.uniforms[id]
            .iter()
            .find(|leaf| index.checked_sub(leaf.offsets.len()).map(|rest| index = rest).is_none())?;
        Some(Home::Memory {
            address: self.resources.buffers.get(&leaf.buffer)?.address + u64::from(leaf.offsets[index]),
            bytes: leaf.scalar.bytes() as usize,
        })
    }

    pub(super) fn access_register(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let function = &self.shader.function;
        let args = self.shader.function.args(value);
        let Imm::Register(register) = function[args[0]].imm else { unreachable!("the validator checks this") };
        let length = register.num_array_elems as usize;
        let components = usize::from(register.num_components);
        self.registers[args[0]].resize(super::memory::cell_count(length * components, self.invocations.len())?, None);
        for &lane in lanes {
            let element = self.get(args[1], lane, 0).map(|index| index as usize).filter(|&index| index < length);
            for component in 0..components {
                let index = element.map(|element| (lane * length + element) * components + component);
                match (function[value].op, function[value].imm, index) {
                    (Op::load_reg, ..) => {
                        self.set(value, lane, component, index.and_then(|index| self.registers[args[0]][index]))
                    }
                    (_, Imm::Index(mask), Some(index)) if mask >> component & 1 != 0 => {
                        self.registers[args[0]][index] = self.get(args[2], lane, component)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
