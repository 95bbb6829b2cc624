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
        candidates: Vec::with_capacity(function.insts.len() / 2),
        jumps: SideTable::with_len(function.controls.len()),
        stores: SideTable::default(),
        is_read: SideTable::default(),
        work: Vec::new(),
        dead: 0,
    };
    marker.scan(function.body, None, None);
    marker.drain_work_list();
    let Marker { states, jumps, dead, .. } = marker;
    let body = function.body;
    if dead > 0 {
        remove_dead(&mut shader.function, body, &|value| states[value] == LIVE, &jumps);
    }
    dead > 0
}

/// [`UNSEEN`], [`LIVE`], or [`FIRST_CANDIDATE`] plus an index into [`Marker::candidates`]. One word for each value
/// keeps the table small.
type State = u32;
const UNSEEN: State = 0;
const LIVE: State = 1;
const FIRST_CANDIDATE: State = 2;

/// The jumps that give an `if` or `loop` its results and parameters.
type Jumps = SideTable<ControlId, SmallVec<[Value; 4]>>;

/// A value that was not known to be live when the scan met it. It goes to the work list if it is marked later.
#[derive(Clone, Copy)]
struct Candidate {
    value: Value,
    /// The `if` or `loop` that holds an instruction, or defines a phi.
    parent: Option<Value>,
    /// Which parameter or result a phi is.
    position: u32,
}

struct Marker<'a> {
    shader: &'a Shader,
    states: Arena<Value, State>,
    candidates: Vec<Candidate>,
    jumps: Jumps,
    /// The stores to each local, which wait for a load of it to be live.
    stores: SideTable<VarId, Vec<Value>>,
    is_read: SideTable<VarId, bool>,
    work: Vec<Candidate>,
    /// How many candidates have not been marked since.
    dead: usize,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        if let Some(place) = std::mem::replace(&mut self.states[value], LIVE).checked_sub(FIRST_CANDIDATE) {
            self.revive(place);
        }
    }

    #[cold]
    fn revive(&mut self, place: u32) {
        self.work.push(self.candidates[place as usize]);
        self.dead -= 1;
    }

    fn add_candidate(&mut self, candidate: Candidate) {
        if self.states[candidate.value] == UNSEEN {
            self.states[candidate.value] = FIRST_CANDIDATE + self.candidates.len() as u32;
            self.candidates.push(candidate);
            self.dead += 1;
        } else {
            self.work.push(candidate);
        }
    }

    fn local(&self, access: Value) -> Option<VarId> {
        let deref = self.shader.function.args(access)[0];
        if self.shader.pointee(deref).mode == Mode::Temp { self.shader.root_variable(deref) } else { None }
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
                self.add_candidate(Candidate { value, parent, position: 0 });
                self.drain_work_list();
            }
        }
        if holds_live && let Some(parent) = parent {
            self.mark(parent);
        }
    }

    /// Tells whether the load must be made all the same. If its loop's exit needs it, the loop keeps it alive.
    fn scan_unused_load(&mut self, load: Value, innermost_loop: Option<Value>) -> bool {
        let access = self.shader.load_access(load);
        if access.contains(Access::COHERENT)
            && let Some(waiting) = innermost_loop
        {
            self.mark(waiting);
        }
        access.contains(Access::VOLATILE)
    }

    fn scan_control(&mut self, value: Value, innermost_loop: Option<Value>) {
        let function = &self.shader.function;
        let control = function.control(value).expect("an if or a loop");
        for &inner in control.regions.iter().rev() {
            self.scan(inner, Some(value), innermost_loop);
        }
        for phis in [&control.params, &control.results] {
            for (&phi, position) in phis.iter().zip(0..) {
                self.add_candidate(Candidate { value: phi, parent: Some(value), position });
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
        // The instruction itself is live already.
        function.for_each_arg_or(value, value, |arg| self.mark(arg));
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

    fn mark_phi_sources(&mut self, phi: Value, owner: Value, position: usize) {
        let function = &self.shader.function;
        let id = function.control_id(owner).expect("an owner");
        let is_param = function.controls[id].params.get(position) == Some(&phi);
        for index in 0..self.jumps[id].len() {
            let jump = self.jumps[id][index];
            let feeds_params = function[jump].op == Op::r#continue;
            if feeds_params == is_param {
                self.mark(function.args(jump)[position]);
            }
        }
        if is_param {
            self.mark(function.args(owner)[position]);
        }
    }

    /// The scan calls this as it goes, while what the work is about is still in the cache.
    fn drain_work_list(&mut self) {
        while let Some(candidate) = self.work.pop() {
            self.propagate(candidate);
        }
    }

    fn propagate(&mut self, Candidate { value, parent, position }: Candidate) {
        let function = &self.shader.function;
        let op = function[value].op;
        if let Some(parent) = parent {
            self.mark(parent);
            if op == Op::phi {
                self.mark_phi_sources(value, parent, position as usize);
                return;
            }
        }
        if let Some(id) = function.control_id(value) {
            for index in 0..self.jumps[id].len() {
                self.mark(self.jumps[id][index]);
            }
        }
        if op != Op::r#loop && !op.is(Attributes::JUMP) {
            self.mark_operands(value);
        }
    }
}

fn remove_dead(function: &mut Function, region: RegionId, is_live: &impl Fn(Value) -> bool, jumps: &Jumps) {
    let mut values = std::mem::take(&mut function.regions[region]);
    // The `break` that ends a live branch of a live loop is live, so every region keeps its jump.
    values.retain(|&value| is_live(value));
    for &value in &values {
        let Some(id) = function.control_id(value) else { continue };
        let Control { regions, mut params, mut results } = std::mem::take(&mut function.controls[id]);
        if !params.iter().chain(&results).all(|&phi| is_live(phi)) {
            for &jump in &jumps[id] {
                let phis = if function[jump].op == Op::r#continue { &params } else { &results };
                drop_dead_operands(function, jump, phis, is_live);
            }
            if function[value].op == Op::r#loop {
                drop_dead_operands(function, value, &params, is_live);
            }
            params.retain(|&phi| is_live(phi));
            results.retain(|&phi| is_live(phi));
        }
        for &inner in regions.iter() {
            remove_dead(function, inner, is_live, jumps);
        }
        function.controls[id] = Control { regions, params, results };
    }
    function.regions[region] = values;
}

/// Keeps the operands that feed live `phis`.
fn drop_dead_operands(function: &mut Function, feeder: Value, phis: &[Value], is_live: &impl Fn(Value) -> bool) {
    let live = function.args(feeder).iter().zip(phis).filter(|&(_, &phi)| is_live(phi));
    let args: SmallVec<[Value; 8]> = live.map(|(&arg, _)| arg).collect();
    function.set_args(feeder, &args);
}
