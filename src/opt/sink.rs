//! Moves pure instructions down to their first use, into branches but never into loops, so that they hold registers
//! for less time and run only where they are needed.

use crate::ir::*;

/// How far a pure instruction may move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nowhere,
    OwnRegion,
    Branches,
}

pub fn sink(shader: &mut Shader, reach: impl Fn(&Function, Value) -> Reach) -> bool {
    let function = &shader.function;
    let mut finder = Finder { shader, reach: &reach, spots: Default::default(), targets: Default::default() };
    finder.number(function.body, None, 0);
    let mut moved = SideTable::<Value, Vec<Value>>::default();
    let mut is_moved = SideTable::<Value, bool>::with_len(function.insts.len());
    finder.find(function.body, &mut |value, target| {
        moved[target].push(value);
        is_moved[value] = true;
    });
    let body = function.body;
    place(&mut shader.function, body, &moved, &is_moved)
}

/// Where an instruction stands.
#[derive(Clone, Copy, Default)]
struct Spot {
    region: RegionId,
    parent: Option<Value>,
    depth: u32,
    position: u32,
}

struct Finder<'a> {
    shader: &'a Shader,
    reach: &'a dyn Fn(&Function, Value) -> Reach,
    spots: SideTable<Value, Spot>,
    /// The latest instruction that comes before, or is, every use of a value met so far.
    targets: SideTable<Value, Option<Value>>,
}

impl Finder<'_> {
    fn number(&mut self, region: RegionId, parent: Option<Value>, depth: u32) {
        let function = &self.shader.function;
        for (&value, position) in function.regions[region].iter().zip(0..) {
            self.spots[value] = Spot { region, parent, depth, position };
            for &inner in function.inner_regions(value) {
                self.number(inner, Some(value), depth + 1);
            }
        }
    }

    /// Goes backwards, so that an instruction's uses have found their places before it does.
    fn find(&mut self, region: RegionId, report: &mut impl FnMut(Value, Value)) {
        let function = &self.shader.function;
        for &value in function.regions[region].iter().rev() {
            for &inner in function.inner_regions(value).iter().rev() {
                self.find(inner, report);
            }
            let target = self.targets[value].map(|target| self.within_reach(value, target));
            target.into_iter().for_each(|target| report(value, target));
            let here = target.unwrap_or(value);
            for &arg in function.args(value) {
                if (self.reach)(function, arg) != Reach::Nowhere && self.shader.is_pure(arg) {
                    self.targets[arg] = Some(self.targets[arg].map_or(here, |other| self.before_both(here, other)));
                }
            }
        }
    }

    fn before_both(&self, mut a: Value, mut b: Value) -> Value {
        while self.spots[a].region != self.spots[b].region {
            let deeper = if self.spots[a].depth > self.spots[b].depth { &mut a } else { &mut b };
            *deeper = self.spots[*deeper].parent.expect("a nested region");
        }
        if self.spots[a].position < self.spots[b].position { a } else { b }
    }

    fn within_reach(&self, value: Value, target: Value) -> Value {
        let outward = std::iter::successors(Some(target), |&inner| self.spots[inner].parent);
        let entered = outward.skip(1).take((self.spots[target].depth - self.spots[value].depth) as usize);
        let enters_branches = (self.reach)(&self.shader.function, value) == Reach::Branches;
        entered
            .filter(|&control| !enters_branches || self.shader.function[control].op == Op::r#loop)
            .last()
            .unwrap_or(target)
    }
}

fn place(
    function: &mut Function,
    region: RegionId,
    moved: &SideTable<Value, Vec<Value>>,
    is_moved: &SideTable<Value, bool>,
) -> bool {
    let old = std::mem::take(&mut function.regions[region]);
    let (mut values, mut progress) = (Vec::with_capacity(old.len()), false);
    for &value in old.iter().filter(|&&value| !is_moved[value]) {
        values.extend(moved[value].iter().rev().chain([&value]));
        for inner in function.control(value).map(|control| control.regions.clone()).unwrap_or_default() {
            progress |= place(function, inner, moved, is_moved);
        }
    }
    progress |= values != old;
    function.regions[region] = values;
    progress
}
