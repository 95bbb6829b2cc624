//! What only some stages have: interpolation, discards and a fragment's results; vertex handles and geometry output.

use ir::{Clock, Op, Stage, Value};
use nvidia_isa::{
    Comparison, Flags, Instruction, Interpolation, Location, Opcode, Output, Pixel, Source, Special, Type,
};

use super::Selector;
use crate::intrinsic::Intrinsic;
use crate::mir::{Class, Role, instruction, number, unit_of};

impl Selector<'_> {
    pub fn pixel(&mut self, pixel: Pixel) -> Source {
        self.produce(Instruction::new(Opcode::Pixld).with(pixel), Role::Pure)
    }

    pub fn interpolate(&mut self, value: Value, address: u32, is_flat: bool, location: Location) -> Source {
        let offset = self.args(value).first().map_or(Source::ZERO, |&offset| self.register_of(offset));
        let mode = if is_flat { Interpolation::Constant } else { Interpolation::Pass };
        self.produce(instruction(Opcode::Ipa, &[number(address), offset]).with(mode).with(location), Role::Pure)
    }

    pub fn at_vertices(&mut self, value: Value, address: u32, is_third: bool) {
        let vertices = if is_third { Flags::THIRD_VERTEX } else { Flags::empty() };
        let pair = self.produce(instruction(Opcode::Ldtram, &[number(address)]).with(vertices), Role::Pure);
        self.define_run(value, pair);
    }

    /// `KILL` leaves the thread running as a helper, which is all that most discards need.
    pub fn discard(&mut self, value: Value) {
        let condition = self.get(self.args(value)[0]);
        if self.shader.stage != Stage::Fragment {
            self.push(Instruction::new(Opcode::Exit).guarded(condition), Role::Control);
            return;
        }
        self.push(Instruction::new(Opcode::Kill).guarded(condition), Role::Writes);
        if self.op(value) == Op::terminate_if && self.kills_must_exit() {
            self.push(Instruction::new(Opcode::Exit).guarded(condition), Role::Control);
        }
    }

    /// Whether a discarded thread that ran on could hang the warp, fault, or be seen by the others.
    fn kills_must_exit(&mut self) -> bool {
        let is_unsafe = |value: Value| match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Load(access)) => access.space.is_global(),
            _ => {
                let op = self.function[value].op;
                op == Op::r#loop || (Op::SUBGROUP_OPS.contains(&op) && !op.is(ir::Attributes::QUAD))
            }
        };
        *self.kills_must_exit.get_or_insert_with(|| self.function.any(is_unsafe))
    }

    pub fn is_helper(&mut self, value: Value) {
        let is_killed = self.produce(Instruction::new(Opcode::S2r).with(Special::ThreadKill), Role::Reads);
        let is_helper =
            self.test(instruction(Opcode::Isetp, &[is_killed, Source::ZERO, Source::TRUE]).with(Comparison::Ne));
        self.define(value, is_helper);
    }

    /// Ends a fragment shader, with its outputs in the registers from `R0` on.
    pub fn results(&mut self, outputs: &[Value]) {
        if outputs.is_empty() {
            self.push(Instruction::new(Opcode::Exit), Role::Control);
            return;
        }
        let first = self.code.temporary(Class::General, outputs.len() as u8);
        let tuple = self.code.temps.units[unit_of(first)];
        self.code.temps.tuples[tuple].fixed = Some(0);
        for (&output, index) in outputs.iter().zip(0..) {
            self.copy(first.plus(index), self.words_of(output)[0]);
        }
        self.push(instruction(Opcode::Exit, &[first.into()]), Role::Control).source_widths[0] = outputs.len() as u8;
    }

    pub fn vertex_handle(&mut self, number: Value) -> Source {
        let number = self.register_of(number);
        self.produce(instruction(Opcode::Isberd, &[number]).with(Type::U8), Role::Pure)
    }

    pub fn physical_address(&mut self, value: Value, address: u32, is_output: bool) -> Source {
        let sources = [self.register_of(self.args(value)[0]), number(address)];
        let direction = if is_output { Flags::OUTPUT } else { Flags::empty() };
        self.produce(instruction(Opcode::Al2p, &sources).with(direction), Role::Pure)
    }

    pub fn out(&mut self, handle: Value, output: Output, stream: u32) -> Source {
        let is_only_user = self.facts[handle].uses == 1;
        let handle = self.register_of(handle);
        if output == Output::Final {
            self.push(instruction(Opcode::Out, &[handle]), Role::Writes);
            return Source::ZERO;
        }
        // A vertex and the end of its strip are one instruction.
        if let Some(last) = self.code.blocks[self.block].insts.last_mut().map(|inst| &mut inst.instruction)
            && (last.opcode, last.modifiers.output, output) == (Opcode::Out, Output::Emit, Output::Cut)
            && last.sources[1] == number(stream)
            && last.destinations[0] == handle.register()
            && is_only_user
        {
            last.modifiers.output = Output::EmitThenCut;
            return handle;
        }
        let stream = if output == Output::Cut { Source::ZERO } else { number(stream) };
        self.produce(instruction(Opcode::Out, &[handle, stream]).with(output), Role::Writes)
    }

    pub fn clock(&mut self, value: Value, Clock { realtime }: Clock) {
        let special = if realtime { Special::TimerLow } else { Special::ClockLow };
        let time = self.produce(Instruction::new(Opcode::Cs2r).with(special).with(Type::U64), Role::Control);
        self.define_run(value, time);
    }
}
