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
        homes: Vec::with_capacity(function.regions.len()),
        controls: Vec::with_capacity(function.controls.len()),
        jumps: SideTable::with_len(function.controls.len()),
        stores: SideTable::default(),
        is_read: SideTable::default(),
        work: Vec::new(),
        dead: 0,
    };
    marker.scan(function.body, None, None);
    marker.drain_work_list();
    let Marker { states, controls, jumps, dead, .. } = marker;
    if dead == 0 {
        return false;
    }
    let function = &mut shader.function;
    let is_live = |value| states[value] == LIVE;
    remove_dead_instructions(&mut function.regions[function.body], is_live);
    for control in controls.into_iter().filter(|&control| is_live(control)) {
        remove_dead_within(function, control, &is_live, &jumps);
    }
    true
}

/// [`UNSEEN`], [`LIVE`], or for a value that was not known to be live when the scan met it, [`FIRST_HOME`] plus an index
/// into [`Marker::homes`]. One word for each value keeps the table small.
type State = u32;
const UNSEEN: State = 0;
const LIVE: State = 1;
const FIRST_HOME: State = 2;

/// The jumps that give an `if` or `loop` its results and parameters.
type Jumps = SideTable<ControlId, SmallVec<[Value; 4]>>;

/// Where a value is defined. The instructions of a region share one.
#[derive(Clone, Copy)]
struct Home {
    /// The `if` or `loop` that holds an instruction, or defines a phi.
    parent: Option<Value>,
    /// Which parameter or result a phi is.
    position: u32,
}

struct Marker<'a> {
    shader: &'a Shader,
    states: Arena<Value, State>,
    homes: Vec<Home>,
    /// Every `if` and `loop`.
    controls: Vec<Value>,
    jumps: Jumps,
    /// The stores to each local, which wait for a load of it to be live.
    stores: SideTable<VarId, Vec<Value>>,
    is_read: SideTable<VarId, bool>,
    /// The values that have been marked after the scan met them, each with the state that it had.
    work: Vec<(Value, State)>,
    /// How many values the scan has met that are not marked.
    dead: usize,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        let state = std::mem::replace(&mut self.states[value], LIVE);
        if state >= FIRST_HOME {
            self.revive(value, state);
        }
    }

    #[cold]
    fn revive(&mut self, value: Value, home: State) {
        self.work.push((value, home));
        self.dead -= 1;
    }

    fn add_home(&mut self, home: Home) -> State {
        self.homes.push(home);
        FIRST_HOME + self.homes.len() as u32 - 1
    }

    /// Leaves a value to the work list: now if it is marked, and otherwise once it is.
    #[inline]
    fn set_aside(&mut self, value: Value, home: State) {
        if self.states[value] == UNSEEN {
            self.states[value] = home;
            self.dead += 1;
        } else {
            self.work.push((value, home));
        }
    }

    fn local(&self, access: Value) -> Option<VarId> {
        let deref = self.shader.function.args(access)[0];
        if self.shader.pointee(deref).mode == Mode::Temp { self.shader.root_variable(deref) } else { None }
    }

    fn scan(&mut self, region: RegionId, parent: Option<Value>, innermost_loop: Option<Value>) {
        let function = &self.shader.function;
        let home = self.add_home(Home { parent, position: 0 });
        let mut holds_live = false;
        for &value in function.regions[region].iter().rev() {
            if function[value].op.is(Attributes::EFFECT | Attributes::READS | Attributes::JUMP)
                || function.control_id(value).is_some()
            {
                self.scan_statement(value, parent, innermost_loop, home);
            } else if self.states[value] == LIVE {
                function.for_each_slot(value, |arg| self.mark(arg));
            } else {
                self.set_aside(value, home);
            }
            holds_live |= self.states[value] == LIVE;
        }
        if holds_live && let Some(parent) = parent {
            self.mark(parent);
        }
    }

    /// An instruction that does more than compute a value from its operands.
    #[inline(never)]
    fn scan_statement(&mut self, value: Value, parent: Option<Value>, innermost_loop: Option<Value>, home: State) {
        let op = self.shader.function[value].op;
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
        } else {
            self.set_aside(value, home);
            self.drain_work_list();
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
                let home = self.add_home(Home { parent: Some(value), position });
                self.set_aside(phi, home);
            }
        }
        self.controls.push(value);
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
        function.for_each_slot(value, |arg| self.mark(arg));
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
    #[inline]
    fn drain_work_list(&mut self) {
        while let Some((value, home)) = self.work.pop() {
            self.propagate(value, self.homes[(home - FIRST_HOME) as usize]);
        }
    }

    #[inline(never)]
    fn propagate(&mut self, value: Value, Home { parent, position }: Home) {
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

/// It has no branch, since the processor could not predict which are dead.
fn remove_dead_instructions(region: &mut Vec<Value>, is_live: impl Fn(Value) -> bool) {
    let mut kept = 0;
    for index in 0..region.len() {
        let value = region[index];
        region[kept] = value;
        kept += usize::from(is_live(value));
    }
    region.truncate(kept);
}

/// Of a live `if` or `loop`: the phis, and the instructions of its own regions.
fn remove_dead_within(function: &mut Function, value: Value, is_live: &impl Fn(Value) -> bool, jumps: &Jumps) {
    let id = function.control_id(value).expect("an if or a loop");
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
    // The `break` that ends a live branch of a live loop is live, so every region keeps its jump.
    for &inner in regions.iter() {
        remove_dead_instructions(&mut function.regions[inner], is_live);
    }
    function.controls[id] = Control { regions, params, results };
}

/// Keeps the operands that feed live `phis`.
fn drop_dead_operands(function: &mut Function, feeder: Value, phis: &[Value], is_live: &impl Fn(Value) -> bool) {
    let live = function.args(feeder).iter().zip(phis).filter(|&(_, &phi)| is_live(phi));
    let args: SmallVec<[Value; 8]> = live.map(|(&arg, _)| arg).collect();
    function.set_args(feeder, &args);
}
