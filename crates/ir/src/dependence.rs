//! Finds the arithmetic that some values depend on, for `precise`, `invariant` and `isnan`.
//!
//! Every store to a variable is taken as feeding every load of it.

use rustc_hash::FxHashMap;

use super::{Decorations, Flags, Mode, Op, RegionId, Shader, SideTable, Value, VarId};

/// What a value is taken to depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// The operations that compute it.
    Data,
    /// Those, and the conditions that decide which of them run.
    DataAndControl,
}

/// Adds `flags` to the arithmetic that feeds each variable or member that `is_qualified`. Tells whether any lacked
/// them.
pub fn flag_sources(
    shader: &mut Shader,
    is_qualified: fn(&Decorations) -> bool,
    dependence: Dependence,
    flags: Flags,
) -> bool {
    let mut graph = Graph::of(shader, is_qualified, dependence);
    let roots = std::mem::take(&mut graph.roots);
    flag_from(shader, graph, roots, flags)
}

/// Adds `flags` to the arithmetic that computes some values. Tells whether any lacked them.
pub fn flag_sources_of(shader: &mut Shader, values: Vec<Value>, flags: Flags) -> bool {
    let graph = Graph::of(shader, |_| false, Dependence::Data);
    flag_from(shader, graph, values, flags)
}

fn flag_from(shader: &mut Shader, mut graph: Graph, mut pending: Vec<Value>, flags: Flags) -> bool {
    let mut is_seen = SideTable::<Value, bool>::with_len(shader.function.insts.len());
    let mut progress = false;
    while let Some(value) = pending.pop() {
        if is_seen[value] {
            continue;
        }
        is_seen[value] = true;
        let op = shader.function[value].op;
        if op == Op::deref_var {
            pending.append(&mut graph.stores[shader.pointee(value).variable()]);
        } else if op.is_alu() || op == Op::fdot {
            progress |= !shader.function[value].flags.contains(flags);
            shader.function[value].flags |= flags;
        }
        pending.extend(graph.edges.remove(&value).into_iter().flatten());
        pending.extend_from_slice(shader.function.args(value));
    }
    progress
}

struct Graph {
    is_qualified: fn(&Decorations) -> bool,
    dependence: Dependence,
    /// What each instruction or phi depends on besides its operands.
    edges: FxHashMap<Value, Vec<Value>>,
    /// The stores to each local and output.
    stores: SideTable<VarId, Vec<Value>>,
    /// The stores to what is qualified.
    roots: Vec<Value>,
}

impl Graph {
    fn of(shader: &Shader, is_qualified: fn(&Decorations) -> bool, dependence: Dependence) -> Self {
        let mut graph = Self {
            is_qualified,
            dependence,
            edges: FxHashMap::default(),
            stores: SideTable::default(),
            roots: Vec::new(),
        };
        graph.add_region(shader, shader.function.body, None, None);
        graph
    }

    /// `parent` is the `if` or loop that holds the region.
    fn add_region(&mut self, shader: &Shader, region: RegionId, parent: Option<Value>, innermost_loop: Option<Value>) {
        let function = &shader.function;
        for &value in &function.regions[region] {
            let op = function[value].op;
            if Op::COMPUTATIONS.contains(&op) {
                continue;
            }
            let has_effect = matches!(op, Op::store_deref | Op::r#if | Op::r#loop | Op::r#break | Op::r#continue);
            if has_effect && let Some(parent) = parent {
                self.add_control_edge(value, parent);
            }
            match op {
                Op::store_deref => self.add_store(shader, value),
                Op::r#yield => self.add_jump(shader, value, parent.expect("the validator checks jumps")),
                Op::r#break | Op::r#continue => {
                    let target = innermost_loop.expect("the validator checks jumps");
                    self.add_jump(shader, value, target);
                    // How often a loop runs depends on what leads to its jumps.
                    self.add_control_edge(target, value);
                }
                _ => {}
            }
            let Some(control) = function.control(value) else { continue };
            for (&param, &initial) in control.params.iter().zip(function.args(value)) {
                self.add_edge(param, initial);
            }
            for &phi in control.params.iter().chain(&control.results) {
                self.add_control_edge(phi, value);
            }
            let inner_loop = if op == Op::r#loop { Some(value) } else { innermost_loop };
            for &inner in &control.regions {
                self.add_region(shader, inner, Some(value), inner_loop);
            }
        }
    }

    fn add_edge(&mut self, from: Value, to: Value) {
        self.edges.entry(from).or_default().push(to);
    }

    fn add_control_edge(&mut self, from: Value, to: Value) {
        if self.dependence == Dependence::DataAndControl {
            self.add_edge(from, to);
        }
    }

    fn add_jump(&mut self, shader: &Shader, jump: Value, target: Value) {
        let control = shader.function.control(target).expect("an if or a loop");
        let phis = if shader.function[jump].op == Op::r#continue { &control.params } else { &control.results };
        for (&phi, &arg) in phis.iter().zip(shader.function.args(jump)) {
            self.add_edge(phi, arg);
        }
    }

    fn add_store(&mut self, shader: &Shader, store: Value) {
        let deref = shader.function.args(store)[0];
        if shader.deref_path(deref).iter().any(|&link| self.link_is_qualified(shader, link)) {
            self.roots.push(store);
        } else if let Some(variable) = shader.root_variable(deref)
            && matches!(shader.variables[variable].mode, Mode::Temp | Mode::Out)
        {
            self.stores[variable].push(store);
        }
    }

    fn link_is_qualified(&self, shader: &Shader, link: Value) -> bool {
        let pointee = shader.pointee(link);
        match shader.function[link].op {
            Op::deref_var => (self.is_qualified)(&shader.variables[pointee.variable()].decorations),
            Op::deref_struct => (self.is_qualified)(&shader.member(link).decorations),
            _ => false,
        }
    }
}

impl Shader {
    /// Whether some variable, or some member of a struct or block, has a qualifier.
    pub fn declares(&self, is_qualified: fn(&Decorations) -> bool) -> bool {
        let mut members = self.types.structs.values().flat_map(|definition| &definition.fields);
        self.variables.values().any(|variable| is_qualified(&variable.decorations))
            || members.any(|field| is_qualified(&field.decorations))
    }
}
