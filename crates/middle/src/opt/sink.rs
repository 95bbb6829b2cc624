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
    let mut finder = Finder { shader, positions: Arena::with_len(count), nodes: Arena::default() };
    finder.nodes.reserve(shader.function.placed() + 1);
    finder.nodes.push(Node::default());
    finder.number(body, NOWHERE, 0, &reach);
    finder.find();
    let Finder { positions, nodes, .. } = finder;
    refill(&mut shader.function, body, &positions, &nodes)
}

handle! {
    /// Counts instructions in program order. The first is no instruction's.
    Position
}
const NOWHERE: Position = Position(0);

/// Where an instruction stands, and where it goes.
#[derive(Clone, Copy, Default)]
struct Node {
    value: Value,
    region: RegionId,
    /// The `if` or `loop` that holds it.
    parent: Position,
    depth: u16,
    reach: Reach,
    /// The latest instruction that comes before, or is, every use met so far.
    target: Position,
    /// The first of those that move to just before this instruction. If it moves itself: the next of them.
    next: Position,
}

struct Finder<'a> {
    shader: &'a Shader,
    positions: Arena<Value, Position>,
    nodes: Arena<Position, Node>,
}

impl Finder<'_> {
    fn number(
        &mut self,
        region: RegionId,
        parent: Position,
        depth: u16,
        reach_of: &impl Fn(&Function, Value) -> Reach,
    ) {
        let function = &self.shader.function;
        for &value in &function.regions[region] {
            let reach = reach_of(function, value);
            let reach = if reach != Reach::Nowhere && self.shader.is_pure(value) { reach } else { Reach::Nowhere };
            let place = self.nodes.push(Node { value, region, parent, depth, reach, ..Node::default() });
            self.positions[value] = place;
            for &inner in function.inner_regions(value).iter() {
                self.number(inner, place, depth + 1, reach_of);
            }
        }
    }

    /// Goes backwards, so that an instruction's uses have found their positions before it does.
    fn find(&mut self) {
        for mut here in self.nodes.handles().rev().take_while(|&place| place != NOWHERE) {
            let node = self.nodes[here];
            if node.target != NOWHERE {
                let target = self.within_reach(&node);
                self.nodes[here].next = std::mem::replace(&mut self.nodes[target].next, here);
                here = target;
            }
            for &arg in self.shader.function.args(node.value) {
                let place = self.positions[arg];
                if let Node { reach: Reach::OwnRegion | Reach::Branches, target, .. } = self.nodes[place] {
                    self.nodes[place].target = if target == NOWHERE { here } else { self.before_both(here, target) };
                }
            }
        }
    }

    /// The latest instruction that dominates two others.
    fn before_both(&self, mut a: Position, mut b: Position) -> Position {
        while self.nodes[a].region != self.nodes[b].region {
            let deeper = if self.nodes[a].depth > self.nodes[b].depth { &mut a } else { &mut b };
            *deeper = self.nodes[*deeper].parent;
        }
        a.min(b)
    }

    /// The node's target, or the outermost `if` or `loop` around it that the node may not enter.
    fn within_reach(&self, node: &Node) -> Position {
        let mut target = node.target;
        let mut outer = node.target;
        for _ in node.depth..self.nodes[node.target].depth {
            outer = self.nodes[outer].parent;
            let control = self.nodes[outer].value;
            if node.reach != Reach::Branches || self.shader.function[control].op == Op::r#loop {
                target = outer;
            }
        }
        target
    }
}

fn refill(
    function: &mut Function,
    region: RegionId,
    positions: &Arena<Value, Position>,
    nodes: &Arena<Position, Node>,
) -> bool {
    let old = std::mem::take(&mut function.regions[region]);
    let mut values = Vec::with_capacity(old.len());
    let mut progress = false;
    for &value in &old {
        let node = &nodes[positions[value]];
        if node.target != NOWHERE {
            continue;
        }
        let mut next = node.next;
        while next != NOWHERE {
            values.push(nodes[next].value);
            next = nodes[next].next;
        }
        values.push(node.value);
        for side in 0..function.inner_regions(node.value).len() {
            progress |= refill(function, function.inner_regions(node.value)[side], positions, nodes);
        }
    }
    progress |= values != old;
    function.regions[region] = values;
    progress
}
