//! Variables, pointers to them, and whole values in them.

use front::clear::clear;
use front::rvalue::Rvalue;
use ir::*;

use super::types::identifier;
use super::{Result, Translator};
use crate::constant::MOST_SCALARS;

/// What a pointer's [`Rvalue`] holds.
pub(super) enum Pointer {
    Deref(Value),
    /// Kept in two parts, since a local vector is read and written whole.
    Component {
        vector: Value,
        index: Value,
    },
}

impl Pointer {
    pub(super) fn component(vector: Value, index: Value) -> Rvalue {
        Rvalue::from_iter([vector, index])
    }

    pub(super) fn of(value: &Rvalue) -> Self {
        match value.parts() {
            [vector, index] => Self::Component { vector: vector.leaf(), index: index.leaf() },
            _ => Self::Deref(value.leaf()),
        }
    }
}

impl Translator<'_> {
    pub(super) fn temporary(&mut self, name: &str, ty: TypeId) -> VarId {
        front::inline::temporary(&mut self.b, identifier(name), ty)
    }

    /// Whatever has no initialiser starts as zero.
    pub(super) fn initialize(&mut self, variable: VarId, initial: Option<&Rvalue>) {
        let deref = self.b.deref_var(variable);
        match initial {
            Some(initial) => self.store(deref, initial),
            None => clear(&mut self.b, deref),
        }
    }

    fn check_size(&self, ty: TypeId) -> Result<()> {
        if self.b.shader.types.scalar_count(ty) as usize > MOST_SCALARS {
            return self.error(format!("a value has at most {MOST_SCALARS} scalars"));
        }
        Ok(())
    }

    /// The derefs of the source's members, or of elements or columns.
    fn inside(&mut self, deref: Value) -> Vec<Value> {
        let ty = self.b.shader.pointee(deref).ty;
        match self.b.shader.types.elements(ty) {
            Some((_, length)) => (0..length).map(|index| self.b.deref_element(deref, index)).collect(),
            None => self.members[&ty].iter().map(|&field| self.b.deref_struct(deref, field)).collect(),
        }
    }

    pub(super) fn load(&mut self, deref: Value) -> Result<Rvalue> {
        let ty = self.b.shader.pointee(deref).ty;
        if self.b.shader.types.shape(ty).is_some() {
            return Ok(self.b.load(deref).into());
        }
        self.check_size(ty)?;
        self.inside(deref).into_iter().map(|part| self.load(part)).collect()
    }

    pub(super) fn store(&mut self, deref: Value, value: &Rvalue) {
        match *value {
            Rvalue::Leaf(leaf) => self.b.store(deref, leaf),
            _ => {
                for (part, value) in self.inside(deref).into_iter().zip(value.parts()) {
                    self.store(part, value);
                }
            }
        }
    }

    pub(super) fn store_component(&mut self, vector: Value, index: Value, value: Value) {
        let Deref { ty, mode, .. } = self.b.shader.pointee(vector);
        let b = &mut self.b;
        let components = b.shader.types.scalar_count(ty) as u8;
        if let Some(index) = b.function().scalar_constant(index) {
            let whole = b.splat(value, components);
            b.store_masked(vector, whole, 1 << index);
        } else if mode == Mode::Temp {
            let old = b.load(vector);
            let positions = b.constant(32, &[0, 1, 2, 3][..components.into()]);
            let new = expr!(b, (bcsel (ieq positions index) value old));
            b.store(vector, new);
        } else {
            // Another invocation may be writing the other components.
            let component = b.deref_array(vector, index);
            b.store(component, value);
        }
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Result<Rvalue> {
        self.check_size(ty)?;
        let types = &self.b.shader.types;
        Ok(match (types.shape(ty), types.elements(ty)) {
            (Some(Shape { bits, components }), _) => self.b.constant(bits, &[0; 4][..components.into()]).into(),
            (_, Some((element, length))) => std::iter::repeat_n(self.zero(element)?, length as usize).collect(),
            _ => {
                let members: Vec<_> =
                    self.members[&ty].iter().map(|&field| types.fields(ty)[field as usize].ty).collect();
                members.into_iter().map(|member| self.zero(member)).collect::<Result<_>>()?
            }
        })
    }

    /// An element of an array or matrix value, by an index that is not constant.
    pub(super) fn pick(&mut self, whole: &Rvalue, ty: TypeId, index: Value) -> Result<Rvalue> {
        let variable = match whole.scalars(self.b.function()) {
            Some(scalars) => self.table(ty, &mut scalars.into_iter()),
            None => {
                let copy = self.temporary("indexed", ty);
                self.initialize(copy, Some(whole));
                copy
            }
        };
        let array = self.b.deref_var(variable);
        let element = self.b.deref_array(array, index);
        self.load(element)
    }

    /// A variable that holds a constant, given the bits of its scalars.
    pub(super) fn table(&mut self, ty: TypeId, scalars: &mut dyn Iterator<Item = u64>) -> VarId {
        let mut initializer = Vec::new();
        self.add_with_padding(ty, scalars, &mut initializer);
        let table = Variable {
            span: self.span(),
            initializer: initializer.clone(),
            ..Variable::new("table", ty, Mode::Constant)
        };
        *self.tables.entry((ty, initializer)).or_insert_with(|| self.b.shader.variables.push(table))
    }

    fn add_with_padding(&self, ty: TypeId, scalars: &mut dyn Iterator<Item = u64>, padded: &mut Vec<u64>) {
        let types = &self.b.shader.types;
        match types[ty] {
            Type::Array { element, length } => {
                for _ in 0..length {
                    self.add_with_padding(element, scalars, padded);
                }
            }
            Type::Struct(_) => {
                let mut members = self.members[&ty].iter().peekable();
                for (position, field) in (0..).zip(types.fields(ty)) {
                    if members.next_if_eq(&&position).is_some() {
                        self.add_with_padding(field.ty, scalars, padded);
                    } else {
                        padded.resize(padded.len() + types.scalar_count(field.ty) as usize, 0);
                    }
                }
            }
            _ => padded.extend(scalars.take(types.scalar_count(ty) as usize)),
        }
    }
}
