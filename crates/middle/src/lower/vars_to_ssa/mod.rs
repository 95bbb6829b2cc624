//! Turns locals into SSA values.
//!
//! Each vector or scalar in a local is a *slot*. A first walk finds how long each slot is live and which slots each
//! loop writes, so that the second makes few results and parameters that nothing reads.

mod lifetimes;
mod slots;

use ir::*;
use smallvec::SmallVec;

use lifetimes::Lifetimes;
use slots::{Access, Slot, Slots};

/// A local indexed by anything but constants is taken only if it has at most `max_indexed_scalars`; its accesses
/// become selects. An index into a vector does not count.
pub fn vars_to_ssa(shader: &mut Shader, max_indexed_scalars: u32) -> bool {
    let Some(slots) = Slots::choose(shader, max_indexed_scalars) else { return false };
    let lifetimes = Lifetimes::find(shader, &slots);
    let forwarding = Forwarding::new(&shader.function);
    let current = vec![None; slots.shapes.len()];
    let undo = Vec::with_capacity(lifetimes.write_count());
    let mut renamer = Renamer { slots, lifetimes, forwarding, current, undo, loops: Vec::new() };
    let mut b = Builder::new(shader);
    let body = b.take_instructions();
    renamer.region(&mut b, &body, &[]);
    true
}

struct Renamer {
    slots: Slots,
    lifetimes: Lifetimes,
    forwarding: Forwarding,
    /// What each slot holds here, if anything.
    current: Vec<Option<Value>>,
    /// What each write replaced, to be put back when its region ends.
    undo: Vec<(Slot, Option<Value>)>,
    loops: Vec<LoopSlots>,
}

/// The slots that an open loop has phis for.
struct LoopSlots {
    params: Vec<Slot>,
    results: Vec<Slot>,
}

impl Renamer {
    fn get(&mut self, b: &mut Builder, slot: Slot) -> Value {
        self.current[slot].unwrap_or_else(|| b.undef(self.slots.shapes[slot]))
    }

    fn set(&mut self, slot: Slot, value: Value) {
        self.undo.push((slot, self.current[slot].replace(value)));
    }

    /// `yielded` are the slots that a `yield` at the end gives.
    fn region(&mut self, b: &mut Builder, values: &[Value], yielded: &[Slot]) {
        for &value in values {
            self.forwarding.resolve_args(&mut b.shader.function, value);
            let op = b.function()[value].op;
            if Op::COMPUTATIONS.contains(&op) || op.is_deref() {
                b.keep(value);
                continue;
            }
            b.inherit(value);
            match (op, self.slots.access(b.shader, value)) {
                (Op::load_deref, Some(access)) => {
                    let loaded = self.load(b, &access);
                    self.forwarding.replace(value, loaded);
                }
                (_, Some(access)) => self.store(b, value, &access),
                (Op::r#if | Op::r#loop, _) => self.control(b, value),
                (Op::r#yield, _) => self.pass(b, value, yielded),
                (Op::r#break | Op::r#continue, _) => {
                    let open = self.loops.last().expect("an open loop");
                    let passed = if op == Op::r#break { open.results.clone() } else { open.params.clone() };
                    self.pass(b, value, &passed);
                }
                _ => b.keep(value),
            }
        }
    }

    /// Appends an instruction, with the values of `slots` as further operands.
    fn pass(&mut self, b: &mut Builder, value: Value, slots: &[Slot]) {
        let mut args = b.function().copy_args(value);
        args.extend(slots.iter().map(|&slot| self.get(b, slot)));
        b.shader.function.set_args(value, &args);
        b.append(value);
    }

    fn define_phis(&mut self, b: &mut Builder, owner: Value, slots: &[Slot]) -> Vec<Value> {
        let origin = b.function()[owner].origin;
        let define = |&slot: &Slot| {
            let phi = b.shader.function.create_phi(self.slots.shapes[slot], origin);
            self.set(slot, phi);
            phi
        };
        slots.iter().map(define).collect()
    }

    fn control(&mut self, b: &mut Builder, value: Value) {
        let id = b.function().control_id(value).expect("a control");
        let is_loop = b.function()[value].op == Op::r#loop;
        let end = self.lifetimes.ends[id];
        let results = self.lifetimes.written_and_live(id, end + 1);
        let params = if is_loop { self.lifetimes.written_and_live(id, end) } else { Vec::new() };
        self.pass(b, value, &params);
        if is_loop {
            self.loops.push(LoopSlots { params: params.clone(), results: results.clone() });
        }
        for region in b.function().controls[id].regions.clone() {
            let mark = self.undo.len();
            let phis = self.define_phis(b, value, &params);
            b.shader.function.controls[id].params.extend(phis);
            b.rebuild(region, |b, values| self.region(b, values, &results));
            for (slot, old) in self.undo.drain(mark..).rev() {
                self.current[slot] = old;
            }
        }
        if is_loop {
            self.loops.pop();
        }
        let phis = self.define_phis(b, value, &results);
        b.shader.function.controls[id].results.extend(phis);
    }

    fn load(&mut self, b: &mut Builder, access: &Access) -> Value {
        if access.place.steps.is_empty() && access.component.is_none() {
            return self.get(b, access.place.offset as Slot);
        }
        let mut candidates: SmallVec<[Value; 4]> = access.slots().map(|slot| self.get(b, slot)).collect();
        for step in access.place.steps.iter().rev() {
            candidates = candidates.chunks(step.length.max(1) as usize).map(|row| b.select(row, step.index)).collect();
        }
        access.component.map_or(candidates[0], |index| b.dynamic_channel(candidates[0], index))
    }

    fn store(&mut self, b: &mut Builder, store: Value, access: &Access) {
        if access.place.is_out_of_range {
            return;
        }
        let Imm::Index(mask) = b.function()[store].imm else { unreachable!("a store has a mask") };
        let stored = b.function().args(store)[1];
        for (position, slot) in access.slots().enumerate() {
            let mut new = stored;
            if access.component.is_some() || mask != self.slots.shapes[slot].full_mask() {
                let old = self.get(b, slot);
                let mut channels = b.channels(old);
                for (channel, component) in channels.iter_mut().zip(0..) {
                    match access.component {
                        Some(index) => *channel = if_equal(b, index, component.into(), stored, *channel),
                        None if mask & (1 << component) != 0 => *channel = b.channel(stored, component),
                        None => {}
                    }
                }
                new = b.vec(&channels);
            }
            // With computed indices, the slot takes the new value only if each index is the one that leads to it.
            let mut rest = position as u32;
            for step in access.place.steps.iter().rev() {
                let old = self.get(b, slot);
                new = if_equal(b, step.index, rest % step.length, new, old);
                rest /= step.length;
            }
            self.set(slot, new);
        }
    }
}

fn if_equal(b: &mut Builder, index: Value, position: u32, then: Value, otherwise: Value) -> Value {
    if let Some(index) = b.function().scalar_constant(index) {
        return if index == u64::from(position) { then } else { otherwise };
    }
    let position = b.word(position);
    let is_chosen = b.ieq(index, position);
    b.bcsel(is_chosen, then, otherwise)
}
