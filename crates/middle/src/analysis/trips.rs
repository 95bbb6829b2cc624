//! Estimates how often a loop's body runs, for the `cost` statistic. No code depends on the answer.
//!
//! An exit is a comparison that makes the loop end. If its two sides approach each other at a steady rate, the count
//! follows from the first three trips. Otherwise the loop is run on its counters alone.

use ir::{Class, Function, Op, RegionId, Value, float_bits, float_value, sign_extend};

/// The count of a loop that has no counter, and the value that is assumed for a bound known only at run time.
const ASSUMED_TRIPS: u32 = 10;
/// How far a counter that does not move at a steady rate is followed.
const MAX_SIMULATED_TRIPS: u32 = 4096;
/// How many instructions deep a condition or a counter is looked into.
const MAX_DEPTH: u32 = 6;

/// How many times the top of the loop is reached, each time that the loop is entered.
pub fn estimate(function: &Function, value: Value) -> f32 {
    let control = function.control(value).expect("a loop");
    let body = control.regions[0];
    let mut latch = None;
    function.walk_loop_jumps(body, &mut |jump| {
        if function[jump].op == Op::r#continue {
            latch = Some(jump);
        }
    });
    let Some(latch) = latch else { return 1.0 };

    let mut counters = Counters {
        function,
        body,
        params: &control.params,
        initial: function.args(value),
        next: function.args(latch),
        assumed: None,
    };
    let exits = counters.exits();
    // Three attempts, which differ in what stands for a number known only at run time. First nothing does. Then 0 does,
    // with which `i = first; i < first + 80` and `i = lane; i < 80` both count 80. That gives `i < 4 * n` no trip at
    // all, so the last attempt takes a small number.
    for assumed in [None, Some(0), Some(ASSUMED_TRIPS.into())] {
        counters.assumed = assumed;
        let counts = exits.iter().filter_map(|&exit| counters.repeats_until(exit));
        if let Some(repeats) = counts.filter(|&repeats| repeats > 0.0 || assumed.is_none()).reduce(f64::min) {
            return repeats as f32 + 1.0;
        }
    }
    ASSUMED_TRIPS as f32 + 1.0
}

/// The loop ends when `condition` has the value `leaves_on`.
#[derive(Clone, Copy)]
struct Exit {
    condition: Value,
    leaves_on: bool,
}

/// The values of a loop's parameters on one trip, where they are known.
type State = Vec<Option<u64>>;

struct Counters<'a> {
    function: &'a Function,
    body: RegionId,
    params: &'a [Value],
    initial: &'a [Value],
    /// What the parameters become for the next trip.
    next: &'a [Value],
    /// What stands for a number that is known only at run time.
    assumed: Option<u64>,
}

