//! Finds an earlier instruction that computes the same value and is still in scope.
//!
//! Twins have the same operands, so each value keeps a chain of the instructions whose newest operand it is. That is
//! quicker than hashing, and stays in the cache. What has no operand, or finds the chain full, goes in a hash table.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use ir::{Attributes, Function, Handle, Imm, Op, SideTable, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

const MAX_CHAIN: usize = 6;
/// Few shaders put more in either hash table.
const USUAL_HASHED: usize = 112;

pub(super) struct ValueNumbers {
    /// The first link of each value's chain. Links count from one, so that zero is none.
    chains: SideTable<Value, u32>,
    links: Vec<Link>,
    table: HashTable<Hashed>,
    /// Most of what has no operand is a scalar constant, which its width and its bits identify.
    scalars: FxHashMap<(u8, u64), Known>,
    /// For each scope that there has been, whether it is open. An entry of a closed one is overwritten when met.
    is_open: Vec<bool>,
    scope: u32,
}

struct Link {
    known: Known,
    /// Twins have the same, so a search need not look at any other instruction.
    digest: u32,
    next: u32,
}

struct Hashed {
    known: Known,
    hash: u32,
}

#[derive(Clone, Copy)]
struct Known {
    value: Value,
    scope: u32,
}

impl ValueNumbers {
    pub fn new(function: &Function) -> Self {
        let chains = SideTable::with_len(function.insts.len());
        Self {
            chains,
            links: Vec::with_capacity(function.placed()),
            table: HashTable::with_capacity(USUAL_HASHED),
            scalars: FxHashMap::with_capacity_and_hasher(USUAL_HASHED, FxBuildHasher),
            is_open: vec![true],
            scope: 0,
        }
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
    #[inline(always)]
    pub fn find_or_add(&mut self, function: &Function, value: Value) -> Option<Value> {
        let new = Known { value, scope: self.scope };
        let mut newest = Value::NONE;
        let mut digest = 0u32;
        function.for_each_slot(value, |arg| {
            newest = newest.max(arg);
            digest = digest.wrapping_add(arg.index() as u32);
        });
        if newest == Value::NONE {
            return match function.scalar_constant(value) {
                Some(bits) => self.find_or_add_scalar((function.shape(value).bits, bits), new),
                None => self.find_or_hash(function, new),
            };
        }
        let digest = digest << 8 | function[value].op as u32;
        let chain = &mut self.chains[newest];
        let mut next = *chain;
        for _ in 0..MAX_CHAIN {
            let Some(link) = self.links.get_mut((next as usize).wrapping_sub(1)) else {
                self.links.push(Link { known: new, digest, next: *chain });
                *chain = self.links.len() as u32;
                return None;
            };
            if link.digest == digest && are_twins(function, link.known.value, value) {
                return link.known.renew(new, &self.is_open);
            }
            next = link.next;
        }
        self.find_or_hash(function, new)
    }

    #[inline(never)]
    fn find_or_add_scalar(&mut self, constant: (u8, u64), new: Known) -> Option<Value> {
        match self.scalars.get_mut(&constant) {
            Some(known) => known.renew(new, &self.is_open),
            None => {
                self.scalars.insert(constant, new);
                None
            }
        }
    }

    #[inline(never)]
    fn find_or_hash(&mut self, function: &Function, new: Known) -> Option<Value> {
        let hash = hash(function, new.value);
        let is_twin = |entry: &Hashed| entry.hash == hash && are_twins(function, entry.known.value, new.value);
        match self.table.entry(widen(hash), is_twin, |entry| widen(entry.hash)) {
            Entry::Occupied(entry) => entry.into_mut().known.renew(new, &self.is_open),
            Entry::Vacant(entry) => {
                entry.insert(Hashed { known: new, hash });
                None
            }
        }
    }
}

impl Known {
    /// Gives the value if it is in scope, and makes way for its twin if not.
    fn renew(&mut self, twin: Self, is_open: &[bool]) -> Option<Value> {
        if is_open[self.scope as usize] {
            return Some(self.value);
        }
        *self = twin;
        None
    }
}

#[inline(never)]
fn are_twins(function: &Function, a: Value, b: Value) -> bool {
    let ours = &function[a];
    let theirs = &function[b];
    let have_same_operands = || match (function.args(a), function.args(b)) {
        ([x, y, rest @ ..], [z, w, others @ ..]) if (x, y) == (w, z) && ours.op.is(Attributes::COMMUTATIVE) => {
            rest.iter().eq(others)
        }
        (args, others) => args.iter().eq(others),
    };
    if ours.op != theirs.op || ours.shape != theirs.shape {
        return false;
    }
    match ours.op {
        // A vector's immediate is its place in a pool, which says nothing about its value.
        Op::load_const => function.constant(a) == function.constant(b),
        op => have_same_operands() && (op.is_alu() || ours.imm == theirs.imm),
    }
}

fn hash(function: &Function, value: Value) -> u32 {
    let inst = &function[value];
    let mut hasher = FxHasher::default();
    hasher.write_u8(inst.op as u8);
    match (inst.imm, function.args(value)) {
        (Imm::Const(_), _) => {
            for bits in function.constant(value).into_iter().flatten() {
                hasher.write_u64(bits);
            }
        }
        (_, &[a, b, ref rest @ ..]) if inst.op.is(Attributes::COMMUTATIVE) => {
            (a.min(b), a.max(b), rest.first()).hash(&mut hasher)
        }
        (imm, args) => {
            for arg in args.iter() {
                arg.hash(&mut hasher);
            }
            imm.hash(&mut hasher);
        }
    }
    hasher.finish() as u32
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
