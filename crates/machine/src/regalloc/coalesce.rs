//! Gives the two ends of a move the same registers, where they are never live together.

use std::cmp::Reverse;

use ir::{Handle, SideTable};

use super::{Graph, Instruction, Liveness, RegisterFile, Temporaries, TupleId, Unit};

/// A bundle is a tuple with others placed inside it. The outermost holds the live ranges of all.
#[derive(Default)]
pub struct Bundles {
    /// For a tuple that has been placed inside another: the unit of that one where it begins.
    inside: SideTable<TupleId, Option<Unit>>,
}

impl Bundles {
    #[inline]
    pub fn is_outermost(&self, tuple: TupleId) -> bool {
        self.inside[tuple].is_none()
    }

    /// The unit of an outermost tuple that stands for `unit`.
    pub fn resolve<F: RegisterFile>(&self, temps: &Temporaries<F>, mut unit: Unit) -> Unit {
        while let (tuple, place) = temps.locate(unit)
            && let Some(start) = self.inside[tuple]
        {
            unit = Unit::new(start.index() + usize::from(place));
        }
        unit
    }

    /// Places the smaller of two bundles inside the other so that the two units coincide, if it can.
    fn join<F: RegisterFile>(&mut self, temps: &Temporaries<F>, live: &mut Liveness, ends: [Unit; 2]) {
        let mut ends = ends.map(|unit| temps.locate(self.resolve(temps, unit)));
        // Of two of one size, the one with more ranges is the outer, which keeps chains short and merging cheap.
        ends.sort_by_key(|&(id, _)| {
            let tuple = &temps.tuples[id];
            (tuple.fixed.is_some(), tuple.dwords, live[tuple.first].0.len(), Reverse(id))
        });
        let [(inner_id, inner_place), (outer_id, outer_place)] = ends;
        let inner = temps.tuples[inner_id];
        let outer = temps.tuples[outer_id];
        if inner_id == outer_id || inner.file != outer.file {
            return;
        }
        if inner.fixed.is_some() || (outer.fixed.is_some() && !F::COALESCES_INTO_FIXED) {
            return;
        }
        let Some(start) = outer_place.checked_sub(inner_place) else { return };
        let is_aligned = start.is_multiple_of(inner.file.alignment(inner.dwords));
        if start + inner.dwords > outer.dwords || !is_aligned {
            return;
        }

        let room = outer.first.offset(start);
        let pairs = room.run(inner.dwords).zip(inner.units());
        if pairs.clone().any(|(ours, theirs)| live[ours].overlaps(&live[theirs])) {
            return;
        }
        for (ours, theirs) in pairs {
            let ranges = std::mem::take(&mut live[theirs]);
            live[ours].absorb(&ranges);
        }
        self.inside[inner_id] = Some(room);
    }
}

/// Moves in inner loops come first.
pub fn coalesce<I: Instruction, F: RegisterFile>(code: &Graph<I, F>, live: &mut Liveness) -> Bundles {
    let mut blocks: Vec<_> = code.layout.iter().map(|&block| &code.blocks[block]).collect();
    blocks.sort_by_key(|block| Reverse(block.loop_depth));
    let mut bundles = Bundles { inside: SideTable::with_len(code.temps.tuples.len()) };
    for inst in blocks.into_iter().flat_map(|block| &block.insts) {
        if let Some(ends) = inst.copied_units() {
            bundles.join(code.temps, live, ends);
        }
    }
    bundles
}
