//! Where the members of a struct lie. That takes a walk over all of them, so it is done once for all accesses.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Extent, LayoutRules, SideTable, Type, TypeId, Types};

/// How much room a type takes, in a unit of the caller's choice.
pub type Measure = fn(&Types, TypeId) -> u32;

#[derive(Debug)]
pub(super) struct Placement {
    pub offsets: Vec<u32>,
    pub whole: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    Bytes(LayoutRules),
    /// The address of a [`Measure`]. Two that share an address share their code, and so their results.
    Measured(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Placements(RefCell<SideTable<TypeId, Vec<Cached>>>);

#[derive(Clone, Debug)]
struct Cached {
    unit: Unit,
    placement: Rc<Placement>,
}

impl Placements {
    /// `place` may ask for the placements of the types inside.
    fn get(&self, ty: TypeId, unit: Unit, place: &dyn Fn() -> Placement) -> Rc<Placement> {
        if let Some(cached) = self.0.borrow()[ty].iter().find(|cached| cached.unit == unit) {
            return cached.placement.clone();
        }
        let placement = Rc::new(place());
        self.0.borrow_mut()[ty].push(Cached { unit, placement: placement.clone() });
        placement
    }
}

impl Types {
    /// What `measure` gives for a type. It is asked only once about a struct, or an array of structs.
    pub fn measured(&self, ty: TypeId, measure: Measure) -> u32 {
        match self[self.without_arrays(ty)] {
            Type::Struct(_) => self.placed_by(ty, measure).whole.size,
            _ => measure(self, ty),
        }
    }

    /// A struct in memory, without the padding at its end.
    pub(super) fn placed_in_bytes(&self, ty: TypeId, rules: LayoutRules) -> Rc<Placement> {
        self.placements.get(ty, Unit::Bytes(rules), &|| {
            let mut offsets = Vec::new();
            let mut whole = Extent { size: 0, align: 1 };
            for (offset, Extent { size, align }) in self.place_fields(ty, rules) {
                offsets.push(offset);
                whole.size = whole.size.max(offset.saturating_add(size));
                whole.align = whole.align.max(align);
            }
            Placement { offsets, whole }
        })
    }

    /// Members lie end to end, with no alignment. The size of the whole is the measure's own, and need not be their
    /// sum.
    pub(super) fn placed_by(&self, ty: TypeId, measure: Measure) -> Rc<Placement> {
        self.placements.get(ty, Unit::Measured(measure as usize), &|| {
            let mut offsets = Vec::new();
            let mut end = 0u32;
            for field in self.fields(ty) {
                offsets.push(end);
                end = end.saturating_add(measure(self, field.ty));
            }
            Placement { offsets, whole: Extent { size: measure(self, ty), align: 1 } }
        })
    }
}
