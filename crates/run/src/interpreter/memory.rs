//! Loads, stores and atomics. Locals and shared variables are lists of scalars; buffers are bytes.

use ir::{AtomicOp, Flags, Imm, Inst, MemoryPlace, Mode, Op, Place, Scalar, Stage, Type, Types, Value, VarId};

use super::races::{AccessKind, RacePlace};
use super::{Cell, Group};
use crate::engine::Stop;
use crate::memory::little_endian;
use crate::resources::{Buffer, loose_place, member_count};

/// The most scalars that a variable may have, over all invocations.
const MAX_CELLS: usize = 1 << 24;

/// Where one scalar is.
#[derive(Clone, Copy)]
pub(super) enum ScalarPlace {
    Variable(VarId, usize),
    Memory {
        address: u64,
        bytes: usize,
    },
    /// Out of range: a load is undefined, and a store is lost.
    OutOfBounds,
}

impl ScalarPlace {
    pub(super) fn in_buffer(buffer: Buffer, offset: u64, bytes: u64) -> Self {
        if offset + bytes > buffer.bytes.into() {
            return Self::OutOfBounds;
        }
        Self::Memory { address: buffer.address.wrapping_add(offset), bytes: bytes as usize }
    }
}

impl<'a> Group<'a> {
    pub(super) fn access(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let deref = self.shader.function.args(value)[0];
        match (self.shader.pointee(deref).mode, self.shader.function[value].op) {
            (Mode::In | Mode::Out, Op::load_deref) => self.load_varying(value, lanes),
            (Mode::In | Mode::Out, _) => self.store_varying(value, lanes),
            (Mode::Temp | Mode::Constant | Mode::Shared, _) => self.access_variable(value, deref, lanes)?,
            (Mode::TaskPayload, _) if self.shader.stage == Stage::Task => self.access_variable(value, deref, lanes)?,
            (_, Op::deref_buffer_array_length) => self.array_length(value, deref, lanes),
            _ => self.access_buffer(value, deref, lanes)?,
        }
        Ok(())
    }

    fn access_variable(&mut self, value: Value, deref: Value, lanes: &[usize]) -> Result<(), Stop> {
        let id = self.shader.root_variable(deref).expect("a variable");
        let place = self.shader.place(deref, Types::scalar_count);
        let stride = self.allocate(id)?;
        for &lane in lanes {
            let Some(index) = self.index(&place, lane) else {
                self.resources.has_read_out_of_bounds = true;
                if self.shader.function[value].op != Op::load_deref {
                    self.mark_unpredictable("it writes outside an array");
                }
                self.transfer(value, lane, |_| ScalarPlace::OutOfBounds)?;
                continue;
            };
            self.transfer(value, lane, |component| ScalarPlace::Variable(id, lane * stride + index + component))?;
        }
        Ok(())
    }

    fn access_buffer(&mut self, value: Value, deref: Value, lanes: &[usize]) -> Result<(), Stop> {
        let place = self.shader.memory_place(deref);
        let bytes = match self.shader.types[self.shader.pointee(deref).ty] {
            Type::Reference(_) | Type::Handle(_) => 8,
            other => other.scalar().map_or(4, Scalar::bytes),
        };
        let stored = self.shader.function.args(value).get(1).copied();
        let last = self.components(stored.unwrap_or(value)) - 1;
        for &lane in lanes {
            let start = self.byte_place(&place, lane);
            let scalar = |component: usize| {
                let Some((buffer, offset)) = start else { return ScalarPlace::OutOfBounds };
                let offset = u64::from(offset) + component as u64 * u64::from(place.component_stride);
                ScalarPlace::in_buffer(buffer, offset, bytes.into())
            };
            self.resources.has_overrun_a_buffer |= matches!(scalar(last), ScalarPlace::OutOfBounds);
            self.transfer(value, lane, scalar)?;
        }
        Ok(())
    }

    fn array_length(&mut self, value: Value, deref: Value, lanes: &[usize]) {
        let types = &self.shader.types;
        let place = self.shader.memory_place(deref);
        let (element, _) = types.elements(self.shader.pointee(deref).ty).expect("an array");
        let stride = types.array_stride(element, place.rules);
        self.define(value, lanes, |this, lane, _| {
            let (buffer, offset) = this.byte_place(&place, lane)?;
            Some((buffer.bytes.saturating_sub(offset) / stride).into())
        });
    }

