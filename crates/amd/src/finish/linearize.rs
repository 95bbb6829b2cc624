//! Lays the blocks of allocated code end to end. On the way it drops the moves that allocation made idle, and the
//! branches and changes of exec that were there only for them. Keeps the counts of uses up to date for lane masks.

use ir::{Arena, Handle, SideTable};

use crate::isa::Opcode::*;
use crate::isa::{Flags, Format, Reg, WaveSize};
use crate::mir::{BlockId, Code, Inst, Operand, Unit};
use crate::regalloc::Registers;

const EXEC: Operand = Operand::EXEC;

/// Running this many instructions for no lane costs less than a branch round them.
const SHORT_SKIP: usize = 6;
/// How far back the comparison that made a branch's condition is looked for.
const COMPARISON_REACH: usize = 16;

pub struct Entry<'code> {
    /// Only an instruction that some branch goes to has one.
    pub label: Option<BlockId>,
    pub inst: &'code mut Inst,
}

/// The instructions in the order of their addresses.
pub type Stream<'code> = Vec<Entry<'code>>;

struct Linearizer<'a, 'code> {
    wave: WaveSize,
    registers: &'a Registers,
    uses: &'a mut Arena<Unit, u32>,
    /// How many branches go to each block.
    references: SideTable<BlockId, u32>,
    /// Blocks that begin at one address share the first one's label.
    aliases: SideTable<BlockId, Option<BlockId>>,
    /// The label of the next instruction.
    label: Option<BlockId>,
    out: Stream<'code>,
}

pub fn linearize<'code>(code: &'code mut Code, registers: &Registers, uses: &mut Arena<Unit, u32>) -> Stream<'code> {
    let mut references = SideTable::with_len(code.blocks.len());
    for block in code.blocks.values_mut() {
        if let Some(target) = block.insts.last().and_then(|last| last.target) {
            references[target] += 1;
        }
        if let Some(runs) = block.runs {
            for inst in &mut block.insts {
                inst.runs = runs;
            }
        }
    }

    let mut linearizer = Linearizer {
        wave: code.wave,
        registers,
        uses,
        references,
        aliases: SideTable::default(),
        label: None,
        out: Vec::with_capacity(code.inst_count()),
    };
    // The blocks are borrowed all at once, and then handed over in the order of the layout.
    let mut blocks: Vec<_> = code.blocks.values_mut().map(|block| &mut block.insts[..]).collect();
    for &block in &code.layout {
        linearizer.begin(block);
        for inst in std::mem::take(&mut blocks[block.index()]) {
            linearizer.push(inst);
        }
    }

    for Entry { inst, .. } in &mut linearizer.out {
        while let Some(alias) = inst.target.and_then(|target| linearizer.aliases[target]) {
            inst.target = Some(alias);
        }
    }
    linearizer.out
}

/// Whether an instruction is cheap, and does no harm when no lane is active.
fn can_run_without_lanes(inst: &Inst) -> bool {
    let format = inst.opcode.format();
    let is_plain_valu = format.is_valu() && !inst.opcode.has(Flags::SCALAR_DEF | Flags::TRANSCENDENTAL | Flags::MATRIX);
    !inst.writes_exec() && inst.opcode != s_barrier_signal && (format.is_salu() || is_plain_valu)
}

