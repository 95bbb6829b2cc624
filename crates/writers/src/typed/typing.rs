//! Gives every value a type. Any choice is correct, since writers reinterpret an operand whose type is not the one
//! wanted; a good choice makes that rare.

use ir::*;

/// Ordered so that where two meet, the greater wins: integers keep their bits, which a float may not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    #[default]
    Any,
    Float,
    /// Of either sign.
    Integer,
    Signed,
    Unsigned,
}

impl Kind {
    fn of(scalar: Scalar) -> Self {
        match scalar {
            _ if scalar.is_float() => Self::Float,
            _ if scalar.is_signed() => Self::Signed,
            _ => Self::Unsigned,
        }
    }

    fn of_class(class: Class) -> Self {
        match class {
            Class::Float => Self::Float,
            Class::Int => Self::Signed,
            Class::Uint => Self::Unsigned,
            Class::Bool | Class::Any => Self::Any,
        }
    }

    /// Whether `other` is a narrower case of this.
    fn admits(self, other: Self) -> bool {
        self == Self::Any || (self == Self::Integer && other > Self::Integer)
    }

    fn scalar(self, bits: u8) -> Scalar {
        use Scalar::*;
        match (bits, self) {
            (1, _) => Bool,
            (8, Self::Float | Self::Unsigned) => U8,
            (8, _) => I8,
            (16, Self::Float) => F16,
            (16, Self::Unsigned) => U16,
            (16, _) => I16,
            (32, Self::Float) => F32,
            (32, Self::Unsigned) => U32,
            (32, _) => I32,
            (_, Self::Float) => F64,
            (_, Self::Unsigned) => U64,
            _ => I64,
        }
    }
}

/// Each round carries types once more around the loops.
const ROUNDS: usize = 3;

/// Two values that had better have one type: an operand, and the result or phi that takes it over.
#[derive(Clone, Copy)]
struct Flow {
    from: Value,
    to: Value,
}

/// The type of each value in a shader.
pub struct Typing<'a> {
    shader: &'a Shader,
    kinds: SideTable<Value, Kind>,
}

impl<'a> Typing<'a> {
    pub fn of(shader: &'a Shader) -> Self {
        let function = &shader.function;
        let mut typing = Self { shader, kinds: SideTable::with_len(function.insts.len()) };
        let mut flows = Vec::new();
        // Types go forwards from the instructions that fix them. What is still open takes what its users want,
        // backwards.
        typing.gather(function.body, &[], None, &mut flows);
        typing.spread(&flows);
        function.walk(function.body, &mut |value| {
            for (position, &arg) in function.args(value).iter().enumerate() {
                typing.suggest(arg, typing.wanted(value, position));
            }
        });
        for &Flow { from, to } in flows.iter().rev() {
            typing.suggest(from, typing.kinds[to]);
        }
        typing.spread(&flows);
        typing
    }

    /// The type of a value's components.
    pub fn scalar(&self, value: Value) -> Scalar {
        self.kinds[value].scalar(self.shader.function.shape(value).bits)
    }

    pub fn ty(&self, value: Value) -> TypeId {
        TypeId::vector(self.scalar(value), self.shader.function.shape(value).components)
    }

    /// The component type in which an instruction other than a jump or a loop takes an operand.
    pub fn operand(&self, value: Value, position: usize) -> Scalar {
        let arg = self.shader.function.args(value)[position];
        let wanted = self.wanted(value, position);
        let own = self.kinds[arg];
        let kind = if wanted.admits(own) && !self.passes_on(value, position) { own } else { wanted };
        kind.scalar(self.shader.function.shape(arg).bits)
    }

