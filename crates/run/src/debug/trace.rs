//! Records what one invocation assigns and prints, and its first fault of each kind.

use ir::{Imm, Op, OriginId, Shader, SideTable, Value, VarId};

use super::faults::{Detector, Fault};
use super::{Components, components, printf};
use crate::interpreter::Step;

/// After this many, assignments are only counted, except for a few after each fault.
const MAX_ASSIGNMENTS: usize = 20_000;
const KEPT_AFTER_FAULT: usize = 100;

/// For each loop of the source that is under way, the outermost first: its iteration, counting from zero.
pub type Iterations = Vec<u32>;

pub struct Assignment {
    pub origin: OriginId,
    /// As the source would write it, with the values of its indices: `hits[2].normal.xy`.
    pub name: String,
    pub value: Components,
    pub iterations: Iterations,
}

pub struct TracedFault {
    pub fault: Fault,
    pub iterations: Iterations,
    /// How many of the recorded assignments come before it.
    pub position: usize,
}

pub struct Tracer {
    invocation: usize,
    detector: Detector,
    /// The stores that the source makes, rather than the front end.
    is_shown: SideTable<Value, bool>,
    /// The other loops stand for a `switch`, or for a function with an early `return`.
    can_repeat: SideTable<Value, bool>,
    room: usize,
    pub assignments: Vec<Assignment>,
    pub omitted_assignments: u64,
    pub faults: Vec<TracedFault>,
    pub printer: printf::Printer,
    pub discarded_at: Option<OriginId>,
}

impl Tracer {
    /// `has_line` tells whether code comes from a line of the source.
    pub fn new(shader: &Shader, invocation: usize, has_line: impl Fn(OriginId) -> bool) -> Self {
        let function = &shader.function;
        let mut is_hidden = SideTable::<VarId, bool>::default();
        for &variable in &shader.debug_info.temporaries {
            is_hidden[variable] = true;
        }
        let mut can_repeat = SideTable::default();
        let mut is_shown = SideTable::default();
        function.walk(function.body, &mut |value| {
            if function[value].op == Op::store_deref {
                let variable = shader.root_variable(function.args(value)[0]);
                is_shown[value] =
                    has_line(function[value].origin) && variable.is_none_or(|variable| !is_hidden[variable]);
            }
            if let Some(body) = function.loop_body(value) {
                can_repeat[value] = function.has_loop_jump(body, Op::r#continue);
            }
        });
        Self {
            invocation,
            detector: Detector::new(shader),
            is_shown,
            can_repeat,
            room: MAX_ASSIGNMENTS,
            assignments: Vec::new(),
            omitted_assignments: 0,
            faults: Vec::new(),
            printer: printf::Printer::default(),
            discarded_at: None,
        }
    }

    pub fn observe(&mut self, step: &Step) {
        // What a discarded pixel does for its neighbours' sake is none of its own doing.
        let Some(lane) = step.lane_of(self.invocation).filter(|&lane| !step.is_helper(lane)) else { return };
        for cause in self.detector.causes(step, lane) {
            if self.faults.iter().all(|known| known.fault.cause.kind() != cause.kind()) {
                let fault = Fault::of(cause, step, lane);
                self.faults.push(TracedFault {
                    fault,
                    iterations: self.iterations(step),
                    position: self.assignments.len(),
                });
                self.room = self.room.max(KEPT_AFTER_FAULT);
            }
        }
        let function = &step.shader().function;
        match function[step.value].op {
            Op::store_deref => self.record_store(step, lane),
            Op::printf => self.printer.print(step, lane),
            Op::terminate_if | Op::demote_if if step.cells(function.args(step.value)[0], lane).eq([Some(1)]) => {
                self.discarded_at = Some(function[step.value].origin);
            }
            _ => {}
        }
    }

    fn iterations(&self, step: &Step) -> Iterations {
        step.open_loops().iter().filter(|open| self.can_repeat[open.statement]).map(|open| open.iteration).collect()
    }

    fn record_store(&mut self, step: &Step, lane: usize) {
        let shader = step.shader();
        let store = &shader.function[step.value];
        let (&[deref, stored], Imm::Index(mask)) = (shader.function.args(step.value), store.imm) else { return };
        let Some(scalar) = shader.types[shader.pointee(deref).ty].scalar() else { return };
        if !self.is_shown[step.value] {
            return;
        }
        if self.room == 0 {
            self.omitted_assignments += 1;
            return;
        }
        let mut name = path(step, deref, lane);
        if name.is_empty() {
            return;
        }
        let is_written = |component: usize| mask >> component & 1 != 0;
        if mask != shader.function.shape(stored).full_mask() {
            name.push('.');
            name.extend(
                "xyzw".char_indices().filter(|&(component, _)| is_written(component)).map(|(_, letter)| letter),
            );
        }
        let written = step.cells(stored, lane).enumerate().filter(|&(component, _)| is_written(component));
        let value = components(written.map(|(_, cell)| cell), scalar);
        self.assignments.push(Assignment { origin: store.origin, name, value, iterations: self.iterations(step) });
        self.room -= 1;
    }
}

fn path(step: &Step, deref: Value, lane: usize) -> String {
    let shader = step.shader();
    let mut text = String::new();
    for link in shader.deref_path(deref) {
        match shader.function[link].op {
            Op::deref_var => text += &shader.variables[shader.pointee(link).variable()].name,
            Op::deref_cast => text += &shader.types.name(shader.pointee(link).ty),
            Op::deref_struct => {
                // A block without an instance name has nothing before the dot.
                if !text.is_empty() {
                    text.push('.');
                }
                text += &shader.member(link).name;
            }
            _ => match step.cells(shader.function.args(link)[1], lane).next().flatten() {
                Some(index) => text += &format!("[{}]", index as i32),
                None => text += "[undefined]",
            },
        }
    }
    text
}
