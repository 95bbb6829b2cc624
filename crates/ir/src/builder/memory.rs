//! Builds deref chains, loads, stores and texture instructions.

use smallvec::SmallVec;

use crate::*;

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
        let ty = shape.unsigned_type();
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
            visit(self, derefs);
        } else if let Some((_, length)) = types.elements(ty) {
            for index in 0..length {
                let elements = derefs.map(|deref| self.deref_element(deref, index));
                self.for_each_vector(elements, visit);
            }
        } else {
            for index in 0..types.fields(ty).len() as u32 {
                let members = derefs.map(|deref| self.deref_struct(deref, index));
                self.for_each_vector(members, visit);
            }
        }
    }

    /// Copies all that one variable holds to another of its type.
    pub fn copy_variable(&mut self, from: VarId, to: VarId) {
        let from = self.deref_var(from);
        let to = self.deref_var(to);
        self.for_each_vector([from, to], &mut |b, [from, to]| {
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
        self.emit(op, shape, Imm::Tex(Tex { sources, component, ..Tex::default() }), &args)
    }

    /// The texture instruction `original` again, as `op` on other operands.
    pub fn texture_like(&mut self, original: Value, op: Op, sources: &[(TexSrc, Value)]) -> Value {
        let Inst { shape, imm: Imm::Tex(old), .. } = self.function()[original] else { unreachable!("a texture op") };
        let rebuilt = self.texture(op, shape, sources, old.component);
        if let Imm::Tex(new) = &mut self.shader.function[rebuilt].imm {
            new.residency = old.residency;
        }
        rebuilt
    }

    /// The residency code of a lookup. Build the lookup itself next, so that one instruction can give both.
    pub fn texture_residency(&mut self, op: Op, sources: &[(TexSrc, Value)], component: u8) -> Value {
        let code = self.texture(op, Shape::WORD, sources, component);
        if let Imm::Tex(tex) = &mut self.shader.function[code].imm {
            tex.residency = true;
        }
        code
    }

    /// A code that says "resident" only if both of these do. What their bits mean is up to the target.
    pub fn residency_of_both(&mut self, one: Value, other: Value) -> Value {
        let is_resident = self.emit(Op::is_sparse_texels_resident, Shape::BOOL, Imm::None, &[one]);
        self.bcsel(is_resident, other, one)
    }

    /// One part of something that a ray query knows.
    pub fn ray_query_load(&mut self, query: Value, value: RayValue) -> Value {
        self.emit(Op::rq_load, value.property.shape(), Imm::RayValue(value), &[query])
    }
}
