//! Appends instructions to a shader, folding those whose operands are constant.
//!
//! Each ALU op has a method of its own name, which the op table generates.

mod arithmetic;
mod memory;

use super::arena::padded;
use super::*;

/// Most branches have no more instructions than this.
const USUAL_REGION_LENGTH: usize = 32;

pub struct Builder<'a> {
    pub shader: &'a mut Shader,
    /// Given to every new instruction.
    pub origin: OriginId,
    /// Given to every new instruction.
    pub flags: Flags,
    /// Folds an undefined result to zero instead of leaving it to the hardware: a constant expression needs a value.
    pub undefined_is_zero: bool,
    /// The region being built.
    pub(super) insts: Vec<Value>,
    /// Empty vectors whose allocations [`Self::rebuild`] reuses.
    pub(super) spare: Vec<Vec<Value>>,
    open: Vec<OpenControl>,
}

/// An `if` or `loop` that has begun and not ended.
struct OpenControl {
    value: Value,
    /// The instructions of the enclosing region, up to and including `value`.
    outer: Vec<Value>,
}

impl<'a> Builder<'a> {
    /// Starts at the end of the shader. What was built is handed back when the builder is dropped.
    pub fn new(shader: &'a mut Shader) -> Self {
        let body = shader.function.body;
        let insts = std::mem::take(&mut shader.function.regions[body]);
        Self {
            shader,
            origin: OriginId::default(),
            flags: Flags::empty(),
            undefined_is_zero: false,
            insts,
            spare: Vec::new(),
            open: Vec::new(),
        }
    }

    pub fn function(&self) -> &Function {
        &self.shader.function
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.function().shape(value)
    }

    /// Tells a trace, if there is one, that a rule has fired.
    pub fn note(&mut self, rule: &'static str) {
        if let Some(journal) = &mut self.shader.journal {
            journal.push(rule);
        }
    }

    /// Makes `origin` the place that new instructions come from.
    pub fn at(&mut self, origin: Origin) {
        if self.function().origins[self.origin] != origin || self.shader.has_debug_info() {
            self.origin = self.shader.function.origins.push(origin);
        }
    }

    /// Makes room in the region being built.
    pub fn reserve(&mut self, more: usize) {
        self.insts.reserve(more);
    }

    /// Whether the region has ended in a jump. What is built after that is dropped.
    #[inline]
    pub fn has_jumped(&self) -> bool {
        self.insts
            .last()
            .is_some_and(|&last| matches!(self.function()[last].op, Op::r#yield | Op::r#break | Op::r#continue))
    }

    /// Appends any instruction, as it is.
    pub fn emit(&mut self, op: Op, shape: Shape, imm: Imm, args: &[Value]) -> Value {
        let mut inst = Inst::new(op, shape, imm);
        inst.origin = self.origin;
        inst.flags = if op.is(Attributes::READS) { self.flags } else { self.flags - Flags::MEMORY };
        let value = self.shader.function.create(inst, args);
        self.append(value);
        value
    }

    /// Appends an instruction that exists and is in no region.
    pub fn append(&mut self, value: Value) {
        if !self.has_jumped() {
            self.insts.push(value);
        }
    }

    /// Runs `build` with the flags of `precise`.
    pub fn exactly<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.flagged(Flags::EXACT, build)
    }

    /// Runs `build` with more flags.
    pub fn flagged<T>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.flags;
        self.flags |= flags;
        let built = build(self);
        self.flags = outer;
        built
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        let outermost = self.open.first_mut().map_or(&mut self.insts, |control| &mut control.outer);
        let body = self.shader.function.body;
        self.shader.function.regions[body] = std::mem::take(outermost);
    }
}

/// Constants.
impl Builder<'_> {
    #[inline]
    pub fn constant(&mut self, bits: u8, components: &[u64]) -> Value {
        match *components {
            [only] => self.scalar_constant(bits, only),
            _ => self.vector_constant(bits, components),
        }
    }

    fn scalar_constant(&mut self, bits: u8, value: u64) -> Value {
        let imm = self.shader.function.constant_imm(&[truncate(value, bits)]);
        self.emit(Op::load_const, Shape::scalar(bits), imm, &[])
    }

    fn vector_constant(&mut self, bits: u8, components: &[u64]) -> Value {
        let truncated: [u64; 4] = padded(components).map(|component| truncate(component, bits));
        let imm = self.shader.function.constant_imm(&truncated[..components.len()]);
        self.emit(Op::load_const, Shape::new(bits, components.len() as u8), imm, &[])
    }

    pub fn int(&mut self, bits: u8, value: i64) -> Value {
        self.constant(bits, &[value as u64])
    }

    pub fn word(&mut self, value: u32) -> Value {
        self.constant(32, &[value.into()])
    }

    pub fn float(&mut self, bits: u8, value: f64) -> Value {
        self.constant(bits, &[float_bits(value, bits)])
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(1, &[value.into()])
    }

    /// A scalar integer as wide as `like`.
    pub fn int_like(&mut self, like: Value, value: i64) -> Value {
        self.int(self.shape(like).bits, value)
    }

    /// A scalar float as wide as `like`.
    pub fn float_like(&mut self, like: Value, value: f64) -> Value {
        self.float(self.shape(like).bits, value)
    }

    pub fn undef(&mut self, shape: Shape) -> Value {
        self.emit(Op::undef, shape, Imm::None, &[])
    }
}

/// Control flow, without results or parameters: values leave a region through locals, until `vars_to_ssa`.
impl Builder<'_> {
    /// How many `if`s and `loop`s are open. Whoever builds from user input keeps this within [`MAX_NESTING`].
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    fn begin(&mut self, op: Op, args: &[Value]) {
        let id = self.shader.function.controls.push(Control::default());
        let value = self.emit(op, Shape::NONE, Imm::Control(id), args);
        let outer = std::mem::replace(&mut self.insts, Vec::with_capacity(USUAL_REGION_LENGTH));
        self.open.push(OpenControl { value, outer });
    }

    fn innermost(&self) -> ControlId {
        self.open.last().and_then(|open| self.function().control_id(open.value)).expect("an open if or loop")
    }

    /// Ends the region with `jump` unless it has jumped, and gives it to the innermost open control.
    fn close_region(&mut self, jump: Op) {
        self.jump(jump, &[]);
        let id = self.innermost();
        let region = self.shader.function.regions.push(std::mem::take(&mut self.insts));
        self.shader.function.controls[id].regions.push(region);
    }

    fn end(&mut self) {
        self.insts = self.open.pop().expect("an open if or loop").outer;
    }

    pub fn jump(&mut self, op: Op, args: &[Value]) {
        self.emit(op, Shape::NONE, Imm::None, args);
    }

    pub fn break_if(&mut self, condition: Value) {
        self.begin_if(condition);
        self.jump(Op::r#break, &[]);
        self.end_if();
    }

    pub fn begin_if(&mut self, condition: Value) {
        self.begin(Op::r#if, &[condition]);
    }

    /// May be left out, for an `if` without an `else`.
    pub fn begin_else(&mut self) {
        self.close_region(Op::r#yield);
    }

    pub fn end_if(&mut self) {
        while self.function().controls[self.innermost()].regions.len() < 2 {
            self.close_region(Op::r#yield);
        }
        self.end();
    }

    pub fn begin_loop(&mut self) {
        self.begin(Op::r#loop, &[]);
    }

    pub fn end_loop(&mut self) {
        self.close_region(Op::r#continue);
        self.end();
    }
}
