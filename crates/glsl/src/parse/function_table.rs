//! The functions that a unit can call: its own overloads, and the built-in ones that it has named.

use std::rc::Rc;

use ir::{Scalar, Type, TypeId, Types};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::builtins::{self, Overload};
use crate::dialect::Dialect;
use crate::names::{Name, Names};
use crate::tree::FunctionId;

/// What tells one overload from another.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct OverloadKey {
    pub name: Name,
    pub parameter_types: SmallVec<[TypeId; 8]>,
}

impl OverloadKey {
    /// The same for all parameters that one list of arguments can be converted to.
    fn without_conversions(&self, types: &Types) -> Self {
        let kept = |&ty: &TypeId| match types[ty] {
            Type::Struct(_) | Type::Array { .. } => ty,
            Type::Vector(_, components) => TypeId::vector(Scalar::F32, components),
            _ => TypeId::VOID,
        };
        Self { name: self.name, parameter_types: self.parameter_types.iter().map(kept).collect() }
    }
}

#[derive(Default)]
pub(super) struct FunctionTable {
    by_name: FxHashMap<Name, SmallVec<[FunctionId; 2]>>,
    by_key: FxHashMap<OverloadKey, FunctionId>,
    by_shapes: FxHashMap<OverloadKey, SmallVec<[FunctionId; 2]>>,
    /// By name and, for a function of images, by the image's type.
    builtins: FxHashMap<(Name, TypeId), Rc<[Overload]>>,
}

impl FunctionTable {
    pub fn add(&mut self, key: OverloadKey, id: FunctionId, types: &Types) {
        self.by_shapes.entry(key.without_conversions(types)).or_default().push(id);
        self.by_name.entry(key.name).or_default().push(id);
        self.by_key.insert(key, id);
    }

    pub fn find(&self, key: &OverloadKey) -> Option<FunctionId> {
        self.by_key.get(key).copied()
    }

    /// The unit's own overloads of a name.
    pub fn named(&self, name: Name) -> &[FunctionId] {
        self.by_name.get(&name).map_or(&[], |overloads| overloads)
    }

    /// Those of them that conversions might let a call reach.
    pub fn shaped_like(&self, call: &OverloadKey, types: &Types) -> &[FunctionId] {
        self.by_shapes.get(&call.without_conversions(types)).map_or(&[], |overloads| overloads)
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.by_name.keys().copied()
    }

    /// The built-in overloads of a name, given the type of the first argument. Some may be for other dialects.
    pub fn builtins(
        &mut self,
        name: Name,
        first: TypeId,
        dialect: &Dialect,
        names: &Names,
        types: &mut Types,
    ) -> Rc<[Overload]> {
        let image = if matches!(types[first], Type::Image(_)) { first } else { TypeId::VOID };
        let overloads = self.builtins.entry((name, image)).or_insert_with(|| {
            let mut overloads = Vec::new();
            for row in builtins::rows_named(&names[name]) {
                row.overloads(types[image], dialect, types, &mut overloads);
            }
            overloads.into()
        });
        overloads.clone()
    }

    /// Must be called when the dialect changes, since an extension can bring new types to overload on.
    pub fn forget_builtins(&mut self) {
        self.builtins.clear();
    }
}
