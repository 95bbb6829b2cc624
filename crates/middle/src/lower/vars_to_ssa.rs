//! Turns locals into SSA values.
//!
//! Each vector or scalar in a local is a *slot*. A first walk finds how long each slot is live and which slots each
//! loop writes, so that the second makes few results and parameters that nothing reads.

use std::ops::Range;

use ir::*;
use smallvec::SmallVec;

/// A larger local stays in memory even if its indices are all constant.
const MAX_SCALARS: u32 = 1 << 14;

/// A local indexed by anything but constants is taken only if it has at most `max_indexed_scalars`; its accesses
/// become selects. An index into a vector does not count.
pub fn vars_to_ssa(shader: &mut Shader, max_indexed_scalars: u32) -> bool {
    let Some(slots) = Slots::choose(shader, max_indexed_scalars) else { return false };
    let lifetimes = Lifetimes::find(shader, &slots);
    let forwarding = Forwarding::new(&shader.function);
    let current = vec![None; slots.shapes.len()];
    let mut renamer = Renamer { slots, lifetimes, forwarding, current, undo: Vec::new(), loops: Vec::new() };
    let mut b = Builder::new(shader);
    let body = b.restart();
    renamer.region(&mut b, &body, &[]);
    true
}

type Slot = usize;

struct Slots {
    first: SideTable<VarId, Option<u32>>,
    shapes: Vec<Shape>,
}

/// What a load or store of a chosen local reaches.
struct Access {
    /// The offset is a slot.
    place: Place,
    /// The index, if one component of the vector is accessed.
    component: Option<Value>,
}

impl Slots {
    fn choose(shader: &Shader, max_indexed_scalars: u32) -> Option<Self> {
        let function = &shader.function;
        let types = &shader.types;
        let mut limits = SideTable::<VarId, Option<u32>>::with_len(shader.variables.len());
        function.walk(function.body, &mut |value| match (function[value].op, function[value].imm) {
            (Op::deref_var, Imm::Deref(root)) if root.mode == Mode::Temp => {
                limits[root.variable()].get_or_insert(MAX_SCALARS);
            }
            (Op::deref_array, Imm::Deref(Deref { mode: Mode::Temp, .. })) => {
                let parent = shader.pointee(function.args(value)[0]).ty;
                let index = function.args(value)[1];
                if function[index].op != Op::load_const && types.shape(parent).is_none() {
                    limits[shader.root_variable(value).expect("a local")] = Some(max_indexed_scalars);
                }
            }
            _ => {}
        });
        let mut slots = Self { first: SideTable::with_len(shader.variables.len()), shapes: Vec::new() };
        for (id, variable) in shader.variables.iter() {
            if limits[id].is_some_and(|limit| types.scalar_count(variable.ty) <= limit) {
                slots.first[id] = Some(slots.shapes.len() as u32);
                slots.add(types, variable.ty);
            }
        }
        (!slots.shapes.is_empty()).then_some(slots)
    }

    fn add(&mut self, types: &Types, ty: TypeId) {
        match (types.shape(ty), types.elements(ty)) {
            (Some(shape), _) => self.shapes.push(shape),
            (_, Some((element, length))) => (0..length.max(1)).for_each(|_| self.add(types, element)),
            _ => types.fields(ty).iter().for_each(|field| self.add(types, field.ty)),
        }
    }

    #[inline]
    fn access(&self, shader: &Shader, value: Value) -> Option<Access> {
        matches!(shader.function[value].op, Op::load_deref | Op::store_deref).then(|| self.reach(shader, value))?
    }

    fn reach(&self, shader: &Shader, value: Value) -> Option<Access> {
        let function = &shader.function;
        let types = &shader.types;
        let deref = function.args(value)[0];
        let first = self.first[shader.root_variable(deref)?]?;
        if function[deref].op == Op::deref_var {
            return Some(Access { place: Place { offset: first, ..Place::default() }, component: None });
        }
        let (vector, component) = match *function.args(deref) {
            [parent, index] if types.shape(shader.pointee(parent).ty).is_some() => (parent, Some(index)),
            _ => (deref, None),
        };
        let mut place = shader.place(vector, slot_count);
        place.offset += first;
        Some(Access { place, component })
    }
}

impl Access {
    /// Every slot that the indices can reach, the last index running fastest.
    fn slots(&self) -> SmallVec<[Slot; 4]> {
        self.place.steps.iter().fold(short_copy(&[self.place.offset as Slot]), |outer, step| {
            let inner = |base: Slot| (0..step.length).map(move |index| base + (index * step.stride) as Slot);
            outer.into_iter().flat_map(inner).collect()
        })
    }
}

/// Time counts instructions in program order. A loop's end is a moment of its own.
#[derive(Default)]
struct Lifetimes {
    last_read: Vec<u32>,
    ends: SideTable<ControlId, u32>,
    writes: Vec<Slot>,
    writes_within: SideTable<ControlId, Range<usize>>,
    now: u32,
    /// When each slot was last overwritten whole, and in which region.
    overwritten: Vec<Option<(u32, RegionId)>>,
    is_open: SideTable<RegionId, bool>,
    /// The open loops: when each began, and the slots that must survive its back edge.
    loops: Vec<(u32, Vec<Slot>)>,
}

impl Lifetimes {
    fn find(shader: &Shader, slots: &Slots) -> Self {
        let count = slots.shapes.len();
        let mut lifetimes = Self { last_read: vec![0; count], overwritten: vec![None; count], ..Self::default() };
        lifetimes.region(shader, slots, shader.function.body);
        lifetimes
    }

