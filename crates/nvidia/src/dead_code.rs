//! Removes the instructions whose results nothing reads. Selection leaves many, since it emits each value before it knows
//! whether the user will absorb it.

use ir::Arena;
use machine::regalloc::Instruction as _;
use nvidia_isa::{File, Opcode, Register, Source, Type, Value};

use crate::mir::{Code, Inst, Role, Unit, unit_of};

type Uses = Arena<Unit, u32>;

pub fn remove_dead_code(code: &mut Code) {
    let mut uses = Uses::with_len(code.temps.units.len());
    for inst in code.insts() {
        inst.for_each_read(|unit| uses[unit] += 1);
    }
    // One flag for each instruction of a block, the first on top.
    let mut is_live = Vec::new();
    for &block in code.layout.iter().rev() {
        let insts = &mut code.blocks[block].insts;
        for inst in insts.iter_mut().rev() {
            let mut is_needed = !matches!(inst.role, Role::Pure | Role::Reads | Role::Undefined);
            inst.for_each_written(|unit| is_needed |= uses[unit] > 0);
            if is_needed {
                drop_unread_results(inst, &uses);
            } else {
                inst.for_each_read(|unit| uses[unit] -= 1);
            }
            is_live.push(is_needed);
        }
        insts.retain(|_| is_live.pop() == Some(true));
    }
}

fn drop_unread_results(inst: &mut Inst, uses: &Uses) {
    let is_read = |register: Register| uses[unit_of(register)] > 0;
    let instruction = &mut inst.instruction;
    instruction.destinations[1].take_if(|&mut second| second.file == File::Predicate && !is_read(second));

    // A pair of uniform constants of which only one is wanted.
    if let (Opcode::Ldc, Some(low), Value::Constant { bank, offset }) =
        (instruction.opcode, instruction.destinations[0], instruction.sources[0].value)
        && low.file == File::Uniform
        && is_read(low) != is_read(low.plus(1))
    {
        let word = u16::from(!is_read(low));
        instruction.sources[0] = Source::constant(bank, offset + 4 * word);
        instruction.destinations[0] = Some(low.plus(word.into()));
        instruction.modifiers.data_type = Type::U32;
        inst.destination_widths[0] = 1;
    }
}
