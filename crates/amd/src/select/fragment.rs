//! Interpolation, whole-quad mode, discards and exports.
//!
//! A fragment shader starts with the helper lanes of its quads switched on, if anything needs them, and switches
//! them off after the last statement that does. Until then a discarded lane becomes a helper, so that derivatives
//! after an alpha test are still right.

use ir::{Attributes, Function, Op, Stage, Value};

use super::Selector;
use super::subgroup::quad;
use crate::finish::EventKind;
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{ExportTarget, Modifiers, Opcode};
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
    /// After that statement helpers would waste more than it costs to switch them off. Otherwise they may stay on,
    /// since the hardware drops their exports.
    must_leave: bool,
    /// The shader asks that helpers take part in subgroup operations.
    are_full: bool,
}

impl Quads {
    pub fn new(are_full: bool) -> Self {
        Self { are_full, ..Self::default() }
    }
}

/// What a fragment shader's instructions ask of helper lanes, gathered in their order.
#[derive(Default)]
struct Demands {
    /// As [`Quads::are_full`].
    has_full_quads: bool,
    /// Of the current statement: it reads other lanes of its quad.
    needs_quads: bool,
    /// Of the current statement: it has a loop or a texture access, which helpers should not be taken through.
    is_costly: bool,
    /// Something would go wrong if helpers took part.
    minds_helpers: bool,
    has_terminated: bool,
    loop_follows_terminate: bool,
}

impl Demands {
    fn add(&mut self, function: &Function, intrinsics: &Intrinsics, value: Value) {
        let op = function[value].op;
        if Op::COMPUTATIONS.contains(&op) {
            return;
        }
        let intrinsic = intrinsics.of(function, value);
        let is_parameter = |&arg: &Value| matches!(intrinsics.of(function, arg), Some(Intrinsic::Parameter { .. }));
        let interpolates = op == Op::target_value && function.args(value).first().is_some_and(is_parameter);
        let is_export = matches!(intrinsic, Some(Intrinsic::Export { .. } | Intrinsic::ExportTwoSources));
        let is_texture = matches!(intrinsic, Some(Intrinsic::Image { .. } | Intrinsic::Element { .. }));
        let is_observable =
            op.is(Attributes::EFFECT | Attributes::CONVERGENT) && !op.is(Attributes::QUAD) && !is_export;

        self.needs_quads |= op.is(Attributes::QUAD) || interpolates;
        self.needs_quads |= self.has_full_quads && Op::SUBGROUP_OPS.contains(&op);
        self.is_costly |= op == Op::r#continue || is_texture;
        self.minds_helpers |= is_observable || op == Op::is_helper_invocation;
        self.has_terminated |= op == Op::terminate_if;
        self.loop_follows_terminate |= op == Op::r#continue && self.has_terminated;
    }
}

