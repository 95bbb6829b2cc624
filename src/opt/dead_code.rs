//! Removes what no effect depends on: instructions, results and parameters, whole branches and loops, and stores to
//! locals that nothing reads. A loop is assumed to end.

use smallvec::SmallVec;

use crate::ir::*;

pub fn dead_code(shader: &mut Shader) -> bool {
    let mut marker = Marker {
        shader,
        live: SideTable::with_len(shader.function.insts.len()),
        parent: SideTable::with_len(shader.function.insts.len()),
        jumps: SideTable::default(),
        stores: SideTable::default(),
        work: Vec::new(),
    };
    marker.scan(shader.function.body, None, None);
    while let Some(value) = marker.work.pop() {
        marker.propagate(value);
    }
    let Marker { live, jumps, .. } = marker;
    let body = shader.function.body;
    sweep(&mut shader.function, body, &live, &jumps)
}

/// The jumps that give an `if` or `loop` its results and parameters.
type Jumps = SideTable<ControlId, SmallVec<[Value; 4]>>;

struct Marker<'a> {
    shader: &'a Shader,
    live: SideTable<Value, bool>,
    /// The `if` or `loop` that holds an instruction or defines a phi, and the phi's position.
    parent: SideTable<Value, Option<(Value, u32)>>,
    jumps: Jumps,
    /// The stores to each local, which wait for a load of it to be live.
    stores: SideTable<VarId, Vec<Value>>,
    work: Vec<Value>,
}

impl Marker<'_> {
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live[value], true) {
            self.work.push(value);
        }
    }

    fn local(&self, access: Value) -> Option<VarId> {
        let deref = self.shader.function.args(access)[0];
        self.shader.root_variable(deref).filter(|_| self.shader.pointee(deref).mode == Mode::Temp)
    }

    fn scan(&mut self, region: RegionId, parent: Option<Value>, innermost_loop: Option<Value>) {
        let function = &self.shader.function;
        for &value in &function.regions[region] {
            self.parent[value] = parent.map(|parent| (parent, 0));
            let op = function[value].op;
            if let Some(control) = function.control(value) {
                for phis in [&control.params, &control.results] {
                    phis.iter().zip(0..).for_each(|(&phi, position)| self.parent[phi] = Some((value, position)));
                }
                let innermost_loop = if op == Op::r#loop { Some(value) } else { innermost_loop };
                control.regions.iter().for_each(|&inner| self.scan(inner, Some(value), innermost_loop));
            } else if op.is(Attributes::JUMP) {
                let target = if op == Op::r#yield { parent } else { innermost_loop };
                self.jumps[target.and_then(|target| function.control_id(target)).expect("a target")].push(value);
            } else if let Some(local) = (op == Op::store_deref).then(|| self.local(value)).flatten() {
                self.stores[local].push(value);
            } else if op.is(Attributes::EFFECT) {
                self.mark(value);
            }
        }
    }

    fn propagate(&mut self, value: Value) {
        let function = &self.shader.function;
        let (op, args) = (function[value].op, function.args(value));
        let parent = self.parent[value];
        parent.into_iter().for_each(|(parent, _)| self.mark(parent));
        if let Some((owner, position)) = parent.filter(|_| op == Op::phi) {
            let (id, position) = (function.control_id(owner).expect("an owner"), position as usize);
            let is_param = function.controls[id].params.get(position) == Some(&value);
            let jumps = self.jumps[id].clone().into_iter();
            let feeders = jumps.filter(|&jump| (function[jump].op == Op::r#continue) == is_param);
            feeders.chain(is_param.then_some(owner)).for_each(|feeder| self.mark(function.args(feeder)[position]));
            return;
        }
        if let Some(id) = function.control_id(value) {
            self.jumps[id].clone().into_iter().for_each(|jump| self.mark(jump));
        }
        if op != Op::r#loop && !op.is(Attributes::JUMP) {
            args.iter().for_each(|&arg| self.mark(arg));
        }
        if let Some(local) = (op == Op::load_deref).then(|| self.local(value)).flatten() {
            std::mem::take(&mut self.stores[local]).into_iter().for_each(|store| self.mark(store));
        }
    }
}

fn sweep(function: &mut Function, region: RegionId, live: &SideTable<Value, bool>, jumps: &Jumps) -> bool {
    let mut values = std::mem::take(&mut function.regions[region]);
    let before = values.len();
    // The `break` that ends a live branch of a live loop is live, so every region keeps its jump.
    values.retain(|&value| live[value]);
    let mut progress = values.len() < before;
    for &value in &values {
        let Some(id) = function.control_id(value) else { continue };
        let Control { regions, mut params, mut results } = std::mem::take(&mut function.controls[id]);
        if params.iter().chain(&results).any(|&phi| !live[phi]) {
            for &feeder in jumps[id].iter().chain((regions.len() == 1).then_some(&value)) {
                let phis = if matches!(function[feeder].op, Op::r#yield | Op::r#break) { &results } else { &params };
                let kept = function.args(feeder).iter().zip(phis).filter(|&(_, &phi)| live[phi]);
                function.set_args(feeder, &kept.map(|(&arg, _)| arg).collect::<SmallVec<[Value; 8]>>());
            }
            params.retain(|&phi| live[phi]);
            results.retain(|&phi| live[phi]);
            progress = true;
        }
        regions.iter().for_each(|&inner| progress |= sweep(function, inner, live, jumps));
        function.controls[id] = Control { regions, params, results };
    }
    function.regions[region] = values;
    progress
}