    /// Notes an index into an array of resources that is out of range, or that varies without saying so.
    pub(super) fn watch_descriptors(&mut self, access: Value, lanes: &[usize]) {
        let shader = self.shader;
        let size = self.interpreter.settings.subgroup_size;
        let derefs = shader.function.args(access).iter().filter(|&&arg| shader.function[arg].op.is_deref());
        for &cast in derefs.clone().filter(|&&deref| shader.function[deref].op == Op::deref_cast) {
            if let Type::Image(_) = shader.types[shader.pointee(cast).ty] {
                self.watch_handle(cast, lanes);
            }
        }
        for link in derefs.flat_map(|&deref| shader.deref_path(deref)).filter(|&link| shader.picks_resource(link)) {
            let array = shader.function.args(link)[0];
            let index = shader.function.args(link)[1];
            let length = shader.types.elements(shader.pointee(array).ty).map_or(0, |(_, length)| length);
            let of = |lane| self.get(index, lane, 0);
            let varies = lanes.array_windows().any(|&[one, next]| one / size == next / size && of(one) != of(next));
            self.resources.has_read_out_of_bounds |=
                lanes.iter().any(|&lane| of(lane).is_none_or(|at| at >= length.into()));
            if varies && !shader.function[link].flags.contains(Flags::NON_UNIFORM) {
                self.mark_unpredictable("it picks resources by an index that varies, without `nonuniformEXT`");
            }
        }
    }

    fn watch_handle(&mut self, cast: Value, lanes: &[usize]) {
        let first = self.member(cast, lanes[0]);
        if first.is_none() {
            self.mark_unpredictable("it uses a handle that stands for no texture of that type");
        } else if lanes.iter().any(|&lane| self.member(cast, lane) != first) {
            self.mark_unpredictable("it picks textures by a handle that varies");
        }
    }

    /// Makes room for a variable, and gives the distance from one lane's scalars to the next's.
    pub(super) fn allocate(&mut self, id: VarId) -> Result<usize, Stop> {
        let variable = &self.shader.variables[id];
        let scalars = self.shader.types.scalar_count(variable.ty) as usize;
        let is_private = variable.mode == Mode::Temp;
        let copies = if is_private { self.invocations.len() } else { 1 };
        if self.variables[id].is_empty() {
            self.variables[id] = variable.initializer.iter().copied().map(Some).collect();
            self.variables[id].resize(cell_count(scalars, copies)?, None);
        }
        Ok(if is_private { scalars } else { 0 })
    }

    /// A place for one lane, if its indices are defined and in range.
    pub(super) fn index(&self, place: &Place, lane: usize) -> Option<usize> {
        if place.is_out_of_range {
            return None;
        }
        let mut offset = place.offset as usize;
        for step in &place.steps {
            // An array of resources that has no size has one member in a job.
            let index = self.get(step.index, lane, 0).filter(|&index| index < step.length.max(1).into())?;
            offset += index as usize * step.stride as usize;
        }
        Some(offset)
    }

    /// The name of the block, image, sampler or scene that a deref points at.
    pub(super) fn member(&self, deref: Value, lane: usize) -> Option<&String> {
        if self.shader.function[deref].op == Op::deref_cast {
            let handle = self.get(self.shader.function.args(deref)[0], lane, 0)?;
            let (name, ty) = self.resources.handles.get(&u32::try_from(handle).ok()?)?;
            return Some(name).filter(|_| self.shader.types[self.shader.pointee(deref).ty] == Type::Image(*ty));
        }
        let place = self.shader.place(deref, member_count);
        self.interpreter.members[self.shader.root_variable(deref)?].get(self.index(&place, lane)?)
    }

    /// The buffer, and the offset in it.
    pub(super) fn byte_place(
        &self,
        MemoryPlace { block, place, .. }: &MemoryPlace,
        lane: usize,
    ) -> Option<(Buffer, u32)> {
        let shader = self.shader;
        let buffers = &self.resources.buffers;
        let mut offset = place.offset;
        for step in &place.steps {
            let index = self.get(step.index, lane, 0)? as u32;
            offset = offset.checked_add(index.checked_mul(step.stride)?)?;
        }
        let Some(variable) = shader.root_variable(*block).map(|id| &shader.variables[id]) else {
            // A buffer reference has no bounds.
            let address = self.get(shader.function.args(*block)[0], lane, 0)?;
            return Some((Buffer { address, bytes: u32::MAX }, offset));
        };
        if !matches!(variable.mode, Mode::Uniform | Mode::TaskPayload) {
            return Some((*buffers.get(self.member(*block, lane)?)?, offset));
        }
        let (buffer, start) = loose_place(&shader.types, variable);
        Some((*buffers.get(&*buffer)?, offset.checked_add(start)?))
    }

