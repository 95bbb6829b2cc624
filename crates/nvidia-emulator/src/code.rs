//! A program, decoded once.

use nvidia_isa::{Access, Generation, INSTRUCTION_BYTES, Instruction};

pub struct Code {
    pub(crate) generation: Generation,
    /// What cannot be decoded is a fault only if it is run.
    steps: Vec<Option<Step>>,
}

/// An instruction, with what would otherwise be worked out each time that it runs.
pub(crate) struct Step {
    pub instruction: Instruction,
    pub offset: u32,
    pub reads: Vec<Access>,
    pub writes: Vec<Access>,
}

impl Code {
    pub fn decode(generation: Generation, dwords: &[u32]) -> Self {
        let offsets = (0..).step_by(INSTRUCTION_BYTES as usize);
        let step = |(&dwords, offset): (&[u32; 4], u32)| {
            let instruction = Instruction::decode(generation, offset, dwords)?;
            // The encoder knows the rules that bits can break, such as the alignment of a pair of registers.
            instruction.encode(generation, offset).ok()?;
            Some(Step {
                instruction,
                offset,
                reads: instruction.reads().to_vec(),
                writes: instruction.writes().to_vec(),
            })
        };
        Self { generation, steps: dwords.as_chunks().0.iter().zip(offsets).map(step).collect() }
    }

    pub(crate) fn at(&self, offset: u32) -> Option<&Step> {
        let step = self.steps.get((offset / INSTRUCTION_BYTES) as usize)?.as_ref()?;
        (step.offset == offset).then_some(step)
    }

    pub(crate) fn text(&self, offset: u32) -> String {
        self.at(offset).map(|step| step.instruction.text(self.generation).to_string()).unwrap_or_default()
    }
}
