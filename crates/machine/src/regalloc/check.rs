//! Proves an allocation, without the live ranges that it was made from: along every path, each register that is read
//! was last written for the unit that is read.

use ir::SideTable;

use super::{BlockId, Graph, Instruction, RegisterFile, Unit};

/// Which unit a register was last written for.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    Unit(Unit),
    /// It depends on the path.
    Several,
}

/// By register number.
type State = Vec<Holds>;

/// `register` numbers those of all files in one row, below `registers`.
pub fn check_reads<I: Instruction, F: RegisterFile>(
    code: &Graph<I, F>,
    registers: usize,
    register: impl Fn(Unit) -> Option<usize>,
) -> Result<(), String> {
    for along_lanes in [true, false] {
        let followed = |unit: Unit| register(unit).filter(|_| code.temps.file(unit).follows_lanes() == along_lanes);
        if let Some(tuple) = code.temps.tuples.values().find(|tuple| tuple.file.follows_lanes() == along_lanes) {
            follow(code, tuple.file, registers, &followed)?;
        }
    }
    Ok(())
}

/// Follows registers along the edges that a file's values take, until nothing changes.
fn follow<I: Instruction, F: RegisterFile>(
    code: &Graph<I, F>,
    file: F,
    registers: usize,
    register: &dyn Fn(Unit) -> Option<usize>,
) -> Result<(), String> {
    let nothing = vec![Holds::Nothing; registers];
    let mut at_entry = nothing.clone();
    for unit in code.temps.tuples.values().filter(|tuple| tuple.fixed.is_some()).flat_map(|tuple| tuple.units()) {
        if let Some(number) = register(unit) {
            at_entry[number] = Holds::Unit(unit);
        }
    }

    let mut at_ends = SideTable::<BlockId, State>::default();
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for &id in code.layout {
            let block = &code.blocks[id];
            let mut state = if id == code.layout[0] { at_entry.clone() } else { nothing.clone() };
            for &from in block.predecessors(file) {
                join(&mut state, &at_ends[from]);
            }
            for (index, inst) in block.insts.iter().enumerate() {
                let mut lost = None;
                inst.for_each_read(|unit| {
                    let holds = register(unit).map_or(Holds::Nothing, |number| state[number]);
                    if holds != Holds::Nothing && holds != Holds::Unit(unit) {
                        lost = Some(unit);
                    }
                });
                if let Some(unit) = lost {
                    return Err(format!(
                        "instruction {index} of {id:?} reads {unit:?} from a register that may hold another"
                    ));
                }
                inst.for_each_written(|unit| {
                    if let Some(number) = register(unit) {
                        state[number] = Holds::Unit(unit);
                    }
                });
            }
            has_changed |= at_ends[id] != state;
            at_ends[id] = state;
        }
    }
    Ok(())
}

fn join(ours: &mut State, theirs: &State) {
    for (ours, &theirs) in ours.iter_mut().zip(theirs) {
        if *ours == Holds::Nothing {
            *ours = theirs;
        } else if theirs != Holds::Nothing && theirs != *ours {
            *ours = Holds::Several;
        }
    }
}
