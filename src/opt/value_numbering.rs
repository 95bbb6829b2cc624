//! Finds an earlier instruction that computes the same value and is still in scope.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use crate::ir::{Attributes, Function, Imm, Op, Value};

pub(super) struct ValueNumbers {
    table: HashTable<Known>,
    /// For each scope that there has been, whether it is open. An entry of a closed one is overwritten when met.
    is_open: Vec<bool>,
    scope: u32,
}

struct Known {
    hash: u32,
    value: Value,
    scope: u32,
}

impl ValueNumbers {
    pub fn with_capacity(values: usize) -> Self {
        Self { table: HashTable::with_capacity(values), is_open: vec![true], scope: 0 }
    }

    /// Opens a scope, and gives the one to return to.
    pub fn enter(&mut self) -> u32 {
        self.is_open.push(true);
        std::mem::replace(&mut self.scope, self.is_open.len() as u32 - 1)
    }

    pub fn leave(&mut self, outer: u32) {
        self.is_open[self.scope as usize] = false;
        self.scope = outer;
    }

    /// The earlier twin of `value`. Without one, `value` is remembered.
    pub fn find_or_add(&mut self, function: &Function, value: Value) -> Option<Value> {
        let (inst, args) = (&function[value], function.args(value));
        let commutes = inst.op.is(Attributes::COMMUTATIVE);
        // A vector constant's immediate is its place in a pool, which says nothing about its value.
        let vector = function.constant(value).filter(|_| inst.shape.components > 1);
        let mut hasher = FxHasher::default();
        hasher.write_u8(inst.op as u8);
        match (vector, args) {
            (Some(components), _) => components.into_iter().for_each(|component| hasher.write_u64(component)),
            (_, &[a, b, ref rest @ ..]) if commutes => (a.min(b), a.max(b), rest.first()).hash(&mut hasher),
            _ => {
                args.iter().for_each(|arg| arg.hash(&mut hasher));
                if !matches!(inst.imm, Imm::None) {
                    inst.imm.hash(&mut hasher);
                }
            }
        }
        let hash = hasher.finish() as u32;
        let is_twin = |known: &Known| {
            let (other, others) = (&function[known.value], function.args(known.value));
            let is_swapped = || commutes && args[..2] == [others[1], others[0]] && args[2..] == others[2..];
            (other.op, other.shape) == (inst.op, inst.shape)
                && match inst.op {
                    Op::load_const if vector.is_some() => function.constant(known.value) == vector,
                    _ => (args == others || is_swapped()) && (inst.op.is_alu() || other.imm == inst.imm),
                }
        };
        let new = Known { hash, value, scope: self.scope };
        match self.table.entry(widen(hash), |known| known.hash == hash && is_twin(known), |known| widen(known.hash)) {
            Entry::Occupied(known) if self.is_open[known.get().scope as usize] => return Some(known.get().value),
            entry => entry.insert(new),
        };
        None
    }
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
