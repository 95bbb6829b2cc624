//! Finds an earlier instruction that computes the same value and is still in scope.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::ir::{Attributes, Function, Handle, Op, Value};

pub(super) struct ValueNumbers {
    table: HashTable<Known>,
    /// For each scope that there has been, whether it is open. An entry of a closed one is overwritten when met.
    is_open: Vec<bool>,
    scope: u32,
}

struct Known {
    hash: u64,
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
        let hash = match vector {
            Some(components) => FxBuildHasher.hash_one(components),
            None if commutes => {
                FxBuildHasher.hash_one((inst.op, args[0].index() + args[1].index(), args[0].min(args[1])))
            }
            None => FxBuildHasher.hash_one((inst.op, inst.imm, args)),
        };
        let is_twin = |known: &Known| {
            let (other, others) = (&function[known.value], function.args(known.value));
            let is_swapped = || commutes && args[..2] == [others[1], others[0]] && args[2..] == others[2..];
            (other.op, other.shape) == (inst.op, inst.shape)
                && match inst.op {
                    Op::load_const if vector.is_some() => function.constant(known.value) == vector,
                    _ => other.imm == inst.imm && (args == others || is_swapped()),
                }
        };
        let new = Known { hash, value, scope: self.scope };
        match self.table.entry(hash, |known| known.hash == hash && is_twin(known), |known| known.hash) {
            Entry::Occupied(known) if self.is_open[known.get().scope as usize] => return Some(known.get().value),
            entry => entry.insert(new),
        };
        None
    }
}
