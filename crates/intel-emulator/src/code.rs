//! A program, decoded once for all its threads.

use intel_isa::{INSTRUCTION_BYTES, Instruction};

use crate::Fault;
use crate::footprint::Usage;

pub struct Code {
    /// Bits that are no legal instruction are a fault only if a thread reaches them.
    lines: Vec<Result<Line, Unusable>>,
}

pub(crate) struct Line {
    pub instruction: Instruction,
    /// As far as the instruction alone tells.
    pub usage: Usage,
}

struct Unusable {
    fault: Fault,
    instruction: Option<Box<Instruction>>,
}

impl Code {
    pub fn decode(words: &[u32]) -> Self {
        let decode = |&words: &[u32; 4]| {
            let instruction = Instruction::decode(words)
                .map_err(|reason| Unusable { fault: Fault::Undecodable(reason), instruction: None })?;
            match instruction.check() {
                Ok(()) => Ok(Line { instruction, usage: Usage::of(&instruction) }),
                Err(rule) => Err(Unusable { fault: Fault::Illegal(rule), instruction: Some(Box::new(instruction)) }),
            }
        };
        Self { lines: words.as_chunks().0.iter().map(decode).collect() }
    }

    /// `offset` is in bytes.
    pub(crate) fn fetch(&self, offset: usize) -> Result<&Line, Fault> {
        self.line(offset).ok_or(Fault::LeftProgram)?.as_ref().map_err(|unusable| unusable.fault)
    }

    pub(crate) fn instruction(&self, offset: usize) -> Option<Instruction> {
        match self.line(offset)? {
            Ok(line) => Some(line.instruction),
            Err(unusable) => unusable.instruction.as_deref().copied(),
        }
    }

    pub(crate) fn contains(&self, offset: usize) -> bool {
        self.line(offset).is_some()
    }

    fn line(&self, offset: usize) -> Option<&Result<Line, Unusable>> {
        self.lines.get(offset / INSTRUCTION_BYTES).filter(|_| offset.is_multiple_of(INSTRUCTION_BYTES))
    }
}