impl Selector<'_> {
    pub fn enter_whole_quad_mode(&mut self) {
        if self.stage != Stage::Fragment {
            return;
        }
        let function = self.function;
        let mut demands = Demands { has_full_quads: self.quads.are_full, ..Demands::default() };
        for &statement in &function.regions[function.body] {
            demands.needs_quads = false;
            demands.is_costly = false;
            demands.add(function, self.intrinsics, statement);
            for &inner in function.inner_regions(statement).iter() {
                function.walk(inner, &mut |value| demands.add(function, self.intrinsics, value));
            }
            if demands.needs_quads {
                self.quads.last_user = Some(statement);
                self.quads.must_terminate = demands.loop_follows_terminate;
                self.quads.must_leave = false;
            } else if demands.is_costly {
                self.quads.must_leave = true;
            }
        }

        if self.quads.last_user.is_some() {
            if self.quads.must_leave || demands.minds_helpers {
                self.quads.live = Some(self.save_exec());
            }
            self.mask_op_to(Opcode::s_wqm_b32, EXEC, &[EXEC]);
        }
    }

    pub fn leave_whole_quad_mode_after(&mut self, statement: Value) {
        if self.quads.last_user == Some(statement)
            && let Some(live) = self.quads.live.take()
        {
            self.set_exec(live);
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
        match self.quads.live {
            Some(live) => self.mask_op(Opcode::s_not_b32, &[live]),
            None => Operand::ZERO,
        }
    }

    /// Runs something that helpers must not do.
    pub fn without_helpers(&mut self, emit: impl FnOnce(&mut Self)) {
        let Some(live) = self.quads.live else { return emit(self) };
        let saved = self.mask_op(Opcode::s_and_saveexec_b32, &[live]);
        emit(self);
        self.set_exec(saved);
    }

    pub fn parameter(&mut self, primitive_mask: Value, attribute: u8, channel: u8, is_shared: bool) -> Operand {
        self.set_m0(primitive_mask);
        let result = self.temp(if is_shared { File::WholeWave } else { File::Vgpr }, 1);
        let modifiers = &mut self.push(Opcode::lds_param_load, &[result], &[]).modifiers;
        modifiers.attribute = attribute;
        modifiers.channel = channel;
        result
    }

    /// The lanes of each quad hold the vertices' values.
    pub fn flat_input(&mut self, parameter: Value, vertex: u8) -> Operand {
        let result = self.valu(Opcode::v_mov_b32, [self.get(parameter)]);
        self.last().modifiers.dpp = Some(quad([vertex; 4]));
        result
    }

    /// The two halves of an interpolation that reads LDS itself. The second adds to the result of the first.
    pub fn interpolate(&mut self, args: &[Value], attribute: u8, channel: u8) -> Operand {
        self.set_m0(args[0]);
        let [i, j] = [args[1], args[2]].map(|coordinate| self.in_vgprs(self.get(coordinate), 1));
        let result = self.temp(File::Vgpr, 1);
        let modifiers = Modifiers { attribute, channel, ..Modifiers::default() };
        self.push(Opcode::v_interp_p1_f32, &[result], &[i]).modifiers = modifiers;
        self.push(Opcode::v_interp_p2_f32_gfx10, &[result], &[j, result]).modifiers = modifiers;
        result
    }

    pub fn coefficient(&mut self, primitive_mask: Value, attribute: u8, channel: u8, vertex: u8) -> Operand {
        self.set_m0(primitive_mask);
        let result = self.temp(File::Vgpr, 1);
        let imm = Modifiers::COEFFICIENTS[usize::from(vertex)];
        self.push(Opcode::v_interp_mov_f32, &[result], &[]).modifiers =
            Modifiers { attribute, channel, imm, ..Modifiers::default() };
        result
    }

    pub fn export(&mut self, words: &[Value], target: ExportTarget, done: bool, has_halves: bool) -> Operand {
        let mut sources = [Operand::Off; 4];
        for (source, &word) in sources.iter_mut().zip(words) {
            if self.operands[word] != Operand::Off {
                *source = self.in_vgprs(self.operands[word], 1);
            }
        }
        let row = words.get(4);
        if let Some(&row) = row {
            self.set_m0(row);
        }
        self.push_export(target, done, &sources);
        self.last().modifiers.compr = has_halves && self.generation.stage_io.marks_half_exports;
        self.last().modifiers.row_en = row.is_some();
        Operand::Off
    }

    fn push_export(&mut self, target: ExportTarget, done: bool, sources: &[Operand; 4]) {
        let modifiers = &mut self.push(Opcode::exp, &[], sources).modifiers;
        modifiers.target = target;
        modifiers.done = done;
    }

    /// The first export carries both colours of the even pixel of each pair, and the second those of the odd one. The
    /// hardware reads the two lanes even where only one is active.
    pub fn export_two_sources(&mut self, words: &[Value]) -> Operand {
        let mut pairs = [None; 4];
        for (pair, (&first, &second)) in pairs.iter_mut().zip(words[..4].iter().zip(&words[4..])) {
            if self.operands[first] != Operand::Off || self.operands[second] != Operand::Off {
                *pair = Some((self.in_vgprs(self.get(first), 1), self.in_vgprs(self.get(second), 1)));
            }
        }

        let saved = self.activate_all();
        let lane = self.lane(Operand::ZERO);
        let parity = self.valu(Opcode::v_and_b32, [1.into(), lane]);
        let is_odd = self.valu(Opcode::v_cmp_ne_u32, [Operand::ZERO, parity]);
        let neighbour = quad([1, 0, 3, 2]);
        let mut even_pixels = [Operand::Off; 4];
        let mut odd_pixels = [Operand::Off; 4];
        for (channel, pair) in pairs.into_iter().enumerate() {
            let Some((first, second)) = pair else { continue };
            let neighbours_first = self.moved(first, neighbour);
            let neighbours_second = self.moved(second, neighbour);
            even_pixels[channel] = self.whole_wave(Opcode::v_cndmask_b32, &[first, neighbours_second, is_odd]);
            odd_pixels[channel] = self.whole_wave(Opcode::v_cndmask_b32, &[neighbours_first, second, is_odd]);
        }
        self.set_exec(saved);
        self.push_export(ExportTarget::dual_source(0), false, &even_pixels);
        self.push_export(ExportTarget::dual_source(1), true, &odd_pixels);
        Operand::Off
    }

    /// A wave without pixels must still say so. If it has no null target, the hardware awaits a colour,
    /// unless the shader gives depth alone.
    pub fn export_nothing(&mut self) {
        if self.stage != Stage::Fragment {
            return;
        }
        let exports_colour = self.function.any(|value| match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Export { target, .. }) => target != ExportTarget::MRTZ,
            Some(Intrinsic::ExportTwoSources) => true,
            _ => false,
        });
        let target = if self.generation.stage_io.has_null_target {
            ExportTarget::NULL
        } else if exports_colour {
            ExportTarget::mrt(0)
        } else {
            ExportTarget::MRTZ
        };
        // The export also ends a critical section, whose stores must be complete by then.
        let begins_section = |value| {
            matches!(self.intrinsics.of(self.function, value), Some(Intrinsic::Control(Opcode::s_wait_event, _)))
        };
        if self.function.any(begins_section) {
            for wait in self.generation.waits.drain(&[EventKind::VectorStore]) {
                self.push(wait.opcode, &[], &[]).modifiers.imm = wait.imm;
            }
        }
        self.set_exec(Operand::ZERO);
        self.push_export(target, true, &[Operand::Off; 4]);
    }
}
