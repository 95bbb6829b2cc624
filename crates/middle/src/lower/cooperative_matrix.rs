//! Turns each cooperative matrix into a local array of the elements that one invocation holds, and each `cmat_*` op into
//! work on those. The target says which elements they are, and builds the multiplication.

use ir::*;

use super::StandIns;

/// How a target spreads a matrix over a subgroup.
pub trait MatrixLayout {
    /// How many elements each invocation holds.
    fn length(&self, matrix: MatrixType) -> u32;

    /// The row and the column of this invocation's first element.
    fn first(&self, b: &mut Builder, matrix: MatrixType) -> [Value; 2];

    /// The rows and the columns from an invocation's first element to another of its own.
    fn offset(&self, matrix: MatrixType, element: u32) -> [u32; 2];

    /// The elements of `A * B + C`, from those of the three.
    fn multiply_add(
        &mut self,
        b: &mut Builder,
        types: [MatrixType; 3],
        elements: [&[Value]; 3],
        saturates: bool,
    ) -> Vec<Value>;
}

pub fn cooperative_matrices(shader: &mut Shader, layout: &mut dyn MatrixLayout) -> bool {
    let mut lowering = Lowering { layout, stand_ins: StandIns::default() };
    rewrite(shader, |b, value| {
        if Op::MATRIX_OPS.contains(&b.function()[value].op) { lowering.lower(b, value) } else { Action::Keep }
    })
}

struct Lowering<'a> {
    layout: &'a mut dyn MatrixLayout,
    stand_ins: StandIns,
}

/// Where an invocation's elements are in memory, in bytes from an element of an array.
struct Spread {
    first: Value,
    line_bytes: Value,
    /// For each element: how many rows or columns it is from the first, and how many bytes within one.
    offsets: Vec<[u32; 2]>,
    /// The elements are narrow and next to each other, so that they can move as whole words. Vulkan has each row or
    /// column begin at a multiple of its size, or of 16 bytes.
    fills_words: bool,
}