impl<'code> Linearizer<'_, 'code> {
    fn register(&self, operand: Operand) -> Option<Reg> {
        self.registers[operand.units().next()?]
    }

    fn begin(&mut self, block: BlockId) {
        while self.remove_branch_to(block) {
            self.references[block] -= 1;
        }
        if self.references[block] > 0 {
            match self.label {
                Some(label) => self.aliases[block] = Some(label),
                None => self.label = Some(block),
            }
        }
    }

    /// Removes one branch to the block that begins here, if it can.
    fn remove_branch_to(&mut self, block: BlockId) -> bool {
        match &mut self.out[..] {
            // A branch to the next instruction.
            [.., last] if last.inst.target == Some(block) => {
                self.pop();
                true
            }
            // A conditional branch over a jump becomes the opposite branch.
            [.., Entry { inst: test, .. }, Entry { label: None, inst: jump }]
                if test.target == Some(block) && jump.opcode == s_branch && self.label.is_none() =>
            {
                let Some(inverse) = test.opcode.info().inverse else { return false };
                test.opcode = inverse;
                test.target = jump.target;
                self.pop();
                true
            }
            _ => self.remove_short_skip_to(block),
        }
    }

    /// Removes an `s_cbranch_execz` over a few harmless instructions.
    fn remove_short_skip_to(&mut self, block: BlockId) -> bool {
        let is_harmless = |entry: &&Entry| entry.label.is_none() && can_run_without_lanes(entry.inst);
        let skipped = self.out.iter().rev().take(SHORT_SKIP).take_while(is_harmless).count();
        let Some(index) = self.out.len().checked_sub(skipped + 1) else { return false };
        let skip = &self.out[index].inst;
        if skip.opcode != s_cbranch_execz || skip.target != Some(block) {
            return false;
        }
        let removed = self.out.remove(index);
        self.out[index].label = removed.label;
        true
    }

    /// Removes the last instruction. Its label passes to the next.
    fn pop(&mut self) {
        let Some(Entry { label, inst }) = self.out.pop() else { return };
        for unit in inst.read_units() {
            self.uses[unit] -= 1;
        }
        if let Some(label) = label
            && let Some(later) = self.label.replace(label)
        {
            self.aliases[later] = Some(label);
        }
    }

    fn push(&mut self, inst: &'code mut Inst) {
        let is_unreachable =
            self.label.is_none() && self.out.last().is_some_and(|last| last.inst.opcode.has(Flags::NO_FALL_THROUGH));
        if is_unreachable || self.is_idle_move(inst) {
            if let Some(target) = inst.target {
                self.references[target] -= 1;
            }
            return;
        }
        if inst.defs.contains(&EXEC) || inst.opcode == s_endpgm {
            self.merge_exec_changes(inst);
        } else if matches!(inst.opcode, s_cbranch_scc0 | s_cbranch_scc1) && self.tests_fresh_vcc() {
            inst.opcode = if inst.opcode == s_cbranch_scc0 { s_cbranch_vccz } else { s_cbranch_vccnz };
            self.pop();
        }
        self.out.push(Entry { label: self.label.take(), inst });
    }

    fn is_idle_move(&self, inst: &Inst) -> bool {
        let Some((to, from)) = inst.as_move() else { return false };
        from == Operand::Off || self.register(to).is_some_and(|to| self.register(from) == Some(to))
    }

    /// Folds the changes of exec just before `inst` into it.
    fn merge_exec_changes(&mut self, inst: &mut Inst) {
        // A value of exec that nothing reads.
        while !inst.srcs.contains(&EXEC) && self.out.last().is_some_and(|last| last.inst.defs.contains(&EXEC)) {
            self.pop();
        }
        if self.label.is_some() {
            return;
        }
        let wave = self.wave;
        match &self.out[..] {
            // The first side of an `if` is empty, so exec can go straight to the lanes of the second.
            [.., Entry { inst: save, .. }]
                if save.opcode.has(Flags::WRITES_EXEC)
                    && inst.opcode == s_and_not1_b32.on_masks(wave)
                    && *inst.srcs == [save.defs[0], EXEC]
                    && save.written_units().all(|unit| self.uses[unit] == 1) =>
            {
                let opcode = if save.opcode == s_and_saveexec_b32.on_masks(wave) { s_and_not1_b32 } else { s_and_b32 };
                inst.opcode = opcode.on_masks(wave);
                inst.srcs = [EXEC, save.srcs[0]].as_slice().into();
                self.add_uses(inst);
                self.pop();
            }
            // The second side is empty, so its lanes can join those of the first without being active alone.
            [.., Entry { inst: save, .. }, Entry { label: None, inst: flip }]
                if inst.opcode == s_or_b32.on_masks(wave) && save.as_move() == Some((inst.srcs[1], EXEC)) =>
            {
                if let Some((EXEC, others)) = flip.as_move() {
                    inst.srcs[1] = others;
                    self.add_uses(inst);
                    self.pop();
                    self.pop();
                }
            }
            _ => {}
        }
    }

    fn add_uses(&mut self, inst: &Inst) {
        for unit in inst.read_units() {
            self.uses[unit] += 1;
        }
    }

    /// Whether the last instruction only tests the VCC of a comparison, which has no bits set for inactive lanes.
    fn tests_fresh_vcc(&self) -> bool {
        let Some((Entry { label: None, inst: test }, earlier)) = self.out.split_last() else { return false };
        if self.label.is_some() || *test.defs != [Operand::NULL] || self.register(test.srcs[0]) != Some(Reg::VCC) {
            return false;
        }
        let mask = test.srcs[0];
        let ends_search =
            |entry: &&Entry| entry.label.is_some() || entry.inst.writes_exec() || entry.inst.defs.contains(&mask);
        let writer = earlier.iter().rev().take(COMPARISON_REACH).find(ends_search);
        writer.is_some_and(|writer| writer.inst.opcode.format() == Format::Vopc && writer.inst.defs[0] == mask)
    }
}
