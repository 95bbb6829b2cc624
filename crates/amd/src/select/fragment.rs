//! Interpolation, whole-quad mode, discards and exports.
//!
//! A fragment shader starts with the helper lanes of its quads switched on, if anything needs them, and switches
//! them off after the last statement that does. Until then a discarded lane becomes a helper, so that derivatives
//! after an alpha test are still right.

use ir::{Attributes, Op, Stage, Value};

use super::Selector;
use super::subgroup::quad;
use crate::intrinsic::Intrinsic;
use crate::isa::{ExportTarget, Opcode};
use crate::mir::{File, Operand};

const EXEC: Operand = Operand::EXEC;

#[derive(Default)]
pub struct Quads {
    /// In whole-quad mode: the lanes that are not helpers.
    live: Option<Operand>,
    /// The last statement of the outermost region that needs whole quads.
    last_user: Option<Value>,
    /// A discard guards a loop that helpers might never leave, so discarded lanes must really stop.
    must_terminate: bool,
    /// After that statement helpers would waste more than it costs to switch them off. The hardware drops their exports.
    must_leave: bool,
}

impl Selector<'_> {
    pub fn enter_whole_quad_mode(&mut self) {
        if self.stage != Stage::Fragment {
            return;
        }
        let function = self.function;
        let mut has_terminated = false;
        let mut loop_follows_terminate = false;
        let mut minds_helpers = false;
        for &statement in &function.regions[function.body] {
            let mut needs_quads = false;
            let mut is_costly = false;
            let mut visit = |value: Value| {
                let is_parameter =
                    |arg: &Value| matches!(self.intrinsics.of(function, *arg), Some(Intrinsic::Parameter { .. }));
                let op = function[value].op;
                if Op::COMPUTATIONS.contains(&op) {
                    return;
                }
                needs_quads |= op.is(Attributes::QUAD)
                    || (op == Op::target_value && function.args(value).first().is_some_and(is_parameter));
                let intrinsic = self.intrinsics.of(function, value);
                is_costly |= op == Op::r#continue
                    || matches!(intrinsic, Some(Intrinsic::Image { .. } | Intrinsic::Element { .. }));
                minds_helpers |= (op.is(Attributes::EFFECT | Attributes::CONVERGENT)
                    && !op.is(Attributes::QUAD)
                    && !matches!(intrinsic, Some(Intrinsic::Export { .. })))
                    || op == Op::is_helper_invocation;
                has_terminated |= op == Op::terminate_if;
                loop_follows_terminate |= op == Op::r#continue && has_terminated;
            };
            visit(statement);
            function.inner_regions(statement).iter().for_each(|&inner| function.walk(inner, &mut visit));
            self.quads.must_leave = !needs_quads && (self.quads.must_leave || is_costly);
            if needs_quads {
                self.quads.last_user = Some(statement);
                self.quads.must_terminate = loop_follows_terminate;
            }
        }
        if self.quads.last_user.is_some() {
            self.quads.live =
                (self.quads.must_leave || minds_helpers).then(|| self.mask_op(Opcode::s_mov_b32, &[EXEC]));
            self.mask_op_to(Opcode::s_wqm_b32, EXEC, &[EXEC]);
        }
    }

    pub fn leave_whole_quad_mode_after(&mut self, statement: Value) {
        if let Some(live) = self.quads.live.take_if(|_| self.quads.last_user == Some(statement)) {
            self.mask_op_to(Opcode::s_mov_b32, EXEC, &[live]);
        }
    }

    pub fn discards_remove_lanes(&self) -> bool {
        self.quads.live.is_none() || self.quads.must_terminate
    }

    pub fn discard(&mut self, value: Value) {
        let condition = self.args(value)[0];
        let Some(live) = self.quads.live else { return self.remove_lanes(condition) };
        let discarded = self.active_lanes_where(condition);
        self.mask_op_to(Opcode::s_and_not1_b32, live, &[live, discarded]);
        self.branch(Opcode::s_cbranch_scc0, self.flow.early_exit);
        if self.quads.must_terminate && self.op(value) == Op::terminate_if {
            self.remove_lanes(condition);
        }
    }

    pub fn helpers(&mut self) -> Operand {
        self.quads.live.map_or(Operand::ZERO, |live| self.mask_op(Opcode::s_not_b32, &[live]))
    }

    /// Runs something that helpers must not do.
    pub fn without_helpers(&mut self, emit: impl FnOnce(&mut Self)) {
        let saved = self.quads.live.map(|live| self.mask_op(Opcode::s_and_saveexec_b32, &[live]));
        emit(self);
        saved.inspect(|&saved| self.mask_op_to(Opcode::s_mov_b32, EXEC, &[saved]));
    }

    pub fn parameter(&mut self, primitive_mask: Value, attribute: u8, channel: u8, is_shared: bool) -> Operand {
        self.set_m0(primitive_mask);
        let result = self.temp(if is_shared { File::WholeWave } else { File::Vgpr }, 1);
        let modifiers = &mut self.push(Opcode::lds_param_load, &[result], &[]).modifiers;
        modifiers.attribute = attribute;
        modifiers.channel = channel;
        result
    }

    /// The first lane of each quad holds the provoking vertex's value.
    pub fn flat_input(&mut self, parameter: Value) -> Operand {
        let result = self.valu(Opcode::v_mov_b32, [self.get(parameter)]);
        self.last().modifiers.dpp = Some(quad([0; 4]));
        result
    }

    pub fn export(&mut self, words: &[Value], target: ExportTarget, done: bool) -> Operand {
        let sources = [0, 1, 2, 3].map(|index| match self.operands[words[index]] {
            Operand::Off => Operand::Off,
            word => self.in_vgprs(word, 1),
        });
        let modifiers = &mut self.push(Opcode::exp, &[], &sources).modifiers;
        modifiers.target = target;
        modifiers.done = done;
        Operand::Off
    }

    /// The first export carries both colours of the even pixel of each pair, and the second those of the odd one. The
    /// hardware reads the two lanes even where only one is active.
    pub fn export_two_sources(&mut self, words: &[Value]) -> Operand {
        let pairs = [0, 1, 2, 3].map(|channel| {
            let pair = [channel, channel + 4].map(|index| self.operands[words[index]]);
            (pair != [Operand::Off; 2])
                .then(|| pair.map(|word| self.in_vgprs(if word == Operand::Off { Operand::ZERO } else { word }, 1)))
        });
        let saved = self.activate_all();
        let lane = self.lane(Operand::ZERO);
        let parity = self.valu(Opcode::v_and_b32, [1.into(), lane]);
        let is_odd = self.valu(Opcode::v_cmp_ne_u32, [Operand::ZERO, parity]);
        let mut exports = [[Operand::Off; 4]; 2];
        for (channel, pair) in pairs.into_iter().enumerate() {
            let Some([first, second]) = pair else { continue };
            let [far_first, far_second] = [first, second].map(|word| self.moved(word, quad([1, 0, 3, 2])));
            exports[0][channel] = self.whole_wave(Opcode::v_cndmask_b32, &[first, far_second, is_odd]);
            exports[1][channel] = self.whole_wave(Opcode::v_cndmask_b32, &[far_first, second, is_odd]);
        }
        self.mask_op_to(Opcode::s_mov_b32, EXEC, &[saved]);
        for (sources, index) in exports.iter().zip(0..) {
            let modifiers = &mut self.push(Opcode::exp, &[], sources).modifiers;
            modifiers.target = ExportTarget::dual_source(index);
            modifiers.done = index == 1;
        }
        Operand::Off
    }

    /// A wave without pixels must still say so. The hardware awaits a colour, unless the shader gives depth alone.
    pub fn export_nothing(&mut self) {
        if self.stage != Stage::Fragment {
            return;
        }
        let exports_colour = self.function.any(|value| match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Export { target, .. }) => target != ExportTarget::MRTZ,
            _ => false,
        });
        let target = if exports_colour { ExportTarget::mrt(0) } else { ExportTarget::MRTZ };
        self.mask_op_to(Opcode::s_mov_b32, EXEC, &[Operand::ZERO]);
        let modifiers = &mut self.push(Opcode::exp, &[], &[Operand::Off; 4]).modifiers;
        modifiers.target = target;
        modifiers.done = true;
    }
}
