//! Drops the moves that allocation made idle, and the branches and exec changes that were there only for them.

use ir::{Arena, Handle, SideTable};

use crate::isa::Opcode::{self, *};
use crate::isa::{Flags, Format, Reg, WaveSize};
use crate::mir::{BlockId, Code, Inst, Operand, Unit, on_masks};
use crate::regalloc::Registers;

const EXEC: Operand = Operand::EXEC;

/// Running this many instructions for no lane costs less than a branch round them.
const SHORT_SKIP: usize = 6;

/// The instructions in order. Each comes with its label, if a branch goes to it.
pub type Stream<'code> = Vec<(Option<BlockId>, &'code mut Inst)>;

struct Tidier<'a, 'code> {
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

pub fn tidy<'code>(code: &'code mut Code, registers: &Registers, uses: &mut Arena<Unit, u32>) -> Stream<'code> {
    let mut references = SideTable::with_len(code.blocks.len());
    code.blocks.values().filter_map(|block| block.insts.last()?.target).for_each(|target| references[target] += 1);
    for block in code.blocks.values_mut() {
        if let Some(runs) = block.runs {
            block.insts.iter_mut().for_each(|inst| inst.runs = runs);
        }
    }
    let out = Vec::with_capacity(code.inst_count());
    let mut tidier =
        Tidier { wave: code.wave, registers, uses, references, aliases: SideTable::default(), label: None, out };
    let mut blocks = Vec::from_iter(code.blocks.values_mut().map(|block| &mut block.insts[..]));
    for &block in &code.layout {
        tidier.begin(block);
        std::mem::take(&mut blocks[block.index()]).iter_mut().for_each(|inst| tidier.push(inst));
    }
    for (_, inst) in &mut tidier.out {
        while let Some(alias) = inst.target.and_then(|target| tidier.aliases[target]) {
            inst.target = Some(alias);
        }
    }
    tidier.out
}

fn opposite(branch: Opcode) -> Option<Opcode> {
    let pairs =
        [[s_cbranch_scc0, s_cbranch_scc1], [s_cbranch_vccz, s_cbranch_vccnz], [s_cbranch_execz, s_cbranch_execnz]];
    pairs.into_iter().find_map(|[a, b]| (branch == a).then_some(b).or((branch == b).then_some(a)))
}

