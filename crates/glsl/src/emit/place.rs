//! Variables and their parts: reaching, reading and writing them.

use front::inline::{Inliner, temporary};
use front::rvalue::Rvalue;
use ir::{Flags, MatrixOp, Mode, Op, Type, TypeId, Types, Value, VarId};
use smallvec::SmallVec;

use super::{Binding, Emitter, cooperative_matrix};
use crate::builtins::transposed_builtin;
use crate::limits;
use crate::report::Result;
use crate::tree::{Expr, ExprId, ExprKind, Swizzle, VarFlags, VariableId};

/// An expression evaluated as far as it can be without reading it.
#[derive(Clone)]
pub(super) enum Operand {
    Value(Rvalue),
    Place(Place),
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub deref: Value,
    pub part: Part,
}

/// Which components of a vector a place means, or which element of a cooperative matrix.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole,
    Swizzle(Swizzle),
    Indexed(Value),
}

impl From<Value> for Place {
    fn from(deref: Value) -> Self {
        Self { deref, part: Part::Whole }
    }
}

impl Emitter<'_> {
    pub(super) fn operand(&mut self, id: ExprId) -> Result<Operand> {
        let Expr { kind, span, .. } = self.tree.exprs[id];
        let base_operand = |this: &mut Self, base| this.nested(span, |this| this.operand(base));
        match kind {
            ExprKind::Variable(variable) => {
                self.at(span);
                Ok(self.variable(variable))
            }
            ExprKind::Member(base, member) => {
                let whole = base_operand(self, base)?;
                self.at(span);
                self.member(whole, self.tree.exprs[base].ty, member)
            }
            ExprKind::Swizzle(base, swizzle) => {
                let whole = base_operand(self, base)?;
                self.at(span);
                self.swizzle(whole, swizzle)
            }
            ExprKind::Index(base, index) => {
                let whole = base_operand(self, base)?;
                let index = self.leaf(index)?;
                self.at(span);
                self.element(whole, self.tree.exprs[base].ty, index)
            }
            _ => self.value(id).map(Operand::Value),
        }
    }

    pub(super) fn place(&mut self, id: ExprId) -> Result<Place> {
        match self.operand(id)? {
            Operand::Place(place) => Ok(place),
            Operand::Value(_) => Err(self.report.error(self.tree.exprs[id].span, "this is not a place in a variable")),
        }
    }

    fn variable(&mut self, id: VariableId) -> Operand {
        let id = self.tree.resolve(id);
        let variable = &self.tree.variables[id];
        let var = match self.bindings[id] {
            Some(Binding::Alias(ref operand)) => return operand.clone(),
            Some(Binding::Variable(var)) => var,
            // A constant is made anew at each use, since an earlier one may be in a region that has ended.
            None if variable.mode == Mode::Constant && !self.has_array(variable.ty) => {
                return Operand::Value(self.constant(variable.ty, &mut &variable.value[..]));
            }
            None if let Some(value) = transposed_builtin(&mut self.b, variable) => return Operand::Value(value),
            None => self.allocate(id),
        };
        Operand::Place(self.b.deref_var(var).into())
    }

    /// Whether a value of this type may be indexed in ways that need it in a variable.
    pub(super) fn has_array(&self, ty: TypeId) -> bool {
        self.b.shader.types.has_array(ty)
    }

    /// The type of each column, element or member.
    fn part_types(&self, ty: TypeId) -> SmallVec<[TypeId; 8]> {
        let types = &self.b.shader.types;
        match types.elements(ty) {
            Some((element, count)) => smallvec::smallvec![element; count as usize],
            None => types.fields(ty).iter().map(|field| field.ty).collect(),
        }
    }

    /// Builds a constant from the front of `scalars`.
    fn constant(&mut self, ty: TypeId, scalars: &mut &[u64]) -> Rvalue {
        match self.b.shader.types.shape(ty) {
            Some(shape) => {
                let own = scalars.split_off(..shape.components.into()).expect("a constant has all its scalars");
                self.b.constant(shape.bits, own).into()
            }
            None => self.part_types(ty).into_iter().map(|part| self.constant(part, scalars)).collect(),
        }
    }

    /// Starts a variable's life, with the value that it is given if any.
    pub(super) fn bind(&mut self, id: VariableId, initial: Option<Rvalue>) {
        let variable = &self.tree.variables[id];
        let is_fixed = !variable.flags.contains(VarFlags::WRITTEN) && !self.qualifies_arithmetic(&variable.decorations);
        match initial {
            Some(value) if is_fixed && !self.has_array(variable.ty) => {
                if self.b.shader.has_debug_info() {
                    self.name_value(&self.names[variable.name], variable.ty, &value);
                }
                self.bindings[id] = Some(Binding::Alias(Operand::Value(value)));
            }
            Some(value)
                if is_fixed && let Some(table) = self.table(&self.names[variable.name], variable.ty, &value) =>
            {
                self.bindings[id] = Some(Binding::Variable(table));
            }
            _ => {
                let var = self.allocate(id);
                if let Some(value) = initial {
                    self.store_variable(var, &value);
                }
            }
        }
    }

    /// A constant variable that holds `value`, if that is constant.
    fn table(&mut self, name: &str, ty: TypeId, value: &Rvalue) -> Option<VarId> {
        let scalars = value.scalars(self.b.function())?;
        let span = self.span();
        let table = self.tables.entry((ty, scalars)).or_insert_with_key(|(_, scalars)| {
            let initializer = scalars.clone();
            let variable = ir::Variable { initializer, span, ..ir::Variable::new(name, ty, Mode::Constant) };
            self.b.shader.variables.push(variable)
        });
        Some(*table)
    }

    fn member(&mut self, base: Operand, ty: TypeId, member: u32) -> Result<Operand> {
        let parent = match (self.b.shader.types[ty], base) {
            (Type::Reference(block), base) => {
                let address = self.read(base)?.leaf();
                let block = self.b.shader.types.intern(Type::Struct(block));
                self.b.deref_cast(address, block)
            }
            (_, Operand::Value(value)) => return Ok(Operand::Value(value.parts()[member as usize].clone())),
            (_, Operand::Place(place)) => place.deref,
        };
        Ok(Operand::Place(self.b.deref_struct(parent, member).into()))
    }

    fn swizzle(&mut self, base: Operand, swizzle: Swizzle) -> Result<Operand> {
        Ok(match base {
            Operand::Place(Place { deref, part: Part::Whole }) => {
                Operand::Place(Place { deref, part: Part::Swizzle(swizzle) })
            }
            Operand::Place(Place { deref, part: Part::Swizzle(inner) }) => {
                let composed = swizzle.picks().iter().map(|&pick| inner.picks()[usize::from(pick)]).collect();
                Operand::Place(Place { deref, part: Part::Swizzle(composed) })
            }
            // `v[i].x` is `v[i]`.
            Operand::Place(_) if swizzle.picks().len() == 1 => base,
            _ => {
                let value = self.read(base)?.leaf();
                Operand::Value(self.b.swizzle(value, swizzle.picks()).into())
            }
        })
    }

    fn element(&mut self, base: Operand, ty: TypeId, index: Value) -> Result<Operand> {
        let index = self.b.u2u(index, 32);
        let known = self.b.function().scalar_constant(index);
        let parent = match (self.b.shader.types[ty], base) {
            (Type::Vector(_, components), base) => return self.component(base, components, index),
            (Type::CooperativeMatrix(_), Operand::Value(matrix)) => {
                return Ok(Operand::Value(self.b.matrix_element(matrix.leaf(), index).into()));
            }
            (Type::CooperativeMatrix(_), Operand::Place(Place { deref, .. })) => {
                return Ok(Operand::Place(Place { deref, part: Part::Indexed(index) }));
            }
            (_, Operand::Value(value)) if let Some(known) = known => {
                let parts = value.parts();
                return Ok(Operand::Value(parts.get(known as usize).unwrap_or(&parts[0]).clone()));
            }
            (Type::Matrix { .. }, Operand::Value(matrix)) => {
                return Ok(Operand::Value(self.b.select(&matrix.leaves(), index).into()));
            }
            (_, Operand::Value(array)) => self.spill(&array, ty),
            (_, Operand::Place(place)) => place.deref,
        };
        let deref = self.b.deref_array(parent, index);
        if self.tree.has_non_uniform && known.is_none() {
            let types = &self.b.shader.types;
            if types.block_rules(ty).is_some() || types.contains_opaque(ty) {
                self.b.shader.function[deref].flags |= Flags::NON_UNIFORM;
            }
        }
        Ok(Operand::Place(deref.into()))
    }

    /// The component of a vector that an index picks.
    fn component(&mut self, vector: Operand, components: u8, index: Value) -> Result<Operand> {
        if let Some(known) = self.b.function().scalar_constant(index) {
            let pick = known.min(u64::from(components) - 1) as u8;
            return self.swizzle(vector, Swizzle::from_iter([pick]));
        }
        Ok(match vector {
            Operand::Value(vector) => Operand::Value(self.b.dynamic_channel(vector.leaf(), index).into()),
            Operand::Place(Place { deref, part: Part::Swizzle(swizzle) }) => {
                let picks: SmallVec<[_; 4]> = swizzle.picks().iter().map(|&pick| self.b.word(pick.into())).collect();
                Operand::Place(Place { deref, part: Part::Indexed(self.b.select(&picks, index)) })
            }
            Operand::Place(Place { deref, .. }) => Operand::Place(Place { deref, part: Part::Indexed(index) }),
        })
    }

    /// Puts an array into a variable, so that it can take a computed index.
    fn spill(&mut self, array: &Rvalue, ty: TypeId) -> Value {
        if let Some(table) = self.table("table", ty, array) {
            return self.b.deref_var(table);
        }
        let copy = temporary(&mut self.b, "array", ty);
        self.store_variable(copy, array);
        self.b.deref_var(copy)
    }

    pub(super) fn read(&mut self, operand: Operand) -> Result<Rvalue> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Place(Place { deref, part: Part::Whole }) => self.load(deref),
            Operand::Place(Place { deref, part: Part::Indexed(index) }) if self.b.shader.matrix_at(deref).is_some() => {
                Ok(self.b.matrix_element(deref, index).into())
            }
            Operand::Place(Place { deref, part }) => {
                let whole = self.load(deref)?.leaf();
                Ok(self.pick(whole, part).into())
            }
        }
    }

    pub(super) fn pick(&mut self, whole: Value, part: Part) -> Value {
        match part {
            Part::Whole => whole,
            Part::Swizzle(swizzle) => self.b.swizzle(whole, swizzle.picks()),
            Part::Indexed(index) => self.b.dynamic_channel(whole, index),
        }
    }

    pub(super) fn load(&mut self, deref: Value) -> Result<Rvalue> {
        let ir::Deref { ty, mode, .. } = self.b.shader.pointee(deref);
        let types = &self.b.shader.types;
        let is_leaf = types.shape(ty).is_some();
        if !is_leaf && types.scalar_count(ty) > limits::VALUE_SCALARS {
            let limit = limits::VALUE_SCALARS;
            return Err(self.report.error(self.span(), format!("this copies more than the limit of {limit} scalars")));
        }
        if mode == Mode::Constant
            && let Some(scalars) = self.table_entry(deref)
        {
            return Ok(self.constant(ty, &mut &scalars[..]));
        }
        Ok(self.load_parts(deref))
    }

    fn load_parts(&mut self, deref: Value) -> Rvalue {
        let ty = self.b.shader.pointee(deref).ty;
        match self.b.shader.types[ty] {
            opaque if opaque.is_opaque() => deref.into(),
            Type::CooperativeMatrix(_) => cooperative_matrix::read(&mut self.b, deref).into(),
            Type::Matrix { .. } | Type::Array { .. } | Type::Struct(_) => (0..self.part_types(ty).len())
                .map(|index| {
                    let part = self.deref_part(deref, index as u32);
                    self.load_parts(part)
                })
                .collect(),
            _ => self.b.load(deref).into(),
        }
    }

    fn deref_part(&mut self, deref: Value, index: u32) -> Value {
        match self.b.shader.types[self.b.shader.pointee(deref).ty] {
            Type::Struct(_) => self.b.deref_struct(deref, index),
            _ => self.b.deref_element(deref, index),
        }
    }

    /// What a chain of constant indices into a constant table points at.
    fn table_entry(&self, deref: Value) -> Option<Vec<u64>> {
        let shader = &*self.b.shader;
        let place = shader.place(deref, Types::scalar_count);
        if place.is_out_of_range || !place.steps.is_empty() {
            return None;
        }
        let table = &shader.variables[shader.root_variable(deref)?].initializer;
        let size = shader.types.scalar_count(shader.pointee(deref).ty);
        Some(table.get(place.offset as usize..)?.get(..size as usize)?.to_vec())
    }

    pub(super) fn store(&mut self, place: Place, value: &Rvalue) {
        let deref = place.deref;
        let &Rvalue::Leaf(value) = value else {
            for (index, part) in (0..).zip(value.parts()) {
                let target = self.deref_part(deref, index);
                self.store(target.into(), part);
            }
            return;
        };
        let ir::Deref { ty, mode, .. } = self.b.shader.pointee(deref);
        let components = self.b.shader.types.shape(ty).map_or(1, |shape| shape.components);
        let is_shared = match mode {
            Mode::Out => self.b.shader.stage.shares_outputs(),
            mode => mode != Mode::Temp,
        };
        let is_matrix = self.b.shader.matrix_at(deref).is_some();
        match place.part {
            Part::Whole if is_matrix => self.b.matrix_effect(Op::cmat_copy, MatrixOp::default(), &[deref, value]),
            Part::Indexed(index) if is_matrix => {
                self.b.matrix_effect(Op::cmat_insert, MatrixOp::default(), &[deref, index, value])
            }
            Part::Whole => self.b.store(deref, value),
            Part::Swizzle(swizzle) => {
                let source = |component| swizzle.picks().iter().position(|&pick| pick == component).unwrap_or(0) as u8;
                let spreading: Swizzle = (0..components).map(source).collect();
                let spread = self.b.swizzle(value, spreading.picks());
                let mask = swizzle.picks().iter().map(|&pick| 1 << pick).sum();
                self.b.store_masked(deref, spread, mask);
            }
            // Other invocations may be writing the other components, so those must be left alone.
            Part::Indexed(_) if is_shared => {
                let component = self.scalar_deref(place);
                self.b.store(component, value);
            }
            Part::Indexed(index) => {
                let old = self.b.load(deref);
                let positions = self.b.constant(32, &[0, 1, 2, 3][..components.into()]);
                let is_chosen = self.b.ieq(positions, index);
                let new = self.b.bcsel(is_chosen, value, old);
                self.b.store(deref, new);
            }
        }
    }

    /// The deref of a place that is one scalar.
    pub(super) fn scalar_deref(&mut self, Place { deref, part }: Place) -> Value {
        let is_vector = self.b.shader.types.elements(self.b.shader.pointee(deref).ty).is_some();
        match part {
            Part::Swizzle(swizzle) if is_vector => self.b.deref_element(deref, swizzle.picks()[0].into()),
            Part::Indexed(index) => self.b.deref_array(deref, index),
            _ => deref,
        }
    }
}
