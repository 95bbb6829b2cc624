//! From allocated machine IR to the hardware's instructions.
//!
//! `predicate` turns short branches into guards, [`flatten`] dissolves the blocks, and `branches` drops the jumps that
//! are not needed. Then `barriers` and `stalls` fill in the control bits, and [`assemble`] encodes.

pub mod barriers;
pub mod branches;
pub mod predicate;
pub mod stalls;

use ir::{Arena, Handle};
use nvidia_isa::{File, Generation, INSTRUCTION_BYTES, Opcode, Register, Source};
use source::Diagnostic;

use crate::mir::{BlockId, Code, Inst, Role, instruction, number};

/// An instruction of the finished list. The target of a branch is the number of a line, until [`assemble`].
pub type Line = Inst;

/// The registers that dependencies are found through are numbered in one row, which has this many.
const TRACKED: usize = 328;

fn tracked_number(register: Register) -> usize {
    let start = match register.file {
        File::General => 0,
        File::Uniform => 256,
        _ => 320,
    };
    start + register.number as usize
}

fn target_of(line: &Line) -> Option<usize> {
    line.instruction.target().map(|target| target as usize)
}

/// Whether the next line to run may be another than the next in the list.
fn may_leave(line: &Line) -> bool {
    matches!(line.instruction.opcode, Opcode::Bra | Opcode::Bsync | Opcode::Exit)
}

/// Replaces the number that each branch has for its target.
fn retarget(lines: &mut [Line], new: impl Fn(usize) -> usize) {
    for line in lines {
        if let Some(old) = target_of(line) {
            line.instruction.sources[0] = Source::target(new(old) as u32);
        }
    }
}

/// Drops what is no instruction and the moves that allocation has made idle, and spells out moves of predicates.
pub fn remove_pseudo_instructions(code: &mut Code) {
    const FIRST_INPUT: u32 = 0xf0;
    for block in code.blocks.values_mut() {
        block.insts.retain_mut(|inst| {
            if matches!(inst.role, Role::Undefined | Role::KeepAlive)
                || inst.as_copy().is_some_and(|[to, from]| to == from)
            {
                return false;
            }
            match (inst.instruction.opcode, inst.instruction.destinations[0]) {
                (Opcode::Mov, Some(to)) if to.file == File::Predicate => {
                    let sources = [inst.instruction.sources[0], Source::TRUE, Source::TRUE, number(FIRST_INPUT)];
                    *inst = inst.beside(instruction(Opcode::Plop3, &sources).writing(0, to), Role::Pure);
                }
                // It does not name a fragment's results, although it reads them.
                (Opcode::Exit, _) => inst.instruction.sources[0] = Source::ZERO,
                _ => {}
            }
            true
        });
    }
}

pub fn flatten(code: &Code) -> Vec<Line> {
    let mut lines = Vec::with_capacity(code.inst_count());
    let mut starts = Arena::<BlockId, usize>::with_len(code.blocks.len());
    for &id in &code.layout {
        let block = &code.blocks[id];
        starts[id] = lines.len();
        lines.extend(block.insts.iter().map(|&inst| Line { runs: block.runs.unwrap_or(1.0), ..inst }));
    }
    retarget(&mut lines, |block| starts[BlockId::new(block)]);
    lines
}

pub fn assemble(lines: &mut [Line], generation: Generation) -> Result<Vec<u32>, Diagnostic> {
    retarget(lines, |line| line * INSTRUCTION_BYTES as usize);
    let mut words = Vec::with_capacity(4 * lines.len());
    for (line, address) in lines.iter().zip((0..).step_by(INSTRUCTION_BYTES as usize)) {
        let encoded = line.instruction.encode(generation, address);
        words.extend(encoded.map_err(|fault| Diagnostic::error(None, format!("internal error: {fault}")))?);
    }
    Ok(words)
}
