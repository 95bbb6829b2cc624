//! Gives instructions their addresses, and encodes them. The code is followed by padding, then the constant data.

use ir::SideTable;
use source::Diagnostic;

use super::finish::Line;
use super::isa::{Bits, Opcode, Src, encode, encode_control};
use super::mir::BlockId;

/// The chip fetches this far beyond the last instruction, in lines of [`CACHE_LINE_DWORDS`].
const PREFETCH_DWORDS: usize = 48;
const CACHE_LINE_DWORDS: usize = 32;

pub struct Binary {
    pub words: Vec<u32>,
    /// Where the padding and the constant data begin.
    pub code_end: usize,
    pub data_start: usize,
}

/// Also puts the distance to the constant data into the instructions that need it.
pub fn assemble(lines: &mut [Line], constant_data: &[u32]) -> Result<Binary, Diagnostic> {
    let mut words = Vec::with_capacity(2 * lines.len() + 2 * PREFETCH_DWORDS);
    let mut addresses = SideTable::<BlockId, usize>::default();
    let mut branches = Vec::new();
    let mut program_counter = None;
    let mut data_references = Vec::new();
    for line in lines.iter_mut() {
        line.label.inspect(|&label| addresses[label] = words.len());
        line.prefixes().iter().flatten().for_each(|&(opcode, imm)| words.push(encode_control(opcode, imm)));
        encode(&line.instruction, &mut words)
            .map_err(|fault| Diagnostic::error(None, format!("internal error: {fault}")))?;
        branches.extend(line.target.map(|target| (words.len(), target)));
        match line.instruction.opcode {
            Opcode::s_getpc_b64 => program_counter = Some(words.len()),
            Opcode::s_add_u32 if let Some(from) = program_counter.take() => {
                data_references.push((from, words.len(), line))
            }
            _ => {}
        }
    }
    for (next, target) in branches {
        let distance = i16::try_from(addresses[target] as isize - next as isize).expect("far branches are relayed");
        words[next - 1] |= u32::from(distance as u16);
    }
    let code_end = words.len();
    let data_start = (code_end + PREFETCH_DWORDS).next_multiple_of(CACHE_LINE_DWORDS);
    words.resize(data_start, encode_control(Opcode::s_code_end, 0));
    words.extend(constant_data);
    for (from, next, line) in data_references {
        words[next - 1] = 4 * (data_start - from) as u32;
        line.instruction.srcs[1] = Src::Const(Bits(words[next - 1].into()));
    }
    Ok(Binary { words, code_end, data_start })
}
