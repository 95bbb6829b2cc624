//! Values of any type, as the front ends hold them.

use std::rc::Rc;

use ir::{Function, Value};
use smallvec::SmallVec;

/// The value of an expression. The IR has only scalars and vectors, so anything larger is held in pieces.
#[derive(Clone)]
pub enum Rvalue {
    Void,
    /// A scalar or vector, or the deref of something opaque.
    Leaf(Value),
    /// Columns, elements or members; or a texture and the sampler combined with it.
    Parts(Rc<[Rvalue]>),
}

impl Rvalue {
    /// The value of what the front end has checked to be a scalar or vector.
    pub fn leaf(&self) -> Value {
        match *self {
            Self::Leaf(value) => value,
            _ => unreachable!("the checker lets only a scalar or vector stand here"),
        }
    }

    /// Empty for anything but [`Self::Parts`].
    pub fn parts(&self) -> &[Self] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    /// Every scalar and vector inside, in order: for a matrix, its columns.
    pub fn leaves(&self) -> SmallVec<[Value; 4]> {
        match self {
            Self::Leaf(value) => smallvec::smallvec![*value],
            _ => self.parts().iter().flat_map(Self::leaves).collect(),
        }
    }

    /// Applies `change` to a scalar or vector, or to each column of a matrix.
    pub fn map(&self, mut change: impl FnMut(Value) -> Value) -> Self {
        match *self {
            Self::Leaf(leaf) => change(leaf).into(),
            _ => self.parts().iter().map(|column| change(column.leaf())).collect(),
        }
    }

    /// Applies `combine` to two scalars or vectors, or column by column where one or both are matrices.
    pub fn zip_with(&self, other: &Self, mut combine: impl FnMut(Value, Value) -> Value) -> Self {
        match (self, other) {
            (_, &Self::Leaf(right)) => self.map(|left| combine(left, right)),
            (&Self::Leaf(left), _) => other.map(|right| combine(left, right)),
            _ => {
                self.parts().iter().zip(other.parts()).map(|(left, right)| combine(left.leaf(), right.leaf())).collect()
            }
        }
    }

    /// The bits of every scalar inside, if all are constant.
    pub fn scalars(&self, function: &Function) -> Option<Vec<u64>> {
        let mut scalars = Vec::new();
        for leaf in self.leaves() {
            let components = usize::from(function.shape(leaf).components);
            scalars.extend_from_slice(&function.constant(leaf)?[..components]);
        }
        Some(scalars)
    }
}

impl From<()> for Rvalue {
    fn from((): ()) -> Self {
        Self::Void
    }
}

impl From<Value> for Rvalue {
    fn from(value: Value) -> Self {
        Self::Leaf(value)
    }
}

impl<T: Into<Rvalue>> FromIterator<T> for Rvalue {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        Self::Parts(parts.into_iter().map(Into::into).collect())
    }
}