    fn region(&mut self, shader: &Shader, slots: &Slots, region: RegionId) {
        let function = &shader.function;
        self.is_open[region] = true;
        for &value in &function.regions[region] {
            self.now += 1;
            if let Some(id) = function.control_id(value) {
                let is_loop = function[value].op == Op::r#loop;
                let first_write = self.writes.len();
                self.loops.extend(is_loop.then(|| (self.now, Vec::new())));
                function.controls[id].regions.iter().for_each(|&inner| self.region(shader, slots, inner));
                self.now += 1;
                let carried = self.loops.pop_if(|_| is_loop).unwrap_or_default().1;
                carried.into_iter().for_each(|slot| self.last_read[slot] = self.now);
                (self.ends[id], self.writes_within[id]) = (self.now, first_write..self.writes.len());
            } else if let Some(access) = slots.access(shader, value) {
                let is_direct =
                    access.component.is_none() && access.place.steps.is_empty() && !access.place.is_out_of_range;
                for slot in access.slots() {
                    let since = self.overwritten[slot].filter(|&(_, region)| self.is_open[region]);
                    match function[value].imm {
                        Imm::Index(mask) => {
                            self.writes.push(slot);
                            let is_whole = is_direct && mask == slots.shapes[slot].full_mask();
                            if is_whole && since.is_none_or(|(_, earlier)| earlier == region) {
                                self.overwritten[slot] = Some((self.now, region));
                            }
                        }
                        _ => self.read(slot, since.map_or(0, |(time, _)| time)),
                    }
                }
            }
        }
        self.is_open[region] = false;
    }

    /// A read may see what an earlier iteration wrote, in any loop begun since the slot was surely overwritten.
    fn read(&mut self, slot: Slot, since: u32) {
        self.last_read[slot] = self.now;
        if let Some((_, carried)) = self.loops.iter_mut().find(|(start, _)| *start > since) {
            carried.push(slot);
        }
    }

    /// The slots written within an `if` or `loop` that are read at `time` or later.
    fn written_and_live(&self, id: ControlId, time: u32) -> Vec<Slot> {
        let written = self.writes[self.writes_within[id].clone()].iter().copied();
        let mut slots: Vec<_> = written.filter(|&slot| self.last_read[slot] >= time).collect();
        slots.sort();
        slots.dedup();
        slots
    }
}

struct Renamer {
    slots: Slots,
    lifetimes: Lifetimes,
    forwarding: Forwarding,
    current: Vec<Option<Value>>,
    /// What each write replaced, to be put back when its region ends.
    undo: Vec<(Slot, Option<Value>)>,
    /// For each open loop, the slots that are its parameters and its results.
    loops: Vec<(Vec<Slot>, Vec<Slot>)>,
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
            if Op::COMPUTATIONS.contains(&op) {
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
                    let (params, results) = self.loops.last().expect("an open loop");
                    self.pass(b, value, &if op == Op::r#break { results } else { params }.clone());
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
        self.loops.extend(is_loop.then(|| (params.clone(), results.clone())));
        for region in b.function().controls[id].regions.clone() {
            let mark = self.undo.len();
            let phis = self.define_phis(b, value, &params);
            b.shader.function.controls[id].params.extend(phis);
            b.rebuild(region, |b, values| self.region(b, values, &results));
            self.undo.drain(mark..).rev().for_each(|(slot, old)| self.current[slot] = old);
        }
        self.loops.pop_if(|_| is_loop);
        let phis = self.define_phis(b, value, &results);
        b.shader.function.controls[id].results.extend(phis);
    }

    fn load(&mut self, b: &mut Builder, access: &Access) -> Value {
        if access.place.steps.is_empty() && access.component.is_none() {
            return self.get(b, access.place.offset as Slot);
        }
        let mut candidates: SmallVec<[Value; 4]> = access.slots().into_iter().map(|slot| self.get(b, slot)).collect();
        for step in access.place.steps.iter().rev() {
            candidates = candidates.chunks(step.length.max(1) as usize).map(|row| b.select(row, step.index)).collect();
        }
        access.component.map_or(candidates[0], |index| b.dynamic_channel(candidates[0], index))
    }

    fn store(&mut self, b: &mut Builder, store: Value, access: &Access) {
        let (Imm::Index(mask), false) = (b.function()[store].imm, access.place.is_out_of_range) else { return };
        let stored = b.function().args(store)[1];
        for (position, slot) in access.slots().into_iter().enumerate() {
            let mut new = stored;
            if access.component.is_some() || mask != self.slots.shapes[slot].full_mask() {
                let old = self.get(b, slot);
                let mut channels = b.channels(old);
                for (channel, component) in channels.iter_mut().zip(0..) {
                    match access.component {
                        Some(index) => *channel = if_equal(b, index, component.into(), stored, *channel),
                        None if mask >> component & 1 != 0 => *channel = b.channel(stored, component),
                        None => {}
                    }
                }
                new = b.vec(&channels);
            }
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

/// A scalar, a vector and each column of a matrix have a slot.
fn slot_count(types: &Types, ty: TypeId) -> u32 {
    types.count(ty, &|ty| match ty {
        Type::Matrix { columns, .. } => columns.into(),
        _ => u32::from(!ty.is_opaque()),
    })
}