impl Counters<'_> {
    fn exits(&self) -> Vec<Exit> {
        let function = self.function;
        let ends_in_break = function[function.jump(self.body)].op == Op::r#break;
        let mut exits = Vec::new();
        for &statement in &function.regions[self.body] {
            let Some(sides) = function.branches(statement) else { continue };
            let [first, second] = sides.map(|side| function[function.jump(side)].op);
            let leaves_on = match (first, second) {
                (Op::r#break, _) => true,
                (_, Op::r#break) => false,
                (Op::r#continue, _) if ends_in_break => false,
                (_, Op::r#continue) if ends_in_break => true,
                _ => continue,
            };
            self.split(Exit { condition: function.args(statement)[0], leaves_on }, MAX_DEPTH, &mut exits);
        }
        exits
    }

    /// Finds the comparisons of which each is enough to take an exit, as in `i < 80 && distance > 0.01`.
    fn split(&self, Exit { condition, leaves_on }: Exit, depth: u32, exits: &mut Vec<Exit>) {
        let function = self.function;
        let Some(depth) = depth.checked_sub(1) else { return };
        let mut follow = |condition, leaves_on| self.split(Exit { condition, leaves_on }, depth, exits);
        match (function[condition].op, function.args(condition)) {
            (Op::inot, &[inner]) => follow(inner, !leaves_on),
            (op @ (Op::ior | Op::iand), &[left, right]) if (op == Op::ior) == leaves_on => {
                follow(left, leaves_on);
                follow(right, leaves_on);
            }
            (Op::phi | Op::bcsel, _) => {
                let Some((chooser, [first, second])) = self.choice(condition) else { return };
                for (side, other, is_first) in [(first, second, true), (second, first, false)] {
                    if function.scalar_constant(side) == Some(leaves_on.into()) {
                        follow(chooser, is_first);
                        follow(other, leaves_on);
                    }
                }
            }
            (Op::flt | Op::fge | Op::feq | Op::fneu | Op::ieq | Op::ine | Op::ilt | Op::ige | Op::ult | Op::uge, _) => {
                exits.push(Exit { condition, leaves_on });
            }
            _ => {}
        }
    }

    /// The condition and the two alternatives of a `bcsel`, or of a result of an `if` in the loop's body.
    fn choice(&self, value: Value) -> Option<(Value, [Value; 2])> {
        let function = self.function;
        if let (Op::bcsel, &[condition, first, second]) = (function[value].op, function.args(value)) {
            return Some((condition, [first, second]));
        }
        function.regions[self.body].iter().find_map(|&statement| {
            let position = function.control(statement)?.results.iter().position(|&result| result == value)?;
            let [first, second] = function.branches(statement)?.map(|side| function.jump(side));
            let yielded = |jump| (function[jump].op == Op::r#yield).then(|| function.args(jump)[position]);
            Some((function.args(statement)[0], [yielded(first)?, yielded(second)?]))
        })
    }

    /// How many trips pass an exit by before one takes it.
    fn repeats_until(&self, exit: Exit) -> Option<f64> {
        let op = self.function[exit.condition].op;
        let &[left, right] = self.function.args(exit.condition) else { return None };
        let bits = self.function.shape(left).bits;
        let is_float = matches!(op, Op::flt | Op::fge | Op::feq | Op::fneu);
        let class = if is_float { Class::Float } else { Class::Int };
        // With made-up values, a float that does not move at a steady rate would leave at a trip that means nothing.
        let needs_steady_rate = is_float && self.assumed.is_some();
        let number = |value: u64| match op {
            _ if is_float => float_value(value, bits),
            Op::ult | Op::uge => value as f64,
            _ => sign_extend(value, bits) as f64,
        };
        let leaves = |sides: [u64; 2]| op.evaluate(&sides, bits, 1) == Some(exit.leaves_on.into());

        let mut state: State = self.initial.iter().map(|&start| self.evaluate(start, class, &[], MAX_DEPTH)).collect();
        // The distance between the two sides on the last three trips, the oldest first.
        let mut gaps = [0.0; 3];
        for trip in 0..MAX_SIMULATED_TRIPS {
            let sides =
                [self.evaluate(left, class, &state, MAX_DEPTH)?, self.evaluate(right, class, &state, MAX_DEPTH)?];
            if needs_steady_rate && (trip > 2 || leaves(sides)) {
                return None;
            }
            if leaves(sides) {
                return Some(trip.into());
            }
            gaps = [gaps[1], gaps[2], number(sides[1]) - number(sides[0])];
            let first_step = gaps[0] - gaps[1];
            let step = gaps[1] - gaps[2];
            // The steps of a float counter differ by their rounding.
            let is_steady = (first_step - step).abs() <= step.abs() / 1024.0;
            if trip == 2 && is_steady {
                let meeting = gaps[0] / step;
                let leaves_when_equal = leaves([sides[1]; 2]);
                let repeats = if leaves_when_equal { libm::ceil(meeting) } else { libm::floor(meeting) + 1.0 };
                return (meeting.is_finite() && meeting > 0.0).then_some(repeats);
            }
            state = self.next.iter().map(|&next| self.evaluate(next, class, &state, MAX_DEPTH)).collect();
        }
        self.assumed.is_none().then_some(MAX_SIMULATED_TRIPS.into())
    }

    /// `class` is how the value's user reads it.
    fn evaluate(&self, value: Value, class: Class, state: &[Option<u64>], depth: u32) -> Option<u64> {
        let function = self.function;
        let op = function[value].op;
        let args = function.args(value);
        let bits = function.shape(value).bits;
        let assumed = match class {
            Class::Float if bits >= 16 => self.assumed.map(|number| float_bits(number as f64, bits)),
            _ => self.assumed,
        };
        match op {
            Op::load_const => function.scalar_constant(value),
            Op::phi if let Some(position) = self.params.iter().position(|&param| param == value) => state[position],
            _ if depth == 0 || function.shape(value).components != 1 => assumed,
            Op::imin | Op::umin | Op::fmin if let Some(most) = self.constant_cap(args, class, state, depth) => {
                Some(most)
            }
            Op::f2i | Op::f2u if assumed.is_some() => assumed,
            _ if let Some((types, _)) = op.alu_types() => {
                let mut operands = smallvec::SmallVec::<[u64; 4]>::new();
                for (&arg, ty) in args.iter().zip(types) {
                    let class = if ty.class == Class::Any { class } else { ty.class };
                    operands.push(self.evaluate(arg, class, state, depth - 1)?);
                }
                op.evaluate(&operands, function.shape(args[op.sizing_operand()]).bits, bits)
            }
            _ => assumed,
        }
    }

    /// The lesser of a constant and something unknown is taken at its worst, which is the constant.
    fn constant_cap(&self, args: &[Value], class: Class, state: &[Option<u64>], depth: u32) -> Option<u64> {
        let cap = args.iter().find_map(|&arg| self.function.scalar_constant(arg))?;
        args.iter().any(|&arg| self.evaluate(arg, class, state, depth - 1).is_none()).then_some(cap)
    }
}
