//! Gives instructions their addresses, and encodes them. The code is followed by padding, then the constant data.

use ir::SideTable;
use source::Diagnostic;

use crate::finish::Line;
use crate::isa::{Bits, Isa, Opcode, Src};
use crate::mir::BlockId;

/// The chip fetches this far beyond the last instruction, in lines of [`CACHE_LINE_DWORDS`].
const PREFETCH_DWORDS: usize = 48;
const CACHE_LINE_DWORDS: usize = 32;

pub struct Binary {
    pub words: Vec<u32>,
    /// Where the padding and the constant data begin.
    pub code_end: usize,
    pub data_start: usize,
}

/// The `s_add_u32` that follows an `s_getpc_b64`, and adds the distance to the constant data. Addresses count dwords.
struct DataReference<'a> {
    line: &'a mut Line,
    /// The address that `s_getpc_b64` gave.
    base: usize,
    /// The address of the literal.
    literal: usize,
}

/// Also puts the distance to the constant data into the lines that need it, so that the listing shows it.
pub fn assemble(lines: &mut [Line], constant_data: &[u32], isa: &Isa) -> Result<Binary, Diagnostic> {
    let mut words = Vec::with_capacity(2 * lines.len() + 2 * PREFETCH_DWORDS);
    let mut addresses = SideTable::<BlockId, usize>::default();
    let mut branches = Vec::new();
    let mut program_counter = None;
    let mut data_references = Vec::new();
    for line in lines.iter_mut() {
        if let Some(label) = line.label {
            addresses[label] = words.len();
        }
        if line.prefix_count() > 0 {
            words.extend(line.prefixes().map(|prefix| isa.encode_control(prefix.opcode, prefix.imm)));
        }
        let start = words.len();
        isa.encode(&line.instruction, &mut words)
            .map_err(|error| Diagnostic::error(None, format!("internal error: {error}")))?;
        line.dwords = (words.len() - start) as u8;
        if let Some(target) = line.target {
            branches.push((words.len() - 1, target));
        }
        match line.instruction.opcode {
            Opcode::s_getpc_b64 => program_counter = Some(words.len()),
            Opcode::s_add_u32 if let Some(base) = program_counter.take() => {
                data_references.push(DataReference { line, base, literal: words.len() - 1 });
            }
            _ => {}
        }
    }

    for (branch, target) in branches {
        let distance = addresses[target] as isize - (branch + 1) as isize;
        let distance = i16::try_from(distance).expect("far branches are relayed");
        words[branch] |= u32::from(distance as u16);
    }

    let code_end = words.len();
    let data_start = (code_end + PREFETCH_DWORDS).next_multiple_of(CACHE_LINE_DWORDS);
    words.resize(data_start, isa.encode_control(Opcode::s_code_end, 0));
    words.extend(constant_data);
    for DataReference { line, base, literal } in data_references {
        let bytes = 4 * (data_start - base) as u32;
        words[literal] = bytes;
        line.instruction.srcs[1] = Src::Const(Bits(bytes.into()));
    }
    Ok(Binary { words, code_end, data_start })
}
