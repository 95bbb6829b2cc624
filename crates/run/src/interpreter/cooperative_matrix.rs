//! Cooperative matrices. Their elements are dealt to the lanes of a subgroup in turn, row by row.

use ir::{Imm, MatrixOp, MatrixType, Mode, Op, Scalar, Types, Value, float_bits, float_value, sign_extend, truncate};

use super::memory::ScalarPlace;
use super::races::AccessKind;
use super::{Cell, Group};
use crate::engine::Stop;

fn element_count(matrix: MatrixType) -> usize {
    usize::from(matrix.rows) * usize::from(matrix.columns)
}

/// Some bytes of a matrix element that lie in one scalar of memory.
struct Piece {
    place: ScalarPlace,
    /// How far up they are in that scalar, and in the element.
    shift_in_place: u32,
    shift_in_element: u32,
    bits: u8,
}

impl Group<'_> {
    pub(super) fn cooperative_matrix(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let inst = self.shader.function[value];
        let args = self.shader.function.args(value);
        let details = if let Imm::Matrix(details) = inst.imm { details } else { MatrixOp::default() };
        let size = self.interpreter.settings.subgroup_size;
        let length = self.matrix_length(args[0]);
        self.resources.steps_left =
            self.resources.steps_left.checked_sub(length as u64).ok_or(Stop::StepLimit(None))?;
        match inst.op {
            Op::cmat_length => self.define(value, lanes, |_, _, _| Some(length as u64)),
            Op::cmat_extract => {
                self.define(value, lanes, |this, lane, _| {
                    this.element(args[0], lane, this.get(args[1], lane, 0)? as usize)
                });
            }
            Op::cmat_muladd | Op::cmat_load | Op::cmat_store => {
                for subgroup in lanes.chunk_by(|a, b| a / size == b / size) {
                    if subgroup.len() < size {
                        self.mark_unpredictable("only a part of a subgroup works on a cooperative matrix");
                    }
                    self.cooperate(value, details, subgroup)?;
                }
            }
            _ => {
                for &lane in lanes {
                    let elements = (0..length).map(|index| self.new_element(value, details, lane, index)).collect();
                    self.set_elements(args[0], lane, elements);
                }
            }
        }
        Ok(())
    }

    fn matrix_length(&self, deref: Value) -> usize {
        element_count(self.shader.matrix_type(deref)).div_ceil(self.interpreter.settings.subgroup_size)
    }

    fn element(&self, deref: Value, lane: usize, index: usize) -> Cell {
        *self.matrices.get(&self.object(deref, lane)?)?.get(index)?
    }

    fn set_elements(&mut self, deref: Value, lane: usize, elements: Vec<Cell>) {
        match self.object(deref, lane) {
            Some(object) => drop(self.matrices.insert(object, elements)),
            None => self.mark_unpredictable("it writes outside an array"),
        }
    }

    /// One element of the result of an op that each lane does for itself.
    fn new_element(&self, value: Value, details: MatrixOp, lane: usize, index: usize) -> Cell {
        let args = self.shader.function.args(value);
        let to = self.shader.matrix_type(args[0]).scalar;
        let operand = |position: usize| match self.shader.matrix_at(args[position]) {
            Some(_) => self.element(args[position], lane, index),
            None => self.get(args[position], lane, 0),
        };
        let by_class = |float, integer| if to.is_float() { float } else { integer };
        let mut from = to;
        let (op, operands) = match self.shader.function[value].op {
            Op::cmat_construct => return operand(1),
            Op::cmat_insert => return operand(if operand(1)? == index as u64 { 2 } else { 0 }),
            Op::cmat_copy => {
                from = self.shader.matrix_type(args[1]).scalar;
                if from == to {
                    return operand(1);
                }
                (Op::conversion(from, to), vec![operand(1)?])
            }
            Op::cmat_negate => (by_class(Op::fneg, Op::ineg), vec![operand(1)?]),
            Op::cmat_scale => (by_class(Op::fmul, Op::imul), vec![operand(1)?, operand(2)?]),
            _ => (details.op?, vec![operand(1)?, operand(2)?]),
        };
        self.rounded(value, op.evaluate(&operands, from.bits(), to.bits())?, to)
    }

    /// Applies the settings for floats to a result.
    fn rounded(&self, value: Value, bits: u64, scalar: Scalar) -> Cell {
        if !scalar.is_float() {
            return Some(bits);
        }
        Some(self.jitter(value, self.screen_float(value, bits, scalar.bits())?, scalar.bits(), 1))
    }

    /// An op that the `lanes` of one subgroup do together.
    fn cooperate(&mut self, value: Value, details: MatrixOp, lanes: &[usize]) -> Result<(), Stop> {
        let args = self.shader.function.args(value);
        let size = self.interpreter.settings.subgroup_size;
        let whole = match self.shader.function[value].op {
            Op::cmat_store => return self.store_matrix(args, details, lanes[0]),
            Op::cmat_load => self.load_matrix(args, details, lanes[0])?,
            _ => self.multiply_add(value, details, lanes[0]),
        };
        for &lane in lanes {
            let mut elements: Vec<_> = whole.iter().copied().skip(lane % size).step_by(size).collect();
            elements.resize(self.matrix_length(args[0]), None);
            self.set_elements(args[0], lane, elements);
        }
        Ok(())
    }

    /// The elements of the matrix that a lane has a part of, row by row.
    fn whole_matrix(&self, deref: Value, lane: usize) -> Vec<Cell> {
        let size = self.interpreter.settings.subgroup_size;
        let first_lane = lane - lane % size;
        let count = element_count(self.shader.matrix_type(deref));
        (0..count).map(|index| self.element(deref, first_lane + index % size, index / size)).collect()
    }

    /// Sums are exact, or nearly so, and are rounded once.
    fn multiply_add(&self, value: Value, details: MatrixOp, lane: usize) -> Vec<Cell> {
        let args = self.shader.function.args(value);
        let [a_type, b_type, c_type] = [1, 2, 3].map(|position| self.shader.matrix_type(args[position]));
        let [a, b, c] = [1, 2, 3].map(|position| self.whole_matrix(args[position], lane));
        let columns = usize::from(c_type.columns);
        let depth = usize::from(a_type.columns);
        let width = c_type.scalar.bits();
        let float = |cell: Cell, of: MatrixType| Some(float_value(cell?, of.scalar.bits()));
        let integer = |cell: Cell, of: MatrixType| {
            Some(if of.scalar.is_signed() { i128::from(sign_extend(cell?, of.scalar.bits())) } else { cell?.into() })
        };
        let element = |index: usize| {
            let mut factors = (0..depth).map(|k| (a[index / columns * depth + k], b[k * columns + index % columns]));
            if c_type.scalar.is_float() {
                let sum = factors.try_fold(float(c[index], c_type)?, |sum, (a, b)| {
                    Some(sum + float(a, a_type)? * float(b, b_type)?)
                })?;
                return self.rounded(value, float_bits(sum, width), c_type.scalar);
            }
            let mut sum = integer(c[index], c_type)?;
            for (a, b) in factors {
                sum = sum.wrapping_add(integer(a, a_type)?.wrapping_mul(integer(b, b_type)?));
            }
            if details.saturate {
                let least = if c_type.scalar.is_signed() { -1 << (width - 1) } else { 0 };
                sum = sum.clamp(least, least + (1 << width) - 1);
            }
            Some(truncate(sum as u64, width))
        };
        (0..c.len()).map(element).collect()
    }

    fn load_matrix(&mut self, args: &[Value], details: MatrixOp, lane: usize) -> Result<Vec<Cell>, Stop> {
        let mut whole = Vec::new();
        for index in 0..element_count(self.shader.matrix_type(args[0])) {
            let mut element = Some(0);
            for piece in self.pieces(args, details, lane, index)? {
                self.watch(piece.place, lane, AccessKind::Read);
                let part = self.read(piece.place)?.map(|bits| truncate(bits >> piece.shift_in_place, piece.bits));
                element = element.zip(part).map(|(element, part)| element | part << piece.shift_in_element);
            }
            whole.push(element);
        }
        Ok(whole)
    }

    fn store_matrix(&mut self, args: &[Value], details: MatrixOp, lane: usize) -> Result<(), Stop> {
        for (index, element) in self.whole_matrix(args[0], lane).into_iter().enumerate() {
            for piece in self.pieces(args, details, lane, index)? {
                let others =
                    self.read(piece.place)?.unwrap_or(0) & !(truncate(u64::MAX, piece.bits) << piece.shift_in_place);
                let own =
                    element.map(|bits| truncate(bits >> piece.shift_in_element, piece.bits) << piece.shift_in_place);
                self.write(piece.place, lane, AccessKind::Write, own.map(|own| own | others))?;
            }
        }
        Ok(())
    }

    /// Where an element is. A shared array is a list of scalars, whose type need not be the matrix's.
    fn pieces(&mut self, args: &[Value], details: MatrixOp, lane: usize, index: usize) -> Result<Vec<Piece>, Stop> {
        let matrix = self.shader.matrix_type(args[0]);
        let bytes = u64::from(matrix.scalar.bytes());
        let whole = |place| vec![Piece { place, shift_in_place: 0, shift_in_element: 0, bits: matrix.scalar.bits() }];
        let row = (index / usize::from(matrix.columns)) as u64;
        let column = (index % usize::from(matrix.columns)) as u64;
        let [line, within_line] = if details.column_major { [column, row] } else { [row, column] };
        let Some(stride) = self.get(args[2], lane, 0) else { return Ok(whole(ScalarPlace::OutOfBounds)) };
        let offset = line * stride * u64::from(self.shader.element_stride(args[1])) + within_line * bytes;

        let array = self.shader.pointee(args[1]);
        if array.mode != Mode::Shared {
            let start = self.byte_place(&self.shader.memory_place(args[1]), lane);
            let place = start.map(|(buffer, start)| ScalarPlace::in_buffer(buffer, u64::from(start) + offset, bytes));
            return Ok(whole(place.unwrap_or(ScalarPlace::OutOfBounds)));
        }
        let id = self.shader.root_variable(args[1]).expect("a shared variable");
        self.allocate(id)?;
        let scalar_bytes = u64::from(self.shader.types[array.ty].scalar().map_or(4, Scalar::bytes));
        let first = self.index(&self.shader.place(args[1], Types::scalar_count), lane);
        let Some(first) = first
            .filter(|&first| first as u64 + (offset + bytes).div_ceil(scalar_bytes) <= self.variables[id].len() as u64)
        else {
            self.resources.has_read_out_of_bounds = true;
            return Ok(whole(ScalarPlace::OutOfBounds));
        };
        let piece_bytes = bytes.min(scalar_bytes);
        let piece = |skipped: u64| Piece {
            place: ScalarPlace::Variable(id, first + ((offset + skipped) / scalar_bytes) as usize),
            shift_in_place: 8 * ((offset + skipped) % scalar_bytes) as u32,
            shift_in_element: 8 * skipped as u32,
            bits: 8 * piece_bytes as u8,
        };
        Ok((0..bytes).step_by(piece_bytes as usize).map(piece).collect())
    }
}
