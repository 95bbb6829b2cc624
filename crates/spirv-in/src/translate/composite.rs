//! Building composites and taking them apart, copies, and `OpSelect`.

use front::math::transpose;
use front::rvalue::Rvalue;
use ir::{Shape, Value};
use smallvec::SmallVec;
use spirv::Op;

use super::{Item, Operation, Translator, WRONG_TYPE};
use crate::fault::{Fault, Result, ensure};

const OUT_OF_RANGE: &str = "an index is out of range";

pub fn is_composite_op(op: Op) -> bool {
    use Op::*;
    let builds = matches!(op, CompositeConstruct | CompositeConstructReplicateEXT | VectorShuffle | Transpose);
    builds || matches!(op, CompositeExtract | CompositeInsert | VectorExtractDynamic | VectorInsertDynamic)
}

impl Translator<'_> {
    pub(super) fn composite(&mut self, operation: Operation) -> Result<Rvalue> {
        match operation.op {
            Op::CompositeConstruct => self.construct(operation.ty, operation.args),
            Op::CompositeConstructReplicateEXT => {
                let count = match self.types.leaf_shape(operation.ty)? {
                    Some(shape) => shape.components.into(),
                    None if self.types.matrix(operation.ty).is_some() => 1,
                    None => self.types.parts(operation.ty)?.len(),
                };
                self.construct(operation.ty, &vec![operation.get(0)?; count])
            }
            Op::CompositeExtract => {
                let whole = self.value(operation.get(0)?)?;
                operation.from(1).iter().try_fold(whole, |whole, &index| self.part(&whole, index))
            }
            Op::CompositeInsert => {
                let [part, whole] = operation.take()?;
                let part = self.value(part)?;
                let whole = self.value(whole)?;
                self.with_part(&whole, operation.from(2), part)
            }
            Op::VectorShuffle => Ok(self.shuffle(operation)?.into()),
            Op::VectorExtractDynamic => {
                let [vector, index] = operation.take()?;
                let vector = self.leaf(vector)?;
                let index = self.word(index)?;
                Ok(self.b.dynamic_channel(vector, index).into())
            }
            Op::VectorInsertDynamic => {
                let [vector, component, index] = operation.take()?;
                let vector = self.leaf(vector)?;
                let Shape { bits, components } = self.b.shape(vector);
                let component = self.shaped(component, Shape::scalar(bits))?;
                let index = self.word(index)?;
                let positions = self.b.constant(32, &[0, 1, 2, 3][..components.into()]);
                let is_chosen = self.b.ieq(index, positions);
                Ok(self.b.bcsel(is_chosen, component, vector).into())
            }
            _ => {
                let columns = self.columns(operation.get(0)?)?;
                Ok(transpose(&mut self.b, &columns))
            }
        }
    }

    /// The columns of a matrix.
    pub(super) fn columns(&mut self, id: u32) -> Result<SmallVec<[Value; 4]>> {
        ensure(matches!(self.types.get(self.defined(id)?.ty)?, super::types::Type::Matrix { .. }), WRONG_TYPE)?;
        Ok(self.value(id)?.leaves())
    }

    fn construct(&mut self, ty: u32, parts: &[u32]) -> Result<Rvalue> {
        if let (Some(matrix), &[element]) = (self.types.matrix(ty), parts) {
            let element = self.shaped(element, Shape::scalar(matrix.scalar.bits()))?;
            return Ok(self
                .b
                .matrix_result(ir::Op::cmat_construct, matrix, ir::MatrixOp::default(), &[element])
                .into());
        }
        if self.types.leaf_shape(ty)?.is_none() {
            return parts.iter().map(|&part| self.value(part)).collect();
        }
        let mut components = SmallVec::<[Value; 4]>::new();
        for &part in parts {
            let part = self.leaf(part)?;
            components.extend(self.b.channels(part));
        }
        Ok(self.vector(&components)?.into())
    }

    fn vector(&mut self, components: &[Value]) -> Result<Value> {
        ensure((1..=4).contains(&components.len()), "a vector has the wrong number of components")?;
        let shape = Shape::scalar(self.b.shape(components[0]).bits);
        ensure(components.iter().all(|&component| self.b.shape(component) == shape), WRONG_TYPE)?;
        Ok(self.b.vec(components))
    }

    fn part(&mut self, whole: &Rvalue, index: u32) -> Result<Rvalue> {
        match *whole {
            Rvalue::Leaf(matrix) if self.b.shader.matrix_at(matrix).is_some() => {
                let index = self.b.word(index);
                Ok(self.b.matrix_element(matrix, index).into())
            }
            Rvalue::Leaf(vector) if index < self.b.shape(vector).components.into() => {
                Ok(self.b.channel(vector, index as u8).into())
            }
            _ => whole.parts().get(index as usize).cloned().ok_or_else(|| Fault::new(OUT_OF_RANGE)),
        }
    }

    /// `whole`, with `new` in the place that `path` leads to.
    fn with_part(&mut self, whole: &Rvalue, path: &[u32], new: Rvalue) -> Result<Rvalue> {
        let Some((&index, rest)) = path.split_first() else { return Ok(new) };
        let old = self.part(whole, index)?;
        match (whole, new) {
            (&Rvalue::Leaf(matrix), Rvalue::Leaf(new))
                if rest.is_empty() && self.b.shader.matrix_at(matrix).is_some() =>
            {
                let changed = self.copy_of_matrix(matrix);
                let index = self.b.word(index);
                self.set_matrix_element(changed, index, new);
                Ok(changed.into())
            }
            (&Rvalue::Leaf(vector), Rvalue::Leaf(new)) if rest.is_empty() => {
                let mut components = self.b.channels(vector);
                components[index as usize] = new;
                Ok(self.vector(&components)?.into())
            }
            (Rvalue::Parts(parts), new) => {
                let mut parts = parts.to_vec();
                parts[index as usize] = self.with_part(&old, rest, new)?;
                Ok(Rvalue::Parts(parts.into()))
            }
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    fn shuffle(&mut self, operation: Operation) -> Result<Value> {
        const UNDEFINED: u32 = u32::MAX;
        let [first, second] = operation.take()?;
        let first = self.leaf(first)?;
        let second = self.leaf(second)?;
        let Shape { bits, components } = self.b.shape(first);
        let picks = operation.from(2);
        if (1..=4).contains(&picks.len()) && picks.iter().all(|&pick| pick < components.into()) {
            let picks: SmallVec<[u8; 4]> = picks.iter().map(|&pick| pick as u8).collect();
            return Ok(self.b.swizzle(first, &picks));
        }
        let mut picked = SmallVec::<[Value; 4]>::new();
        for &pick in picks {
            picked.push(match pick.checked_sub(components.into()) {
                _ if pick == UNDEFINED => self.b.undef(Shape::scalar(bits)),
                Some(in_second) => self.part(&second.into(), in_second)?.leaf(),
                None => self.b.channel(first, pick as u8),
            });
        }
        self.vector(&picked)
    }

    pub(super) fn copy(&mut self, operation: Operation) -> Result<Item> {
        Ok(self.defined(operation.get(0)?)?.item.clone())
    }

    pub(super) fn select(&mut self, operation: Operation) -> Result<Item> {
        let [condition, first, second] = operation.take()?;
        if self.types.is_opaque(operation.ty)? {
            let condition = self.shaped(condition, Shape::BOOL)?;
            let (Item::Pointer(first), Item::Pointer(second)) =
                (self.defined(first)?.item.clone(), self.defined(second)?.item.clone())
            else {
                return Err(Fault::not_offered("choosing between images or samplers"));
            };
            return self.choose_pointer(condition, first, &second).map(Item::Pointer);
        }
        let condition = self.leaf(condition)?;
        let first = self.value(first)?;
        let second = self.value(second)?;
        self.choose(condition, &first, &second).map(Item::Value)
    }

    fn choose(&mut self, condition: Value, first: &Rvalue, second: &Rvalue) -> Result<Rvalue> {
        if let (&Rvalue::Leaf(first), &Rvalue::Leaf(second)) = (first, second) {
            if self.b.shader.matrix_at(second).is_some() {
                return Ok(self.choose_matrix(condition, first, second)?.into());
            }
            return Ok(self.alu(ir::Op::bcsel, &[condition, first, second])?.into());
        }
        let pairs = first.parts().iter().zip(second.parts());
        pairs.map(|(first, second)| self.step(|this| this.choose(condition, first, second))).collect()
    }
}
