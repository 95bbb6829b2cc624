//! Appends instructions to a shader, folding those whose operands are constant.
//!
//! Each ALU op has a method of its own name, which the op table generates.

use smallvec::SmallVec;

use super::*;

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
    /// Empty lists with room, for [`Self::rebuild`].
    pub(super) spare: Vec<Vec<Value>>,
    open: Vec<OpenControl>,
}

/// An `if` or `loop` that has begun and not ended.
struct OpenControl {
    value: Value,
    outer: Vec<Value>,
}

type Components = SmallVec<[Value; 4]>;

impl<'a> Builder<'a> {
    /// Starts at the end of the shader. What was built is handed back when the builder is dropped.
    pub fn new(shader: &'a mut Shader) -> Self {
        let body = shader.function.body;
        let insts = std::mem::take(&mut shader.function.regions[body]);
        let (origin, flags) = Default::default();
        Self { shader, origin, flags, undefined_is_zero: false, insts, spare: Vec::new(), open: Vec::new() }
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
        if self.function().origins[self.origin] != origin {
            self.origin = self.shader.function.origins.push(origin);
        }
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
    pub fn constant(&mut self, bits: u8, components: &[u64]) -> Value {
        let truncated: [u64; 4] = std::array::from_fn(|index| components.get(index).map_or(0, |&c| truncate(c, bits)));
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

/// Arithmetic and vectors.
impl Builder<'_> {
    /// An ALU op other than a conversion. Scalars among vector operands are widened to match.
    pub fn alu(&mut self, op: Op, args: &[Value]) -> Value {
        let (_, result) = op.alu_types().expect("an ALU op");
        let bits = result.bits_or(self.shape(args[op.sizing_operand()]).bits);
        self.sized_alu(op, args, bits)
    }

    pub fn convert(&mut self, op: Op, value: Value, bits: u8) -> Value {
        let changes_nothing = matches!(op, Op::f2f | Op::i2i | Op::u2u) && self.shape(value).bits == bits;
        if changes_nothing { value } else { self.sized_alu(op, &[value], bits) }
    }

    /// Any ALU op, given the width of its result.
    pub fn sized_alu(&mut self, op: Op, args: &[Value], bits: u8) -> Value {
        let components = args.iter().map(|&arg| self.shape(arg).components).max().unwrap_or(1);
        let mut args: Components = short_copy(args);
        let shape: _ = Shape::new(bits, components);
        if components > 1 {
            args.iter_mut().for_each(|arg| *arg = self.splat(*arg, components));
        }
        match self.fold(op, &args, shape) {
            Some(folded) => self.constant(bits, &folded[..components.into()]),
            None => self.emit(op, shape, Imm::None, &args),
        }
    }

    /// The components of an ALU op's result, if its operands are constant and it is defined.
    pub fn fold(&self, op: Op, args: &[Value], shape: Shape) -> Option<[u64; 4]> {
        if args.iter().any(|&arg| self.function()[arg].op != Op::load_const) {
            return None;
        }
        // Another shader may not find these operands constant, and must get the same result when it runs.
        if self.flags.contains(Flags::INVARIANT) && self.may_round_otherwise(op) {
            return None;
        }
        let mut operands = [[0; 4]; 4];
        for (position, &arg) in args.iter().enumerate() {
            let constant = self.function().constant(arg)?;
            (0..4).for_each(|component| operands[component][position] = constant[component]);
        }
        let width = self.shape(args[op.sizing_operand()]).bits;
        let mut result = [0; 4];
        for component in 0..shape.components.into() {
            let value = op.evaluate(&operands[component][..args.len()], width, shape.bits);
            result[component] = value.or(self.undefined_is_zero.then_some(0))?;
        }
        Some(result)
    }

    /// Whether a GPU's result can differ from the op table's.
    fn may_round_otherwise(&self, op: Op) -> bool {
        use Op::*;
        matches!(op, frcp | fsqrt | frsq | fexp2 | flog2 | fsin | fcos | fdiv | fmod | fpow | flrp)
            || (op == ffma && self.shader.options.lower_ffma32)
    }

    /// Gathers up to four scalars.
    pub fn vec(&mut self, components: &[Value]) -> Value {
        if let [only] = *components {
            return only;
        }
        let shape = Shape::new(self.shape(components[0]).bits, components.len() as u8);
        let mut constants = [0; 4];
        for (constant, &component) in constants.iter_mut().zip(components) {
            match self.function().scalar_constant(component) {
                Some(bits) => *constant = bits,
                None => return self.emit(Op::vec, shape, Imm::None, components),
            }
        }
        self.constant(shape.bits, &constants[..components.len()])
    }

    /// Repeats a scalar. A vector is left as it is.
    pub fn splat(&mut self, value: Value, components: u8) -> Value {
        if self.shape(value).components == 1 { self.vec(&[value; 4][..components.into()]) } else { value }
    }

    pub fn swizzle(&mut self, value: Value, picks: &[u8]) -> Value {
        let Inst { op, shape, imm, .. } = self.function()[value];
        if picks.iter().copied().eq(0..shape.components) {
            return value;
        }
        let padded: [u8; 4] = std::array::from_fn(|index| picks.get(index).copied().unwrap_or(0));
        let places = padded.map(usize::from);
        let count = picks.len();
        if shape.components == 1 {
            self.splat(value, count as u8)
        } else if op == Op::vec {
            let args = self.function().args(value);
            self.vec(&places.map(|place| args[place])[..count])
        } else if let Some(constant) = self.function().constant(value) {
            self.constant(shape.bits, &places.map(|place| constant[place])[..count])
        } else if let Imm::Swizzle(inner) = imm {
            self.swizzle(self.function().args(value)[0], &places.map(|place| inner[place])[..count])
        } else {
            self.emit(Op::mov, Shape::new(shape.bits, count as u8), Imm::Swizzle(padded), &[value])
        }
    }

    pub fn channel(&mut self, value: Value, component: u8) -> Value {
        match self.function()[value].op {
            Op::vec => self.function().args(value)[usize::from(component)],
            _ => self.swizzle(value, &[component]),
        }
    }

    pub fn channels(&mut self, value: Value) -> Components {
        (0..self.shape(value).components).map(|component| self.channel(value, component)).collect()
    }

    /// The component that a 32-bit `index` selects; out of range, the first.
    pub fn dynamic_channel(&mut self, value: Value, index: Value) -> Value {
        let channels = self.channels(value);
        self.select(&channels, index)
    }

    /// The candidate that a 32-bit `index` selects; out of range, the first.
    pub fn select(&mut self, candidates: &[Value], index: Value) -> Value {
        if let Some(index) = self.function().scalar_constant(index) {
            return *candidates.get(index as usize).unwrap_or(&candidates[0]);
        }
        (1..).zip(&candidates[1..]).fold(candidates[0], |others, (position, &candidate)| {
            let position = self.word(position);
            let is_chosen = self.ieq(index, position);
            self.bcsel(is_chosen, candidate, others)
        })
    }

    /// Combines the components of a vector from left to right with a binary op.
    pub fn fold_channels(&mut self, op: Op, value: Value) -> Value {
        let channels = self.channels(value);
        channels[1..].iter().fold(channels[0], |sum, &channel| self.alu(op, &[sum, channel]))
    }

    pub fn fdot(&mut self, a: Value, b: Value) -> Value {
        let shape = self.shape(a);
        if shape.components == 1 || [a, b].iter().all(|&arg| self.function().constant(arg).is_some()) {
            let products = self.fmul(a, b);
            return self.fold_channels(Op::fadd, products);
        }
        self.emit(Op::fdot, Shape::scalar(shape.bits), Imm::None, &[a, b])
    }

    /// Joins the components of a vector into a scalar of 16, 32 or 64 bits.
    pub fn pack(&mut self, vector: Value) -> Value {
        let Shape { bits, components } = self.shape(vector);
        match self.function().constant(vector) {
            Some(parts) => {
                let joined = (0..components).map(|index| parts[usize::from(index)] << (index * bits)).sum();
                self.constant(bits * components, &[joined])
            }
            None => self.emit(Op::pack, Shape::scalar(bits * components), Imm::None, &[vector]),
        }
    }

    /// Splits a scalar into components of `bits` bits.
    pub fn unpack(&mut self, scalar: Value, bits: u8) -> Value {
        let components = self.shape(scalar).bits / bits;
        match self.function().scalar_constant(scalar) {
            Some(joined) => {
                let parts: SmallVec<[u64; 4]> = (0..components).map(|index| joined >> (index * bits)).collect();
                self.constant(bits, &parts)
            }
            None => self.emit(Op::unpack, Shape::new(bits, components), Imm::None, &[scalar]),
        }
    }
}

/// Variables and textures.
impl Builder<'_> {
    fn deref(&mut self, op: Op, pointee: Deref, args: &[Value]) -> Value {
        self.emit(op, Shape::WORD, Imm::Deref(pointee), args)
    }

    pub fn deref_var(&mut self, variable: VarId) -> Value {
        let Variable { ty, mode, .. } = self.shader.variables[variable];
        self.deref(Op::deref_var, Deref { ty, mode, index: variable.index() as u32 }, &[])
    }

    /// Points at a new local that holds values of this shape.
    pub fn local_like(&mut self, shape: Shape) -> Value {
        let scalar =
            [Scalar::Bool, Scalar::U8, Scalar::U16, Scalar::U32].into_iter().find(|scalar| scalar.bits() == shape.bits);
        let ty = TypeId::vector(scalar.unwrap_or(Scalar::U64), shape.components);
        let local = self.shader.variables.push(Variable::new("", ty, Mode::Temp));
        self.deref_var(local)
    }

    pub fn deref_array(&mut self, parent: Value, index: Value) -> Value {
        let Deref { ty, mode, .. } = self.shader.pointee(parent);
        let (ty, _) = self.shader.types.elements(ty).expect("a type that can be indexed");
        self.deref(Op::deref_array, Deref { ty, mode, index: 0 }, &[parent, index])
    }

    pub fn deref_element(&mut self, parent: Value, index: u32) -> Value {
        let index = self.word(index);
        self.deref_array(parent, index)
    }

    pub fn deref_struct(&mut self, parent: Value, member: u32) -> Value {
        let Deref { ty, mode, .. } = self.shader.pointee(parent);
        let ty = self.shader.types.fields(ty)[member as usize].ty;
        self.deref(Op::deref_struct, Deref { ty, mode, index: member }, &[parent])
    }

    /// Calls `visit` with each scalar and vector inside `derefs`, which point at one type.
    pub fn for_each_vector<const N: usize>(
        &mut self,
        derefs: [Value; N],
        visit: &mut impl FnMut(&mut Self, [Value; N]),
    ) {
        let ty = self.shader.pointee(derefs[0]).ty;
        let types = &self.shader.types;
        if types.shape(ty).is_some() {
            return visit(self, derefs);
        }
        let length = types.elements(ty).map(|(_, length)| length);
        for index in 0..length.unwrap_or(types.fields(ty).len() as u32) {
            let step = if length.is_some() { Self::deref_element } else { Self::deref_struct };
            let inner = derefs.map(|deref| step(self, deref, index));
            self.for_each_vector(inner, visit);
        }
    }

    /// Copies all that one variable holds to another of its type.
    pub fn copy_variable(&mut self, from: VarId, to: VarId) {
        let derefs = [from, to].map(|variable| self.deref_var(variable));
        self.for_each_vector(derefs, &mut |b, [from, to]| {
            let value = b.load(from);
            b.store(to, value);
        });
    }

    pub fn deref_cast(&mut self, address: Value, block: TypeId) -> Value {
        self.deref(Op::deref_cast, Deref { ty: block, mode: Mode::Global, index: 0 }, &[address])
    }

    /// Reads a scalar, a vector or an atomic counter.
    pub fn load(&mut self, deref: Value) -> Value {
        let shape = self.shader.types.shape(self.shader.pointee(deref).ty).unwrap_or(Shape::WORD);
        self.emit(Op::load_deref, shape, Imm::None, &[deref])
    }

    pub fn store(&mut self, deref: Value, value: Value) {
        self.store_masked(deref, value, self.shape(value).full_mask());
    }

    /// Writes the components in `mask`. `value` has the shape of the whole vector.
    pub fn store_masked(&mut self, deref: Value, value: Value, mask: u32) {
        self.emit(Op::store_deref, Shape::NONE, Imm::Index(mask), &[deref, value]);
    }

    /// A texture instruction, from its operands in any order. Only `tg4` has a `component`.
    pub fn texture(&mut self, op: Op, shape: Shape, sources: &[(TexSrc, Value)], component: u8) -> Value {
        let mut sorted = SmallVec::<[_; 8]>::from_slice(sources);
        sorted.sort_by_key(|&(source, _)| source as u8);
        let sources = sorted.iter().fold(TexSources::default(), |set, &(source, _)| set.with(source));
        let args: SmallVec<[Value; 8]> = sorted.iter().map(|&(_, value)| value).collect();
        self.emit(op, shape, Imm::Tex(Tex { sources, component, broadcom_order: false }), &args)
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
        self.open.push(OpenControl { value, outer: std::mem::take(&mut self.insts) });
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

    pub fn begin_if(&mut self, condition: Value) {
        self.begin(Op::r#if, &[condition]);
    }

    /// An `if` need not have one.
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
