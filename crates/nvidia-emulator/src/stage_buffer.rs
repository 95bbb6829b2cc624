//! The buffer between stages, as a task or a mesh shader sees it.

use nvidia_isa::{Area, Flags, Instruction, Opcode};

use crate::Warp;
use crate::fault::{Fault, require};
use crate::memory::{little_endian, window};
use crate::warp::{Lanes, each};

/// An access outside an area reads zero, and writes nothing.
pub(crate) struct StageBuffer {
    pub inputs: Vec<u8>,
    pub outputs: Vec<u8>,
    /// Of the outputs.
    pub map: Vec<u8>,
}

impl StageBuffer {
    pub fn execute(&mut self, instruction: &Instruction, warp: &mut Warp, lanes: Lanes) -> Result<(), Fault> {
        let is_store = instruction.opcode == Opcode::Isbewr;
        let area = match (instruction.modifiers.area, is_store || instruction.has(Flags::OUTPUT)) {
            (Area::Attributes, false) => &mut self.inputs,
            (Area::Attributes, true) => &mut self.outputs,
            (Area::Map, true) => &mut self.map,
            (Area::Map, false) => return Err(Fault::Illegal("a task or mesh shader has no input vertices")),
        };
        let length = instruction.modifiers.data_type.bytes() as usize;
        for lane in each(lanes) {
            let [register, offset, data] = [0, 2, 3].map(|index| warp.word(instruction.sources[index], 0, lane));
            let address = u64::from(register) + u64::from(offset);
            require(address.is_multiple_of(length as u64), "an access must be aligned to its size")?;
            let bytes = window(area, address, length).unwrap_or_default();
            if is_store {
                bytes.copy_from_slice(&data.to_le_bytes()[..bytes.len()]);
            } else {
                warp.put(instruction.destinations[0], lane, [little_endian(bytes) as u32]);
            }
        }
        Ok(())
    }
}
