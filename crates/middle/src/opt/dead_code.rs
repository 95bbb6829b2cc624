//! Removes what no effect depends on: instructions, results and parameters, whole branches and loops, and stores to
//! locals that nothing reads. A loop is assumed to end, unless it may be waiting for another invocation's store.
//!
//! A scan from the end meets most uses before their definitions. What it cannot settle in passing, which is control
//! flow and whatever a later iteration needs, goes through a work list.

use ir::*;
use smallvec::SmallVec;

pub fn dead_code(shader: &mut Shader) -> bool {
    let function = &shader.function;
    let mut marker = Marker {
        shader,
        states: Arena::with_len(function.insts.len()),
        passed: Vec::new(),
        jumps: SideTable::with_len(function.controls.len()),
        stores: SideTable::default(),
        is_read: SideTable::default(),
        work: Vec::new(),
        dead: 0,
    };
    marker.scan(function.body, None, None);
    marker.work_off();
    let Marker { states, jumps, dead, .. } = marker;
    let body = function.body;
    if dead > 0 {
        sweep(&mut shader.function, body, &|value| states[value] == LIVE, &jumps);
    }
    dead > 0
}

/// [`UNSEEN`], [`LIVE`], or [`PASSED`] plus a place in [`Marker::passed`].
type State = u32;
const UNSEEN: State = 0;
const LIVE: State = 1;
const PASSED: State = 2;

/// The jumps that give an `if` or `loop` its results and parameters.
type Jumps = SideTable<ControlId, SmallVec<[Value; 4]>>;

/// A value that the scan has left for the work list.
#[derive(Clone, Copy)]
struct Passed {
    value: Value,
    /// The `if` or `loop` that holds an instruction, or defines a phi.
    parent: Option<Value>,
    /// Of a phi.
    position: u32,
}

