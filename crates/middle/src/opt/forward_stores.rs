//! Replaces a load from memory by what was last stored there, or loaded from there, and drops a store of that.
//!
//! Equal derefs are one value after `opt_cse`. A barrier forgets everything, since others may have written.

use ir::*;

/// How many places are remembered, which keeps the pass linear.
const MAX_KNOWN: usize = 64;

struct Known {
    deref: Value,
    value: Value,
    /// How many regions deep it was found.
    depth: usize,
}

pub fn forward_stores(shader: &mut Shader) -> bool {
    let loads_from_memory = |value| shader.function[value].op == Op::load_deref && shader.reads_changing_memory(value);
    if !shader.function.any(loads_from_memory) {
        return false;
    }
    let mut memory = Memory::default();
    rewrite_where(shader, |inst| !Op::COMPUTATIONS.contains(&inst.op), |b, value| memory.visit(b.shader, value))
}

#[derive(Default)]
struct Memory {
    /// The oldest first.
    known: Vec<Known>,
    /// For each open `if` or loop, how many of its regions have yet to end.
    open: Vec<u32>,
}

impl Memory {
    fn visit(&mut self, shader: &Shader, value: Value) -> Action {
        let Inst { op, imm, .. } = shader.function[value];
        let args = shader.function.args(value);
        match op {
            Op::load_deref if is_trackable(shader, value) => match self.value_at(args[0]) {
                Some(known) => return Action::Replace(known),
                None => self.remember(args[0], value),
            },
            Op::store_deref if shader.pointee(args[0]).mode != Mode::Out && self.value_at(args[0]) == Some(args[1]) => {
                return Action::Remove;
            }
            Op::store_deref | Op::deref_atomic => {
                self.known.retain(|known| !may_alias(shader, known.deref, args[0]));
                let stores_whole = imm == Imm::Index(shader.function.shape(args[1]).full_mask());
                if stores_whole && is_trackable(shader, value) {
                    self.remember(args[0], args[1]);
                }
            }
            Op::r#if => self.open.push(2),
            Op::r#loop => {
                // A later iteration may see other stores.
                self.known.clear();
                self.open.push(1);
            }
            _ if op.is(Attributes::JUMP) => self.end_region(),
            _ if op.is(Attributes::EFFECT) => self.known.clear(),
            _ => {}
        }
        Action::Keep
    }

    fn value_at(&self, deref: Value) -> Option<Value> {
        self.known.iter().find(|known| known.deref == deref).map(|known| known.value)
    }

    fn remember(&mut self, deref: Value, value: Value) {
        if self.known.len() == MAX_KNOWN {
            self.known.remove(0);
        }
        self.known.push(Known { deref, value, depth: self.open.len() });
    }

    fn end_region(&mut self) {
        let depth = self.open.len();
        self.known.retain(|known| known.depth < depth);
        let regions_left = self.open.last_mut().expect("a jump ends a nested region");
        *regions_left -= 1;
        if *regions_left == 0 {
            self.open.pop();
        }
    }
}

fn is_trackable(shader: &Shader, access: Value) -> bool {
    let deref = shader.function.args(access)[0];
    match shader.pointee(deref).mode {
        _ if shader.function[access].flags.contains(Flags::ATOMIC) => false,
        Mode::Temp | Mode::Shared | Mode::Out => true,
        // A helper invocation's stores are dropped.
        Mode::Ssbo | Mode::Global => {
            shader.stage != Stage::Fragment
                && !shader.memory_place(deref).qualifiers.intersects(Access::COHERENT | Access::VOLATILE)
        }
        _ => false,
    }
}

/// Buffers may overlap, whatever their names.
fn may_alias(shader: &Shader, a: Value, b: Value) -> bool {
    let is_buffer = |deref| matches!(shader.pointee(deref).mode, Mode::Ssbo | Mode::Global | Mode::Uniform);
    let both_are_buffers = is_buffer(a) && is_buffer(b);
    let links = shader.deref_path(a).into_iter().zip(shader.deref_path(b));
    for (ours, theirs) in links.filter(|(ours, theirs)| ours != theirs) {
        let index = |link| shader.function.scalar_constant(shader.function.args(link)[1]);
        let selects_block = shader.types.block_rules(shader.types.without_arrays(shader.pointee(ours).ty)).is_some();
        let differ = match [ours, theirs].map(|link| shader.function[link].op) {
            [Op::deref_array, Op::deref_array] => index(ours).zip(index(theirs)).is_some_and(|(x, y)| x != y),
            [Op::deref_var, Op::deref_var] | [Op::deref_struct, Op::deref_struct] => {
                shader.pointee(ours).index != shader.pointee(theirs).index
            }
            _ => return both_are_buffers,
        };
        if selects_block && both_are_buffers {
            return true;
        }
        if differ {
            return false;
        }
    }
    true
}
