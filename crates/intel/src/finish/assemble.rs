//! Gives each branch its targets, and encodes the instructions.
//!
//! A branch has up to two. The JIP is where the thread goes if no lane is left enabled: the next place at which some may
//! be waiting. The UIP is where the lanes that it disables come back.

use intel_isa::{Detail, INSTRUCTION_BYTES, Opcode};

use super::Line;

pub fn assemble(lines: &mut Vec<Line>) -> Vec<u32> {
    let loop_heads = remove_loop_heads(lines);
    set_targets(lines, loop_heads);
    let mut words = Vec::with_capacity(lines.len() * INSTRUCTION_BYTES / 4);
    for Line { instruction, .. } in lines.iter() {
        debug_assert_eq!(instruction.check(), Ok(()), "{instruction}");
        debug_assert_eq!(instruction.check_signs(), Ok(()), "{instruction}");
        words.extend(instruction.encode().expect("legalisation leaves only what can be encoded"));
    }
    words
}

/// Gives the position of the head of each loop, in the order of their ends.
fn remove_loop_heads(lines: &mut Vec<Line>) -> Vec<usize> {
    let mut open = Vec::new();
    let mut heads = Vec::new();
    let mut position = 0;
    lines.retain(|line| {
        if line.is_loop_head() {
            open.push(position);
            return false;
        }
        if line.instruction.opcode == Opcode::While {
            heads.extend(open.pop());
        }
        position += 1;
        true
    });
    heads
}

/// An `if` or a loop whose end has been passed, going backwards.
struct Block {
    /// Its `endif` or its `while`.
    end: usize,
    /// Its `else`, once that has been passed.
    middle: Option<usize>,
    /// Of a loop.
    head: Option<usize>,
}

fn set_targets(lines: &mut [Line], mut loop_heads: Vec<usize>) {
    let after_halts = lines.iter().rposition(|line| line.instruction.opcode == Opcode::Halt).map_or(0, |last| last + 1);
    let mut blocks: Vec<Block> = Vec::new();
    for (position, line) in lines.iter_mut().enumerate().rev() {
        while blocks.pop_if(|block| block.head.is_some_and(|head| position < head)).is_some() {}
        let next_join = blocks.last().map(|block| block.middle.unwrap_or(block.end));
        let (jip, uip) = match line.instruction.opcode {
            Opcode::Endif => {
                blocks.push(Block { end: position, middle: None, head: None });
                (next_join.unwrap_or(position + 1), position)
            }
            Opcode::Else => {
                let block = blocks.last_mut().expect("an endif");
                block.middle = Some(position);
                (block.end, block.end)
            }
            Opcode::If => {
                let block = blocks.pop().expect("an endif");
                (block.middle.map_or(block.end, |middle| middle + 1), block.end)
            }
            Opcode::While => {
                let head = loop_heads.pop().expect("a head");
                blocks.push(Block { end: position, middle: None, head: Some(head) });
                (head, position)
            }
            Opcode::Break | Opcode::Cont => {
                let innermost_loop = blocks.iter().rfind(|block| block.head.is_some()).expect("a loop");
                (next_join.expect("a loop"), innermost_loop.end)
            }
            Opcode::Halt => (next_join.unwrap_or(after_halts), after_halts),
            _ => continue,
        };
        let distance = |target: usize| (target as i32 - position as i32) * INSTRUCTION_BYTES as i32;
        line.instruction.detail = Detail::Targets { jip: distance(jip), uip: distance(uip) };
    }
}