impl Lowering<'_> {
    fn lower(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let matrix = b.shader.matrix_type(args[0]);
        let length = self.layout.length(matrix);
        let details = if let Imm::Matrix(details) = imm { details } else { MatrixOp::default() };
        let elements = match op {
            Op::cmat_length => return Action::Replace(b.word(length)),
            Op::cmat_extract | Op::cmat_insert => {
                let array = self.array(b, args[0]);
                let element = b.deref_array(array, args[1]);
                if op == Op::cmat_extract {
                    return Action::Replace(b.load(element));
                }
                b.store(element, args[2]);
                return Action::Remove;
            }
            Op::cmat_store => {
                self.store(b, &args, details);
                return Action::Remove;
            }
            Op::cmat_load => self.load(b, &args, details),
            Op::cmat_construct => vec![args[1]; length as usize],
            Op::cmat_muladd => {
                let operands = [args[1], args[2], args[3]];
                let types = operands.map(|operand| b.shader.matrix_type(operand));
                let elements = operands.map(|operand| self.read(b, operand));
                self.layout.multiply_add(b, types, elements.each_ref().map(Vec::as_slice), details.saturate)
            }
            _ => self.each_element(b, op, details, &args),
        };
        let array = self.array(b, args[0]);
        for (index, element) in (0..).zip(elements) {
            let place = b.deref_element(array, index);
            b.store(place, element);
        }
        Action::Remove
    }

    fn array(&mut self, b: &mut Builder, deref: Value) -> Value {
        let matrix = b.shader.matrix_type(deref);
        let ty = b.shader.types.array(TypeId::vector(matrix.scalar, 1), self.layout.length(matrix));
        self.stand_ins.part(b, deref, ty.index() as u32, ty)
    }

    fn read(&mut self, b: &mut Builder, deref: Value) -> Vec<Value> {
        let array = self.array(b, deref);
        let mut elements = Vec::new();
        for index in 0..self.layout.length(b.shader.matrix_type(deref)) {
            let place = b.deref_element(array, index);
            elements.push(b.load(place));
        }
        elements
    }

    fn each_element(&mut self, b: &mut Builder, op: Op, details: MatrixOp, args: &[Value]) -> Vec<Value> {
        let from = b.shader.matrix_type(args[1]).scalar;
        let to = b.shader.matrix_type(args[0]).scalar;
        let mut elements = self.read(b, args[1]);
        let others = if op == Op::cmat_binary_op { self.read(b, args[2]) } else { Vec::new() };
        for (index, element) in elements.iter_mut().enumerate() {
            *element = match (op, details.op) {
                (Op::cmat_copy, _) => b.convert(Op::conversion(from, to), *element, to.bits()),
                (Op::cmat_negate, _) => b.alu(if to.is_float() { Op::fneg } else { Op::ineg }, &[*element]),
                (Op::cmat_binary_op, Some(combine)) => b.alu(combine, &[*element, others[index]]),
                _ => b.alu(if to.is_float() { Op::fmul } else { Op::imul }, &[*element, args[2]]),
            };
        }
        elements
    }

    /// `args` are those of a load or a store.
    fn spread(&self, b: &mut Builder, args: &[Value], details: MatrixOp) -> Spread {
        let matrix = b.shader.matrix_type(args[0]);
        let bytes = matrix.scalar.bytes();
        let mut first = self.layout.first(b, matrix);
        let mut offsets: Vec<_> = (0..self.layout.length(matrix)).map(|at| self.layout.offset(matrix, at)).collect();
        if details.column_major {
            first.reverse();
            offsets.iter_mut().for_each(|offset| offset.reverse());
        }
        for [_, within_line] in &mut offsets {
            *within_line *= bytes;
        }
        let is_word = |parts: &[[u32; 2]]| {
            let [line, start] = parts[0];
            parts.iter().copied().eq((start..start + 4).step_by(bytes as usize).map(|byte| [line, byte]))
        };
        let [line, within_line] = first;
        let line_bytes = expr!(b, (imul {args[2]} {b.shader.element_stride(args[1])}));
        Spread {
            first: expr!(b, (iadd (imul line line_bytes) (imul within_line bytes))),
            line_bytes,
            fills_words: bytes < 4 && offsets.chunks(4 / bytes as usize).all(is_word),
            offsets,
        }
    }

    fn load(&mut self, b: &mut Builder, args: &[Value], details: MatrixOp) -> Vec<Value> {
        let matrix = b.shader.matrix_type(args[0]);
        let bits = matrix.scalar.bits();
        let spread = self.spread(b, args, details);
        let mut elements = Vec::new();
        while elements.len() < self.layout.length(matrix) as usize {
            let offset = spread.offset(b, elements.len());
            if spread.fills_words {
                let word = b.emit(Op::load_deref_offset, Shape::WORD, Imm::None, &[args[1], offset]);
                let parts = b.unpack(word, bits);
                elements.extend(b.channels(parts));
            } else {
                elements.push(b.emit(Op::load_deref_offset, Shape::scalar(bits), Imm::None, &[args[1], offset]));
            }
        }
        elements
    }

    fn store(&mut self, b: &mut Builder, args: &[Value], details: MatrixOp) {
        let bytes = b.shader.matrix_type(args[0]).scalar.bytes() as usize;
        let spread = self.spread(b, args, details);
        let at_once = if spread.fills_words { 4 / bytes } else { 1 };
        for (index, parts) in self.read(b, args[0]).chunks(at_once).enumerate() {
            let offset = spread.offset(b, index * at_once);
            let mut data = b.vec(parts);
            if spread.fills_words {
                data = b.pack(data);
            }
            b.emit(Op::store_deref_offset, Shape::NONE, Imm::None, &[args[1], offset, data]);
        }
    }
}

impl Spread {
    fn offset(&self, b: &mut Builder, element: usize) -> Value {
        let [lines, bytes] = self.offsets[element];
        expr!(b, (iadd (iadd {self.first} (imul {self.line_bytes} lines)) bytes))
    }
}