    /// Finds the values whose type their instruction fixes, and the pairs that had better have one type.
    fn gather(&mut self, region: RegionId, yields: &[Value], r#loop: Option<&Control>, flows: &mut Vec<Flow>) {
        let function = &self.shader.function;
        for &value in &function.regions[region] {
            let op = function[value].op;
            let args = function.args(value);
            let control = function.control(value);
            let receivers = match (op, control, r#loop) {
                (Op::r#yield, ..) => yields,
                (Op::r#break, _, Some(enclosing)) => &enclosing.results,
                (Op::r#continue, _, Some(entered)) | (Op::r#loop, Some(entered), _) => &entered.params,
                _ => &[],
            };
            for (&from, &to) in args.iter().zip(receivers) {
                flows.push(Flow { from, to });
            }
            for (position, &from) in args.iter().enumerate() {
                if self.passes_on(value, position) {
                    flows.push(Flow { from, to: value });
                }
            }
            self.kinds[value] = self.own(value);
            let Some(control) = control else { continue };
            for &inner in &control.regions {
                self.gather(inner, &control.results, if op == Op::r#loop { Some(control) } else { r#loop }, flows);
            }
        }
    }

    fn spread(&mut self, flows: &[Flow]) {
        for _ in 0..ROUNDS {
            for &Flow { from, to } in flows {
                self.kinds[to] = self.kinds[to].max(self.kinds[from]);
            }
        }
    }

    /// Constants are left open: each use writes them in its own type.
    fn suggest(&mut self, value: Value, kind: Kind) {
        if self.kinds[value].admits(kind) && !matches!(self.shader.function[value].op, Op::load_const | Op::undef) {
            self.kinds[value] = kind;
        }
    }

    /// The op that decides the types: for a reduction, the one that it combines with.
    fn deciding_op(&self, value: Value) -> Op {
        match self.shader.function[value] {
            Inst { imm: Imm::Reduction(Reduction { op: Some(op), .. }), .. } => op,
            inst => inst.op,
        }
    }

    /// Whether the result has the type of this operand, whatever that is.
    fn passes_on(&self, value: Value, position: usize) -> bool {
        match self.deciding_op(value) {
            Op::vec | Op::mov => true,
            Op::bcsel => position > 0,
            op if ignores_sign(op) => op != Op::ishl || position == 0,
            op => position == 0 && Op::EXCHANGES.contains(&op),
        }
    }

    /// The kind of what a deref points at, or of the texels in it.
    fn stored(&self, deref: Value) -> Kind {
        match self.shader.types[self.shader.pointee(deref).ty] {
            Type::Vector(scalar, _)
            | Type::Image(ImageType { texel: scalar, .. })
            | Type::CooperativeMatrix(MatrixType { scalar, .. }) => Kind::of(scalar),
            _ => Kind::Unsigned,
        }
    }

    /// The kind that an instruction gives its result, whatever its operands are.
    fn own(&self, value: Value) -> Kind {
        use Op::*;
        let op = self.deciding_op(value);
        let shape = self.shader.function.shape(value);
        let args = self.shader.function.args(value);
        match op {
            load_const | undef | vec | mov | bcsel => Kind::Any,
            pack if shape.bits == 64 && self.shader.function.shape(args[0]).bits == 32 => Kind::Any,
            _ if Op::EXCHANGES.contains(&op) => Kind::Any,
            _ if ignores_sign(op) || op == b2i => Kind::Integer,
            _ if let Imm::RayValue(read) = self.shader.function[value].imm => Kind::of(read.property.scalar()),
            _ if matches!(self.shader.function[value].imm, Imm::Tex(Tex { residency: true, .. })) => Kind::Signed,
            image_deref_residency => Kind::Signed,
            txs | query_levels | texture_samples | image_deref_size | image_deref_samples => Kind::Signed,
            deref_buffer_array_length | cmat_length => Kind::Signed,
            lod | fdot => Kind::Float,
            _ if Op::DERIVATIVES.contains(&op) => Kind::Float,
            _ if args.first().is_some_and(|&arg| self.shader.function[arg].op.is_deref()) => self.stored(args[0]),
            _ => op.alu_types().map_or(Kind::Unsigned, |(_, result)| Kind::of_class(result.class)),
        }
    }

    /// The kind in which an instruction takes an operand.
    fn wanted(&self, value: Value, position: usize) -> Kind {
        use Op::*;
        let op = self.deciding_op(value);
        let args = self.shader.function.args(value);
        if self.passes_on(value, position) {
            return self.kinds[value];
        }
        if let Imm::Tex(info) = self.shader.function[value].imm {
            let source = info.sources.iter().nth(position);
            let is_integer = matches!(op, txf | txf_ms | txs) || source == Some(TexSrc::Offset);
            return if is_integer { Kind::Signed } else { Kind::Float };
        }
        match (op, position) {
            (ieq | ine, _) => self.kinds[args[0]].max(self.kinds[args[1]]).max(Kind::Signed),
            (ishl | ishr | ushr, 1) | (deref_array | vote_ieq, _) => Kind::Integer,
            (unpack, _) if self.shader.function.shape(value).bits == 32 => Kind::Any,
            (r#loop | r#yield | r#break | r#continue | printf, _) => Kind::Any,
            (image_deref_load | image_deref_store | image_deref_atomic | image_deref_residency, 1 | 2) => Kind::Signed,
            (is_sparse_texels_resident, _) => Kind::Signed,
            (rq_initialize, 4..) | (rq_generate_intersection, _) | (trace_ray, 6..) | (report_ray_intersection, 0) => {
                Kind::Float
            }
            (store_deref | deref_atomic | image_deref_store | image_deref_atomic, _) => self.stored(args[0]),
            (cmat_construct | cmat_scale, _) | (cmat_insert, 2) => self.stored(args[0]),
            (interp_deref_at_sample, _) => Kind::Signed,
            (interp_deref_at_offset | vote_feq | fdot, _) => Kind::Float,
            _ if Op::DERIVATIVES.contains(&op) => Kind::Float,
            _ => op.alu_types().map_or(Kind::Unsigned, |(types, _)| Kind::of_class(types[position].class)),
        }
    }
}

/// Integer ops that give the same bits for either sign.
fn ignores_sign(op: Op) -> bool {
    use Op::*;
    matches!(op, iadd | isub | imul | ineg | ishl | inot | iand | ior | ixor)
}
