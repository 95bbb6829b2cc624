//! Regroups the sums and products of scalar floats where that takes fewer instructions, once multiplications have
//! been fused into additions. It leaves the old instructions for dead-code removal.
//!
//! A tree is a sum or a product with those inner ones that nothing else reads. It is built again where its root
//! stands, and only if that saves something: otherwise the source's order is kept.

mod products;
mod sums;

use ir::*;
use smallvec::SmallVec;

/// A tree reaches back over this many instructions. Its leaves stay in registers until its root.
const WINDOW: u32 = 96;
/// A tree of more leaves is cut off there, which keeps the search short.
const MAX_LEAVES: usize = 8;

type Factors = SmallVec<[Value; 4]>;

pub fn reassociate(shader: &mut Shader) -> bool {
    if shader.forbidden_liberties.intersects(Flags::EXACT) {
        return false;
    }
    let mut forest = Forest::of(&shader.function);
    let has_shared = products::share_factors(shader, &forest);
    if has_shared {
        super::dead_code(shader);
        forest = Forest::of(&shader.function);
    }
    sums::regroup(shader, &forest) || has_shared
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// In program order. Regions are further apart than [`WINDOW`], so that a tree is within one.
    position: u32,
    uses: u32,
    /// The last instruction that reads it.
    user: Value,
}

/// Where each instruction stands, and what reads it.
struct Forest {
    nodes: Arena<Value, Node>,
    /// The products and the sums that may be regrouped, in program order.
    products: Vec<Value>,
    sums: Vec<Value>,
}

/// Half floats have too little range to take their operands in another order.
fn is_free(function: &Function, value: Value, op: Op) -> bool {
    let inst = &function[value];
    inst.op == op && inst.shape == Shape::WORD && !inst.flags.intersects(Flags::EXACT)
}

impl Forest {
    fn of(function: &Function) -> Self {
        let nodes = Arena::with_len(function.insts.len());
        let room = function.placed() / 2;
        let mut forest = Self { nodes, products: Vec::with_capacity(room), sums: Vec::with_capacity(room) };
        let mut position = 0;
        function.walk(function.body, &mut |value| {
            let op = function[value].op;
            let is_boundary = matches!(op, Op::r#if | Op::r#loop | Op::r#yield | Op::r#break | Op::r#continue);
            position += if is_boundary { WINDOW + 1 } else { 1 };
            forest.nodes[value].position = position;
            function.for_each_slot(value, |arg| {
                let node = &mut forest.nodes[arg];
                node.uses += 1;
                node.user = value;
            });
            if is_free(function, value, Op::fmul) {
                forest.products.push(value);
            } else if is_free(function, value, Op::fadd) {
                forest.sums.push(value);
            }
        });
        forest
    }

    /// Whether `value` is an `op` that can be part of the tree at `root`.
    fn is_inner(&self, function: &Function, value: Value, op: Op, root: Value) -> bool {
        let Node { position, uses, .. } = self.nodes[value];
        uses == 1 && is_free(function, value, op) && self.nodes[root].position - position <= WINDOW
    }

    /// Whether the instruction that reads `value` takes it into its own tree.
    fn is_absorbed(&self, function: &Function, value: Value) -> bool {
        let op = function[value].op;
        let user = self.nodes[value].user;
        is_free(function, user, op) && self.is_inner(function, value, op, user)
    }

    /// The leaves of a product that is in the tree at `root`.
    fn factors(&self, function: &Function, product: Value, root: Value) -> Factors {
        let mut factors = function.copy_args(product);
        let mut index = 0;
        while index < factors.len() && factors.len() < MAX_LEAVES {
            if self.is_inner(function, factors[index], Op::fmul, root) {
                let args = function.args(factors[index]);
                factors[index] = args[0];
                factors.insert(index + 1, args[1]);
            } else {
                index += 1;
            }
        }
        factors
    }
}

fn multiply(b: &mut Builder, factors: &[Value]) -> Value {
    factors.iter().copied().reduce(|product, factor| b.fmul(product, factor)).expect("a factor")
}
