//! Counts how often the body of each loop of the source begins, on the interpreter.
//!
//! Machine code cannot tell, since its loops may have been unrolled or turned round. So the linked IR gets a mark before
//! each loop and one where its body begins. The marks are `printf`s, which no pass removes or moves, and the outputs are
//! dropped, so that dead-code removal leaves only what decides the loops.

use ir::{Function, Imm, Inst, Mode, Op, OriginId, RegionId, Shader, Shape, Value};

use crate::interpreter::Step;

/// Of one loop, in one of the places that it is inlined at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trips {
    /// How many times an invocation has come to the loop.
    pub entries: u64,
    /// Over all of those.
    pub total: u64,
    pub fewest: u64,
    pub most: u64,
}

impl Trips {
    pub fn add(&mut self, other: Self) {
        if other.entries == 0 {
            return;
        }
        self.fewest = if self.entries == 0 { other.fewest } else { self.fewest.min(other.fewest) };
        self.most = self.most.max(other.most);
        self.entries += other.entries;
        self.total += other.total;
    }

    fn of_one_entry(trips: u64) -> Self {
        Self { entries: 1, total: trips, fewest: trips, most: trips }
    }
}

pub struct CountedLoop {
    pub origin: OriginId,
    pub trips: Trips,
    /// For each invocation that has entered it: the trips since then.
    under_way: Vec<Option<u64>>,
}

/// The index of a mark is twice the number of its loop, and one of these.
const ENTRY: u32 = 0;
const TRIP: u32 = 1;

pub struct TripCounter {
    pub loops: Vec<CountedLoop>,
}

impl TripCounter {
    /// Marks the loops of a linked stage, and drops what it writes but never reads.
    pub fn mark(shader: &mut Shader) -> Self {
        drop_outputs(shader);
        let mut counter = Self { loops: Vec::new() };
        counter.mark_region(shader, shader.function.body);
        counter
    }

    fn mark_region(&mut self, shader: &mut Shader, region: RegionId) {
        let mut marked = Vec::new();
        for value in shader.function.regions[region].clone() {
            // A loop that cannot repeat stands for a `switch`, or for a function with an early `return`.
            if let Some(body) = shader.function.loop_body(value)
                && shader.function.has_loop_jump(body, Op::r#continue)
            {
                let first_index = 2 * self.loops.len() as u32;
                let origin = shader.function[value].origin;
                self.loops.push(CountedLoop { origin, trips: Trips::default(), under_way: Vec::new() });
                let start = side_past_condition(shader, value, body).unwrap_or(body);
                let function = &mut shader.function;
                marked.push(create_mark(function, first_index + ENTRY));
                let trip = create_mark(function, first_index + TRIP);
                function.regions[start].insert(0, trip);
            }
            marked.push(value);
            for inner in shader.function.inner_regions(value).to_vec() {
                self.mark_region(shader, inner);
            }
        }
        shader.function.regions[region] = marked;
    }

    pub fn observe(&mut self, step: &Step) {
        let Inst { op: Op::printf, imm: Imm::Index(index), .. } = step.shader().function[step.value] else { return };
        let CountedLoop { trips, under_way, .. } = &mut self.loops[index as usize / 2];
        for &lane in step.lanes.iter().filter(|&&lane| !step.is_helper(lane)) {
            let invocation = step.invocation(lane);
            if invocation >= under_way.len() {
                under_way.resize(invocation + 1, None);
            }
            match (index % 2, &mut under_way[invocation]) {
                (TRIP, Some(count)) => *count += 1,
                (_, count) => {
                    if let Some(earlier) = count.replace(0) {
                        trips.add(Trips::of_one_entry(earlier));
                    }
                }
            }
        }
    }

    /// Counts each invocation's last entry.
    pub fn end_part(&mut self) {
        for CountedLoop { trips, under_way, .. } in &mut self.loops {
            for count in under_way.drain(..).flatten() {
                trips.add(Trips::of_one_entry(count));
            }
        }
    }
}

fn create_mark(function: &mut Function, index: u32) -> Value {
    function.create(Inst::new(Op::printf, Shape::NONE, Imm::Index(index)), &[])
}

/// The shader's own `printf`s go too, since they would be taken for marks.
fn drop_outputs(shader: &mut Shader) {
    let function = &shader.function;
    let accesses_output =
        |value: Value, op: Op| function[value].op == op && shader.pointee(function.args(value)[0]).mode == Mode::Out;
    let reads_outputs = function.any(|value| accesses_output(value, Op::load_deref));
    let mut dropped = function.filter(|value| {
        function[value].op == Op::printf || (!reads_outputs && accesses_output(value, Op::store_deref))
    });
    dropped.sort_unstable();
    for region in shader.function.regions.values_mut() {
        region.retain(|value| dropped.binary_search(value).is_err());
    }
}

/// If a loop tests its condition before its body: the side of that test which stays in the loop.
fn side_past_condition(shader: &Shader, statement: Value, body: RegionId) -> Option<RegionId> {
    let function = &shader.function;
    let values = &function.regions[body];
    let breaks = |side: RegionId| function[function.jump(side)].op == Op::r#break;
    let (position, leaving, staying) = values.iter().enumerate().find_map(|(position, &value)| {
        let [first, second] = function.branches(value)?;
        match (breaks(first), breaks(second)) {
            (true, false) => Some((position, first, second)),
            (false, true) => Some((position, second, first)),
            _ => None,
        }
    })?;
    let is_after_body = function.regions[staying].len() == 1 && position + 2 >= values.len();
    let span = |value: Value| function.span(function[value].origin);
    let test = values[position];
    let is_condition = if shader.info.spirv || shader.info.wgsl {
        // There, a condition is a `break` like any other.
        span(test) == span(statement) || values[..position].iter().all(|&value| function[value].op != Op::store_deref)
    } else {
        // A `break` of the source has a place of its own.
        span(function.jump(leaving)) == span(test)
    };
    (is_condition && !is_after_body).then_some(staying)
}
