//! Moves pure instructions down to their first use, into branches but never into loops, so that they hold registers
//! for less time and run only where they are needed.

use ir::*;

/// How far a pure instruction may move.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Nowhere,
    OwnRegion,
    Branches,
}

pub fn sink(shader: &mut Shader, reach: impl Fn(&Function, Value) -> Reach) -> bool {
    let body = shader.function.body;
    let count = shader.function.insts.len();
    let mut finder = Finder { shader, reach: &reach, places: Arena::with_len(count), spots: Arena::default() };
    finder.spots.push(Spot::default());
    finder.number(body, NOWHERE, 0);
    finder.find();
    let Finder { places, spots, .. } = finder;
    refill(&mut shader.function, body, &places, &spots)
}

handle! {
    /// Counts instructions in program order. The first is no instruction's.
    Place
}
const NOWHERE: Place = Place(0);

/// Where an instruction stands, and where it goes.
#[derive(Clone, Copy, Default)]
struct Spot {
    value: Value,
    region: RegionId,
    parent: Place,
    depth: u16,
    reach: Reach,
    /// The latest instruction that comes before, or is, every use met so far.
    target: Place,
    /// The first of those that move to just before this instruction. If it moves itself: the next of them.
    next: Place,
}

struct Finder<'a> {
    shader: &'a Shader,
    reach: &'a dyn Fn(&Function, Value) -> Reach,
    places: Arena<Value, Place>,
    spots: Arena<Place, Spot>,
}

impl Finder<'_> {
    fn number(&mut self, region: RegionId, parent: Place, depth: u16) {
        let function = &self.shader.function;
        for &value in &function.regions[region] {
            let reach = (self.reach)(function, value);
            let reach = if reach != Reach::Nowhere && self.shader.is_pure(value) { reach } else { Reach::Nowhere };
            let place = self.spots.push(Spot { value, region, parent, depth, reach, ..Spot::default() });
            self.places[value] = place;
            function.inner_regions(value).iter().for_each(|&inner| self.number(inner, place, depth + 1));
        }
    }

    /// Goes backwards, so that an instruction's uses have found their places before it does.
    fn find(&mut self) {
        for mut here in self.spots.handles().rev().take_while(|&place| place != NOWHERE) {
            let spot = self.spots[here];
            if spot.target != NOWHERE {
                let target = self.within_reach(&spot);
                self.spots[here].next = std::mem::replace(&mut self.spots[target].next, here);
                here = target;
            }
            for &arg in self.shader.function.args(spot.value) {
                let place = self.places[arg];
                if let Spot { reach: Reach::OwnRegion | Reach::Branches, target, .. } = self.spots[place] {
                    self.spots[place].target = if target == NOWHERE { here } else { self.before_both(here, target) };
                }
            }
        }
    }

    fn before_both(&self, mut a: Place, mut b: Place) -> Place {
        while self.spots[a].region != self.spots[b].region {
            let deeper = if self.spots[a].depth > self.spots[b].depth { &mut a } else { &mut b };
            *deeper = self.spots[*deeper].parent;
        }
        a.min(b)
    }

    fn within_reach(&self, spot: &Spot) -> Place {
        let mut target = spot.target;
        let mut outer = spot.target;
        for _ in spot.depth..self.spots[spot.target].depth {
            outer = self.spots[outer].parent;
            let control = self.spots[outer].value;
            if spot.reach != Reach::Branches || self.shader.function[control].op == Op::r#loop {
                target = outer;
            }
        }
        target
    }
}

fn refill(function: &mut Function, region: RegionId, places: &Arena<Value, Place>, spots: &Arena<Place, Spot>) -> bool {
    let old = std::mem::take(&mut function.regions[region]);
    let mut values = Vec::with_capacity(old.len());
    let mut progress = false;
    for spot in old.iter().map(|&value| &spots[places[value]]).filter(|spot| spot.target == NOWHERE) {
        let mut next = spot.next;
        while next != NOWHERE {
            values.push(spots[next].value);
            next = spots[next].next;
        }
        values.push(spot.value);
        for side in 0..function.inner_regions(spot.value).len() {
            progress |= refill(function, function.inner_regions(spot.value)[side], places, spots);
        }
    }
    progress |= values != old;
    function.regions[region] = values;
    progress
}