    /// Carries out a load, store or atomic for one lane. The data is in the last operands.
    pub(super) fn transfer(
        &mut self,
        value: Value,
        lane: usize,
        place: impl Fn(usize) -> ScalarPlace,
    ) -> Result<(), Stop> {
        let Inst { op, imm, shape, .. } = self.shader.function[value];
        if let Imm::Atomic(atomic) = imm {
            return self.atomic(value, atomic.op, lane, place(0));
        }
        if shape.components == 0 {
            let &data = self.shader.function.args(value).last().expect("a value to store");
            let mask = if let (Op::store_deref, Imm::Index(mask)) = (op, imm) { mask } else { u32::MAX };
            for component in (0..self.components(data)).filter(|component| mask & (1 << component) != 0) {
                self.write(place(component), lane, AccessKind::Write, self.get(data, lane, component))?;
            }
            return Ok(());
        }
        for component in 0..shape.components.into() {
            self.watch(place(component), lane, AccessKind::Read);
            let mut cell = self.read(place(component))?;
            if shape.bits == 1 {
                cell = cell.map(|word| u64::from(word != 0));
            }
            self.set(value, lane, component, cell);
        }
        Ok(())
    }

    fn atomic(&mut self, value: Value, op: AtomicOp, lane: usize, place: ScalarPlace) -> Result<(), Stop> {
        let args = self.shader.function.args(value);
        let old = self.read(place)?;
        let data = self.get(args[args.len() - 1], lane, 0);
        let new = match combiner(op) {
            Some(combine) => self.evaluate(value, combine, &[old, data], self.shader.function.shape(value).bits),
            None if op == AtomicOp::Xchg => data,
            None => match (old, self.get(args[args.len() - 2], lane, 0)) {
                (Some(found), Some(expected)) if found == expected => data,
                (Some(_), Some(_)) => old,
                _ => None,
            },
        };
        let commutes = !matches!(op, AtomicOp::Xchg | AtomicOp::Cmpxchg | AtomicOp::Fadd);
        let kind =
            if commutes && self.interpreter.uses[value] == 0 { AccessKind::Accumulate } else { AccessKind::Write };
        self.write(place, lane, kind, new)?;
        let result = if self.invocations[lane].is_helper { None } else { old };
        self.set(value, lane, 0, result);
        Ok(())
    }

    pub(super) fn read(&self, place: ScalarPlace) -> Result<Cell, Stop> {
        Ok(match place {
            ScalarPlace::Variable(id, index) => self.variables[id][index],
            ScalarPlace::Memory { address, bytes } => {
                let bits = little_endian(self.resources.memory.bytes(address, bytes)?);
                let is_undefined = words(address, bytes).any(|word| self.resources.undefined.contains(&word));
                if is_undefined { None } else { Some(bits) }
            }
            ScalarPlace::OutOfBounds => None,
        })
    }

    pub(super) fn write(&mut self, place: ScalarPlace, lane: usize, kind: AccessKind, cell: Cell) -> Result<(), Stop> {
        if let ScalarPlace::Memory { address, .. } = place
            && (self.invocations[lane].is_helper || !self.resources.memory.is_resident(address))
        {
            return Ok(());
        }
        // Storing what is there already cannot be seen.
        if self.interpreter.settings.is_strict && self.read(place)? != cell {
            self.watch(place, lane, kind);
        }
        match place {
            ScalarPlace::Variable(id, index) => self.variables[id][index] = cell,
            ScalarPlace::Memory { address, bytes } => {
                let stored = cell.unwrap_or(0).to_le_bytes();
                self.resources.memory.bytes_mut(address, bytes)?.copy_from_slice(&stored[..bytes]);
                match cell {
                    None => self.resources.undefined.extend(words(address, bytes)),
                    Some(_) if bytes >= 4 => {
                        for word in words(address, bytes) {
                            self.resources.undefined.remove(&word);
                        }
                    }
                    Some(_) => {}
                }
            }
            ScalarPlace::OutOfBounds => self.mark_unpredictable("it writes outside a buffer or an image"),
        }
        Ok(())
    }

    pub(super) fn watch(&mut self, place: ScalarPlace, lane: usize, kind: AccessKind) {
        if !self.interpreter.settings.is_strict {
            return;
        }
        let place = match place {
            ScalarPlace::Variable(id, index)
                if matches!(self.shader.variables[id].mode, Mode::Shared | Mode::TaskPayload) =>
            {
                RacePlace::Shared(id, index as u32)
            }
            ScalarPlace::Memory { address, .. } => RacePlace::Address(address),
            _ => return,
        };
        if self.races.record(place, kind, lane, lane / self.interpreter.settings.subgroup_size) {
            self.mark_unpredictable("its invocations race");
        }
    }
}

pub(super) fn cell_count(scalars: usize, copies: usize) -> Result<usize, Stop> {
    let count = scalars.checked_mul(copies).filter(|&count| count <= MAX_CELLS);
    count.ok_or_else(|| Stop::Fault("a variable is too large for the interpreter".into()))
}

/// The addresses of the words that some bytes lie in.
fn words(address: u64, bytes: usize) -> impl Iterator<Item = u64> {
    (address & !3..address + bytes as u64).step_by(4)
}

/// The ALU op of the same name. The exchanges have none.
fn combiner(op: AtomicOp) -> Option<Op> {
    Op::from_name(op.into())
}