struct Marker<'a> {
    shader: &'a Shader,
    states: Arena<Value, State>,
    passed: Vec<Passed>,
    jumps: Jumps,
    /// The stores to each local, which wait for a load of it to be live.
    stores: SideTable<VarId, Vec<Value>>,
    is_read: SideTable<VarId, bool>,
    work: Vec<Passed>,
    /// How many of the passed values have not been marked since.
    dead: usize,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        if let Some(place) = std::mem::replace(&mut self.states[value], LIVE).checked_sub(PASSED) {
            self.revive(place);
        }
    }

    #[cold]
    fn revive(&mut self, place: u32) {
        self.work.push(self.passed[place as usize]);
        self.dead -= 1;
    }

    fn pass(&mut self, passed: Passed) {
        if self.states[passed.value] == UNSEEN {
            self.states[passed.value] = PASSED + self.passed.len() as u32;
            self.passed.push(passed);
            self.dead += 1;
        } else {
            self.work.push(passed);
        }
    }

    fn local(&self, access: Value) -> Option<VarId> {
        let deref = self.shader.function.args(access)[0];
        (self.shader.pointee(deref).mode == Mode::Temp).then(|| self.shader.root_variable(deref))?
    }

    fn scan(&mut self, region: RegionId, parent: Option<Value>, innermost_loop: Option<Value>) {
        let function = &self.shader.function;
        let mut holds_live = false;
        for &value in function.regions[region].iter().rev() {
            let op = function[value].op;
            let is_live = match op {
                Op::r#if | Op::r#loop => {
                    self.scan_control(value, if op == Op::r#loop { Some(value) } else { innermost_loop });
                    false
                }
                Op::r#yield | Op::r#break | Op::r#continue => {
                    self.scan_jump(value, if op == Op::r#yield { parent } else { innermost_loop });
                    false
                }
                Op::store_deref if let Some(local) = self.local(value) => {
                    self.stores[local].push(value);
                    self.is_read[local]
                }
                _ if self.states[value] == LIVE || op.is(Attributes::EFFECT) => true,
                _ if op.is(Attributes::READS) => self.scan_unused_load(value, innermost_loop),
                _ => false,
            };
            if is_live {
                self.states[value] = LIVE;
                self.mark_operands(value);
                holds_live = true;
            } else {
                self.pass(Passed { value, parent, position: 0 });
                self.work_off();
            }
        }
        parent.filter(|_| holds_live).into_iter().for_each(|parent| self.mark(parent));
    }

    /// Tells whether the load must be made all the same. If its loop's exit needs it, the loop keeps it alive.
    fn scan_unused_load(&mut self, load: Value, innermost_loop: Option<Value>) -> bool {
        let access = self.shader.load_access(load);
        if let Some(waiting) = innermost_loop.filter(|_| access.contains(Access::COHERENT)) {
            self.mark(waiting);
        }
        access.contains(Access::VOLATILE)
    }

    fn scan_control(&mut self, value: Value, innermost_loop: Option<Value>) {
        let function = &self.shader.function;
        let control = function.control(value).expect("an if or a loop");
        control.regions.iter().rev().for_each(|&inner| self.scan(inner, Some(value), innermost_loop));
        for phis in [&control.params, &control.results] {
            for (&phi, position) in phis.iter().zip(0..) {
                self.pass(Passed { value: phi, parent: Some(value), position });
            }
        }
    }

    fn scan_jump(&mut self, jump: Value, target: Option<Value>) {
        let function = &self.shader.function;
        let id = target.and_then(|target| function.control_id(target)).expect("a target");
        self.jumps[id].push(jump);
        for (&arg, &phi) in function.args(jump).iter().zip(&function.controls[id].results) {
            if self.states[phi] == LIVE && function[jump].op != Op::r#continue {
                self.mark(arg);
            }
        }
    }

    #[inline(always)]
    fn mark_operands(&mut self, value: Value) {
        let function = &self.shader.function;
        function.args(value).iter().for_each(|&arg| self.mark(arg));
        if function[value].op == Op::load_deref {
            self.mark_stores(value);
        }
    }

    fn mark_stores(&mut self, load: Value) {
        if let Some(local) = self.local(load) {
            self.is_read[local] = true;
            while let Some(store) = self.stores[local].pop() {
                self.mark(store);
            }
        }
    }

    /// The scan calls this as it goes, while what the work is about is still in the cache.
    fn work_off(&mut self) {
        while let Some(passed) = self.work.pop() {
            self.propagate(passed);
        }
    }

    fn propagate(&mut self, Passed { value, parent, position }: Passed) {
        let function = &self.shader.function;
        let op = function[value].op;
        parent.into_iter().for_each(|parent| self.mark(parent));
        if let Some(owner) = parent.filter(|_| op == Op::phi) {
            let id = function.control_id(owner).expect("an owner");
            let position = position as usize;
            let is_param = function.controls[id].params.get(position) == Some(&value);
            for index in 0..self.jumps[id].len() {
                let jump = self.jumps[id][index];
                if (function[jump].op == Op::r#continue) == is_param {
                    self.mark(function.args(jump)[position]);
                }
            }
            if is_param {
                self.mark(function.args(owner)[position]);
            }
            return;
        }
        if let Some(id) = function.control_id(value) {
            (0..self.jumps[id].len()).for_each(|index| self.mark(self.jumps[id][index]));
        }
        if op != Op::r#loop && !op.is(Attributes::JUMP) {
            self.mark_operands(value);
        }
    }
}

fn sweep(function: &mut Function, region: RegionId, is_live: &impl Fn(Value) -> bool, jumps: &Jumps) {
    let mut values = std::mem::take(&mut function.regions[region]);
    // The `break` that ends a live branch of a live loop is live, so every region keeps its jump.
    values.retain(|&value| is_live(value));
    for &value in &values {
        let Some(id) = function.control_id(value) else { continue };
        let Control { regions, mut params, mut results } = std::mem::take(&mut function.controls[id]);
        if !params.iter().chain(&results).all(|&phi| is_live(phi)) {
            for &feeder in jumps[id].iter().chain((regions.len() == 1).then_some(&value)) {
                let phis = if matches!(function[feeder].op, Op::r#yield | Op::r#break) { &results } else { &params };
                let kept = function.args(feeder).iter().zip(phis).filter(|&(_, &phi)| is_live(phi));
                function.set_args(feeder, &kept.map(|(&arg, _)| arg).collect::<SmallVec<[Value; 8]>>());
            }
            params.retain(|&phi| is_live(phi));
            results.retain(|&phi| is_live(phi));
        }
        regions.iter().for_each(|&inner| sweep(function, inner, is_live, jumps));
        function.controls[id] = Control { regions, params, results };
    }
    function.regions[region] = values;
}
