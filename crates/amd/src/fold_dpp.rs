//! Lets an instruction read another lane itself, in place of the `v_mov_b32` that did so for it. Needs
//! [`Code::uses`], and leaves the moves for dead-code removal.

use ir::Arena;

use crate::isa::{Dpp, Flags, Format, Isa, Omod, Opcode, Type};
use crate::mir::{Code, File, Inst, Operand, Temporaries, Unit};

/// Only so many of the latest moves are folded, since each keeps its source alive.
const MAX_MOVES: usize = 12;

#[derive(Clone, Copy)]
struct Move {
    result: Unit,
    source: Unit,
    dpp: Dpp,
}

pub fn fold_dpp(code: &mut Code) -> bool {
    let Code { blocks, temps, uses, generation, .. } = code;
    let mut progress = false;
    let mut moves = Vec::<Move>::new();
    for block in blocks.values_mut() {
        moves.clear();
        for inst in &mut block.insts {
            if !moves.is_empty() {
                progress |= fold(inst, &moves, temps, uses, generation.isa);
                let is_changed =
                    |known: &Move| inst.written_units().any(|unit| [known.source, known.result].contains(&unit));
                moves.retain(|known| !inst.writes_exec() && !is_changed(known));
            }
            if let Some(new) = Move::of(inst, temps) {
                moves.insert(0, new);
                moves.truncate(MAX_MOVES);
            }
        }
    }
    progress
}

impl Move {
    /// One that writes every active lane.
    fn of(inst: &Inst, temps: &Temporaries) -> Option<Self> {
        let dpp = inst.modifiers.dpp.filter(|dpp| dpp.bound_ctrl && dpp.row_mask & dpp.bank_mask == 0xf)?;
        let (Opcode::v_mov_b32, &[result], &[source]) = (inst.opcode, &inst.defs[..], &inst.srcs[..]) else {
            return None;
        };
        let [result, source] = [vgpr(result, temps)?, vgpr(source, temps)?];
        (result != source).then_some(Self { result, source, dpp })
    }
}

fn vgpr(operand: Operand, temps: &Temporaries) -> Option<Unit> {
    match operand {
        Operand::Temp(unit, 1) if temps.file(unit) == File::Vgpr => Some(unit),
        _ => None,
    }
}

/// Whether an instruction has a form with DPP. All its sources must then be VGPRs.
fn can_take_dpp(inst: &Inst, temps: &Temporaries, isa: &Isa) -> bool {
    let info = inst.opcode.info();
    let is_short = info.format == Format::Vop2 && !inst.modifiers.clamp && inst.modifiers.omod == Omod::None;
    let has_long_form = isa.has_half_registers && (info.format == Format::Vop2 || inst.opcode == Opcode::v_fma_f32);
    (is_short || has_long_form)
        && inst.modifiers.dpp.is_none()
        && !info.flags.intersects(Flags::TIED | Flags::SHORT_ONLY)
        && info.defs.iter().chain(info.srcs).all(|ty| matches!(ty, Type::F32 | Type::B32))
        && inst.srcs.iter().all(|&src| vgpr(src, temps).is_some())
}

fn fold(inst: &mut Inst, moves: &[Move], temps: &Temporaries, uses: &mut Arena<Unit, u32>, isa: &Isa) -> bool {
    if !can_take_dpp(inst, temps, isa) {
        return false;
    }
    // Only the first source can come from another lane.
    let swapped = inst.opcode.info().swapped;
    let places = if swapped.is_some() { 0..2 } else { 0..1 };
    let move_at = |place: usize| moves.iter().find(|known| inst.srcs[place] == Operand::Temp(known.result, 1));
    let candidates = places.filter_map(|place| Some((place, *move_at(place)?)));
    // The move with the fewest readers left is the likeliest to be freed.
    let Some((place, known)) = candidates.min_by_key(|(_, known)| uses[known.result]) else { return false };
    if let (1, Some(swapped)) = (place, swapped) {
        let exchange = |bits: u8| bits & !0b11 | (bits & 1) << 1 | (bits >> 1) & 1;
        inst.opcode = swapped;
        inst.srcs.swap(0, 1);
        inst.modifiers.neg = exchange(inst.modifiers.neg);
        inst.modifiers.abs = exchange(inst.modifiers.abs);
    }
    inst.srcs[0] = Operand::Temp(known.source, 1);
    inst.modifiers.dpp = Some(known.dpp);
    uses[known.result] -= 1;
    true
}