impl<'code> Tidier<'_, 'code> {
    fn register(&self, operand: Operand) -> Option<Reg> {
        self.registers[operand.units().next()?]
    }

    fn begin(&mut self, block: BlockId) {
        while self.shorten_branch_to(block) {
            self.references[block] -= 1;
        }
        if self.references[block] > 0 {
            self.aliases[block] = Some(*self.label.get_or_insert(block)).filter(|&label| label != block);
        }
    }

    /// Removes one branch to the block that begins here, if it can.
    fn shorten_branch_to(&mut self, block: BlockId) -> bool {
        let is_harmless = |inst: &Inst| {
            let format = inst.opcode.format();
            !inst.writes_exec()
                && (format.is_salu()
                    || (format.is_valu() && !inst.opcode.has(Flags::SCALAR_DEF | Flags::TRANSCENDENTAL)))
        };
        let skipped = self
            .out
            .iter()
            .rev()
            .take(SHORT_SKIP)
            .take_while(|(label, inst)| label.is_none() && is_harmless(inst))
            .count();
        match &mut self.out[..] {
            [.., (_, last)] if last.target == Some(block) => self.pop(),
            [.., (_, test), (None, jump)]
                if test.target == Some(block) && jump.opcode == s_branch && self.label.is_none() =>
            {
                let Some(opcode) = opposite(test.opcode) else { return false };
                test.opcode = opcode;
                test.target = jump.target;
                self.pop();
            }
            out => {
                let is_skip =
                    |&index: &usize| out[index].1.opcode == s_cbranch_execz && out[index].1.target == Some(block);
                let Some(index) = out.len().checked_sub(skipped + 1).filter(is_skip) else { return false };
                self.out[index].0 = self.out.remove(index).0;
            }
        }
        true
    }

    /// Its label passes to the next instruction.
    fn pop(&mut self) {
        let Some((label, inst)) = self.out.pop() else { return };
        inst.read_units().for_each(|unit| self.uses[unit] -= 1);
        if let Some(label) = label
            && let Some(later) = self.label.replace(label)
        {
            self.aliases[later] = Some(label);
        }
    }

    fn push(&mut self, inst: &'code mut Inst) {
        let is_idle = |(to, from): (Operand, Operand)| {
            from == Operand::Off || self.register(to).is_some_and(|to| self.register(from) == Some(to))
        };
        let is_unreachable =
            self.label.is_none() && self.out.last().is_some_and(|(_, last)| matches!(last.opcode, s_branch | s_endpgm));
        if is_unreachable || inst.as_move().is_some_and(is_idle) {
            inst.target.inspect(|&target| self.references[target] -= 1);
            return;
        }
        if inst.defs.contains(&EXEC) || inst.opcode == s_endpgm {
            self.merge_exec_changes(inst);
        } else if matches!(inst.opcode, s_cbranch_scc0 | s_cbranch_scc1) && self.tests_fresh_vcc() {
            inst.opcode = if inst.opcode == s_cbranch_scc0 { s_cbranch_vccz } else { s_cbranch_vccnz };
            self.pop();
        }
        self.out.push((self.label.take(), inst));
    }

    fn merge_exec_changes(&mut self, inst: &mut Inst) {
        let wave = self.wave;
        let is = |inst: &Inst, opcode| inst.opcode == on_masks(opcode, wave);
        while !inst.srcs.contains(&EXEC) && self.out.last().is_some_and(|(_, last)| last.defs.contains(&EXEC)) {
            self.pop();
        }
        match &self.out[..] {
            _ if self.label.is_some() => {}
            // Nothing was left to do for the lanes that leave.
            [.., (_, save)]
                if save.opcode.has(Flags::WRITES_EXEC)
                    && is(inst, s_and_not1_b32)
                    && *inst.srcs == [save.defs[0], EXEC]
                    && save.written_units().all(|unit| self.uses[unit] == 1) =>
            {
                inst.opcode =
                    on_masks(if is(save, s_and_saveexec_b32) { s_and_not1_b32 } else { s_and_b32 }, self.wave);
                inst.srcs = [EXEC, save.srcs[0]].as_slice().into();
                inst.read_units().for_each(|unit| self.uses[unit] += 1);
                self.pop();
            }
            // The second side of an `if` is empty.
            [.., (_, save), (None, flip)] if is(inst, s_or_b32) && save.as_move() == Some((inst.srcs[1], EXEC)) => {
                if let Some((EXEC, others)) = flip.as_move() {
                    inst.srcs[1] = others;
                    inst.read_units().for_each(|unit| self.uses[unit] += 1);
                    self.pop();
                    self.pop();
                }
            }
            _ => {}
        }
    }

    /// Whether the last instruction only tests the VCC of a comparison, which has no bits set for inactive lanes.
    fn tests_fresh_vcc(&self) -> bool {
        let Some(((None, test), earlier)) = self.out.split_last() else { return false };
        if self.label.is_some() || *test.defs != [Operand::NULL] || self.register(test.srcs[0]) != Some(Reg::VCC) {
            return false;
        }
        let ends_search = |(label, inst): &&(Option<BlockId>, &mut Inst)| {
            label.is_some() || inst.writes_exec() || inst.defs.contains(&test.srcs[0])
        };
        let writer = earlier.iter().rev().take(16).find(ends_search);
        writer.is_some_and(|(_, inst)| inst.opcode.format() == Format::Vopc && inst.defs[0] == test.srcs[0])
    }
}
