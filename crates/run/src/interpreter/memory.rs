//! Loads, stores and atomics. Locals and shared variables are lists of scalars; buffers are bytes.

use ir::{AtomicOp, Deref, Flags, Imm, Inst, MemoryPlace, Mode, Op, Place, Scalar, Type, Types, Value, VarId};

use super::races::{Spot, Touch};
use super::{Cell, Machine};
use crate::engine::Stop;
use crate::resources::{Buffer, loose_place, member_count};

/// The most scalars that a variable may have, over all invocations.
const MAX_CELLS: usize = 1 << 24;

/// Where one scalar is.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Variable(VarId, usize),
    Memory {
        address: u64,
        bytes: usize,
    },
    /// Out of range: a load is undefined, and a store is lost.
    Nowhere,
}

impl<'a> Machine<'a> {
    pub(super) fn access(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let shader = self.shader;
        let deref = self.shader.function.args(value)[0];
        let Deref { ty, mode, .. } = shader.pointee(deref);
        match (mode, shader.function[value].op) {
            (Mode::In | Mode::Out, Op::load_deref) => self.load_varying(value, lanes),
            (Mode::In | Mode::Out, _) => self.store_varying(value, lanes),
            (Mode::Temp | Mode::Constant | Mode::Shared, _) => {
                let id = shader.root_variable(deref).expect("a variable");
                let place = shader.place(deref, Types::scalar_count);
                let stride = self.allocate(id)?;
                for &lane in lanes {
                    let first = self.index(&place, lane).map(|index| lane * stride + index);
                    self.resources.has_strayed |= first.is_none();
                    if first.is_none() && shader.function[value].op != Op::load_deref {
                        self.mark_unpredictable("it writes outside an array");
                    }
                    self.transfer(value, lane, |component| {
                        first.map_or(Home::Nowhere, |first| Home::Variable(id, first + component))
                    })?;
                }
            }
            (_, op) => {
                let place = shader.memory_place(deref);
                let bytes = shader.types[ty]
                    .scalar()
                    .map_or(if matches!(shader.types[ty], Type::Reference(_)) { 8 } else { 4 }, Scalar::bytes);
                for &lane in lanes {
                    let start = self.byte_place(&place, lane);
                    if op == Op::deref_buffer_array_length {
                        let stride = shader
                            .types
                            .elements(ty)
                            .map_or(1, |(element, _)| shader.types.array_stride(element, place.rules));
                        self.set(
                            value,
                            lane,
                            0,
                            start.map(|(buffer, offset)| u64::from(buffer.bytes.saturating_sub(offset) / stride)),
                        );
                        continue;
                    }
                    self.transfer(value, lane, |component| {
                        let placed = start.map(|(buffer, offset)| {
                            (buffer, u64::from(offset) + component as u64 * u64::from(place.component_stride))
                        });
                        let inside = placed.filter(|(buffer, offset)| offset + u64::from(bytes) <= buffer.bytes.into());
                        inside.map_or(Home::Nowhere, |(buffer, offset)| Home::Memory {
                            address: buffer.address.wrapping_add(offset),
                            bytes: bytes as usize,
                        })
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Notes an index into an array of resources that is out of range, or that varies without saying so.
    pub(super) fn watch_descriptors(&mut self, access: Value, lanes: &[usize]) {
        let shader = self.shader;
        let size = self.interpreter.settings.subgroup_size;
        let derefs = shader.function.args(access).iter().filter(|&&arg| shader.function[arg].op.is_deref());
        for link in derefs.flat_map(|&deref| shader.deref_path(deref)).filter(|&link| shader.picks_resource(link)) {
            let [array, index] = [0, 1].map(|position| shader.function.args(link)[position]);
            let length = shader.types.elements(shader.pointee(array).ty).map_or(0, |(_, length)| length);
            let of = |lane| self.get(index, lane, 0);
            let varies = lanes.array_windows().any(|&[one, next]| one / size == next / size && of(one) != of(next));
            self.resources.has_strayed |= lanes.iter().any(|&lane| of(lane).is_none_or(|at| at >= length.into()));
            if varies && !shader.function[link].flags.contains(Flags::NON_UNIFORM) {
                self.mark_unpredictable("it picks resources by an index that varies, without `nonuniformEXT`");
            }
        }
    }

    /// Makes room for a variable, and gives the distance from one lane's scalars to the next's.
    fn allocate(&mut self, id: VarId) -> Result<usize, Stop> {
        let variable = &self.shader.variables[id];
        let scalars = self.shader.types.scalar_count(variable.ty) as usize;
        let (stride, copies) = if variable.mode == Mode::Temp { (scalars, self.invocations.len()) } else { (0, 1) };
        if self.variables[id].is_empty() {
            self.variables[id] = variable.initializer.iter().copied().map(Some).collect();
            self.variables[id].resize(cell_count(scalars, copies)?, None);
        }
        Ok(stride)
    }

    /// A place for one lane, if its indices are defined and in range.
    pub(super) fn index(&self, place: &Place, lane: usize) -> Option<usize> {
        place.steps.iter().try_fold((!place.is_out_of_range).then_some(place.offset as usize)?, |sum, step| {
            let index = self.get(step.index, lane, 0).filter(|&index| index < step.length.into())?;
            Some(sum + index as usize * step.stride as usize)
        })
    }

    /// The name of the block, image or sampler that a deref points at.
    pub(super) fn member(&self, deref: Value, lane: usize) -> Option<&'a String> {
        let place = self.shader.place(deref, member_count);
        self.interpreter.members[self.shader.root_variable(deref)?].get(self.index(&place, lane)?)
    }

    /// The buffer, and the offset in it.
    fn byte_place(&self, MemoryPlace { block, place, .. }: &MemoryPlace, lane: usize) -> Option<(Buffer, u32)> {
        let shader = self.shader;
        let buffers = &self.resources.buffers;
        let offset = place.steps.iter().try_fold(place.offset, |sum, step| {
            sum.checked_add((self.get(step.index, lane, 0)? as u32).checked_mul(step.stride)?)
        })?;
        let Some(variable) = shader.root_variable(*block).map(|id| &shader.variables[id]) else {
            return Some((
                Buffer { address: self.get(shader.function.args(*block)[0], lane, 0)?, bytes: u32::MAX },
                offset,
            ));
        };
        if variable.mode != Mode::Uniform {
            return Some((*buffers.get(self.member(*block, lane)?)?, offset));
        }
        let (buffer, start) = loose_place(&shader.types, variable);
        Some((*buffers.get(&*buffer)?, offset.checked_add(start)?))
    }

    /// Carries out a load, store or atomic for one lane. The data is in the last operands.
    pub(super) fn transfer(&mut self, value: Value, lane: usize, home: impl Fn(usize) -> Home) -> Result<(), Stop> {
        let Inst { op, imm, shape, .. } = self.shader.function[value];
        let args = self.shader.function.args(value);
        let data = args[args.len() - 1];
        if let Imm::Atomic(atomic) = imm {
            let old = self.read(home(0))?;
            let operands = [old, self.get(data, lane, 0)];
            let new = match combiner(atomic.op) {
                Some(op) => self.evaluate(value, op, &operands, shape.bits),
                None if atomic.op == AtomicOp::Xchg => operands[1],
                None => old
                    .zip(self.get(args[args.len() - 2], lane, 0))
                    .and_then(|(old, expected)| operands[usize::from(old == expected)]),
            };
            let commutes = combiner(atomic.op).is_some_and(|op| op != Op::fadd) && self.interpreter.uses[value] == 0;
            self.write(home(0), lane, if commutes { Touch::Accumulate } else { Touch::Write }, new)?;
            let is_helper = self.invocations[lane].is_helper;
            self.set(value, lane, 0, old.filter(|_| !is_helper));
        } else if shape.components == 0 {
            let mask = if let (Op::store_deref, Imm::Index(mask)) = (op, imm) { mask } else { u32::MAX };
            for component in (0..self.components(data)).filter(|component| mask >> component & 1 != 0) {
                self.write(home(component), lane, Touch::Write, self.get(data, lane, component))?;
            }
        } else {
            for component in 0..shape.components.into() {
                self.watch(home(component), lane, Touch::Read);
                let cell = self.read(home(component))?;
                self.set(
                    value,
                    lane,
                    component,
                    if shape.bits == 1 { cell.map(|word| u64::from(word != 0)) } else { cell },
                );
            }
        }
        Ok(())
    }

    fn read(&self, home: Home) -> Result<Cell, Stop> {
        Ok(match home {
            Home::Variable(id, index) => self.variables[id][index],
            Home::Memory { address, bytes } => {
                let bits = self
                    .resources
                    .memory
                    .bytes(address, bytes)?
                    .iter()
                    .rev()
                    .fold(0, |high, &byte| high << 8 | u64::from(byte));
                Some(bits).filter(|_| !words(address, bytes).any(|word| self.resources.undefined.contains(&word)))
            }
            Home::Nowhere => None,
        })
    }

    fn write(&mut self, home: Home, lane: usize, touch: Touch, cell: Cell) -> Result<(), Stop> {
        if matches!(home, Home::Memory { .. }) && self.invocations[lane].is_helper {
            return Ok(());
        }
        // Storing what is there already cannot be seen.
        if self.interpreter.settings.is_wary && self.read(home)? != cell {
            self.watch(home, lane, touch);
        }
        match home {
            Home::Variable(id, index) => self.variables[id][index] = cell,
            Home::Memory { address, bytes } => {
                self.resources
                    .memory
                    .bytes_mut(address, bytes)?
                    .copy_from_slice(&cell.unwrap_or(0).to_le_bytes()[..bytes]);
                match cell {
                    None => self.resources.undefined.extend(words(address, bytes)),
                    Some(_) if bytes >= 4 => {
                        words(address, bytes).for_each(|word| _ = self.resources.undefined.remove(&word))
                    }
                    Some(_) => {}
                }
            }
            Home::Nowhere => self.mark_unpredictable("it writes outside a buffer or an image"),
        }
        Ok(())
    }

    fn watch(&mut self, home: Home, lane: usize, touch: Touch) {
        let spot = match home {
            _ if !self.interpreter.settings.is_wary => return,
            Home::Variable(id, index) if self.shader.variables[id].mode == Mode::Shared => {
                Spot::Shared(id, index as u32)
            }
            Home::Memory { address, .. } => Spot::Address(address),
            _ => return,
        };
        if self.races.touch(spot, touch, lane, lane / self.interpreter.settings.subgroup_size) {
            self.mark_unpredictable("its invocations race");
        }
    }
}

pub(super) fn cell_count(scalars: usize, copies: usize) -> Result<usize, Stop> {
    let count = scalars.checked_mul(copies).filter(|&count| count <= MAX_CELLS);
    count.ok_or_else(|| Stop::Fault("a variable is too large for the interpreter".into()))
}

fn words(address: u64, bytes: usize) -> impl Iterator<Item = u64> {
    (address & !3..address + bytes as u64).step_by(4)
}

fn combiner(op: AtomicOp) -> Option<Op> {
    Op::from_name(op.into())
}
