//! Finds what the source calls the contents of a register.
//!
//! Passes keep no names, but they keep origins. So a register holds a variable if it is written by an instruction from
//! the expression that the variable is given, or is a copy of such a register.

use ir::{Handle, Mode, Op, Origin, OriginId, Shader, SideTable, Value, VarId, Variable};
use machine::peak::{CellWrite, Peak};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::inspection::Origins;

/// For the registers that a wave starts with, and what the ABI makes of them.
const NO_SOURCE: &str = "inputs and addresses";

pub struct Meaning {
    pub name: String,
    pub is_variable: bool,
    pub origin: OriginId,
}

/// A place where the source gives a value a name.
#[derive(Clone, Copy)]
struct Naming<'a> {
    name: &'a str,
    origin: OriginId,
}

pub struct Namer<'a> {
    linked: &'a Shader,
    lowered: &'a Shader,
    origins: &'a Origins<'a>,
    /// By the origin of the value, in the order of the code.
    namings: FxHashMap<OriginId, Vec<Naming<'a>>>,
    writes: FxHashMap<usize, Vec<CellWrite>>,
    reads: FxHashSet<(usize, OriginId)>,
    /// The calls that are under way at the peak, and the entry point.
    open_calls: Vec<OriginId>,
}

impl<'a> Namer<'a> {
    pub fn new(linked: &'a Shader, lowered: &'a Shader, origins: &'a Origins<'a>, peak: &Peak) -> Self {
        let mut writes = FxHashMap::<usize, Vec<CellWrite>>::default();
        for &write in &peak.writes {
            writes.entry(write.cell).or_default().push(write);
        }
        let open_calls = origins.calls(peak.origin).chain([OriginId::default()]).collect();
        let reads = peak.reads.iter().copied().collect();
        let mut namer = Self { linked, lowered, origins, namings: FxHashMap::default(), writes, reads, open_calls };
        namer.gather_names();
        for namings in namer.namings.values_mut() {
            namings.sort_by_key(|naming| naming.origin);
        }
        namer
    }

    fn gather_names(&mut self) {
        let linked = self.linked;
        let function = &linked.function;
        for named in &linked.debug_info.named_values {
            self.name_value(named.value, Naming { name: &named.name, origin: named.declaration });
        }
        let mut is_hidden = SideTable::<VarId, bool>::default();
        for &variable in &linked.debug_info.temporaries {
            is_hidden[variable] = true;
        }
        let stored_variable = |value: Value| {
            let &deref = function.args(value).first().filter(|_| function[value].op == Op::store_deref)?;
            let id = linked.root_variable(deref).filter(|&id| !is_hidden[id])?;
            let variable = &linked.variables[id];
            Some(variable)
                .filter(|variable| matches!(variable.mode, Mode::Temp | Mode::Out) && !variable.name.is_empty())
        };
        function.walk(function.body, &mut |value| {
            let origin = function[value].origin;
            if let Some(variable) = stored_variable(value) {
                self.name_value(function.args(value)[1], Naming { name: &variable.name, origin });
            }
            // A short `if` becomes selects, which have its origin. They can be named if it changes only one variable.
            if let Some(sides) = function.branches(value) {
                let mut names = FxHashSet::default();
                for side in sides {
                    function.walk(side, &mut |inner| {
                        let is_in_same_call = self.origins.call(function[inner].origin) == self.origins.call(origin);
                        let is_from_before =
                            |variable: &&Variable| variable.span.start < function.origins[origin].span.start;
                        let stored =
                            stored_variable(inner).filter(|variable| is_in_same_call && is_from_before(variable));
                        names.extend(stored.map(|variable| variable.name.as_str()));
                    });
                }
                if let [name] = Vec::from_iter(names)[..] {
                    self.namings.entry(origin).or_default().push(Naming { name, origin });
                }
            }
        });
    }

    fn name_value(&mut self, value: Value, naming: Naming<'a>) {
        let function = &self.linked.function;
        match function[value].op {
            // One constant serves all who have its value.
            Op::load_const | Op::undef => {}
            Op::vec | Op::mov => {
                for &part in function.args(value) {
                    self.name_value(part, naming);
                }
            }
            _ => self.namings.entry(function[value].origin).or_default().push(naming),
        }
    }

    pub fn meaning(&self, cell: usize) -> Meaning {
        let makers = self.makers(cell);
        if let Some(Naming { name, origin }) = makers.iter().find_map(|&maker| self.naming(maker)) {
            return Meaning { name: name.into(), is_variable: true, origin };
        }
        let quoted = makers.iter().find_map(|&maker| Some((self.origins.quote(maker)?, maker)));
        let (name, origin) = quoted.unwrap_or((NO_SOURCE.into(), OriginId::default()));
        Meaning { name, is_variable: false, origin }
    }

    /// The origins of the instructions whose results a cell may hold. The later writes come first, since what a loop
    /// gives a variable says more about it than what it starts as.
    fn makers(&self, cell: usize) -> Vec<OriginId> {
        let mut makers = Vec::new();
        let mut seen = FxHashSet::from_iter([cell]);
        let mut pending = std::collections::VecDeque::from([cell]);
        while let Some(cell) = pending.pop_front() {
            for write in self.writes.get(&cell).into_iter().flatten().rev() {
                match write.copy_of {
                    Some(source) if seen.insert(source) => pending.push_back(source),
                    Some(_) => {}
                    None => makers.push(self.in_linked_ir(write)),
                }
            }
        }
        makers
    }

    /// A back end gives each access a copy of its origin. The address has that copy too, but is not what is loaded.
    fn in_linked_ir(&self, &CellWrite { cell, origin, .. }: &CellWrite) -> OriginId {
        let copy: Origin = self.lowered.function.origins[origin];
        let linked = &self.linked.function.origins;
        let is_address = self.reads.contains(&(cell, origin));
        if origin.index() < linked.len() || is_address {
            return origin;
        }
        let mut alike = linked.iter().filter(|&(_, &candidate)| candidate == copy).map(|(id, _)| id);
        alike.find(|id| self.namings.contains_key(id)).unwrap_or(origin)
    }

    /// A value may get several names on its way out of a call. Those in functions that have returned are the worst.
    fn naming(&self, maker: OriginId) -> Option<Naming<'a>> {
        let namings = self.namings.get(&maker)?;
        let is_in_scope = |naming: &&Naming| self.open_calls.contains(&self.origins.call(naming.origin));
        namings.iter().find(is_in_scope).or(namings.last()).copied()
    }
}
