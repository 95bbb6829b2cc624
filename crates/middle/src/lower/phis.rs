//! Gives results and parameters another form: a narrower one, or one that holds two of them.

use ir::*;
use smallvec::SmallVec;

/// How some neighbouring phis become one.
pub trait Regrouping {
    /// The shape of the phi that takes the place of the first of `phis`, and for each one that it replaces, the op that
    /// gets its value back. `None` leaves the first as it is.
    fn group(&self, phis: &[Value]) -> Option<(Shape, &'static [Op])>;

    /// What the new phi is given, in place of the operands of the old ones.
    fn combine(&self, b: &mut Builder, operands: &[Value]) -> Value;
}

pub fn regroup_phis(shader: &mut Shader, regrouping: &dyn Regrouping) {
    let mut b = Builder::new(shader);
    let body = b.take_instructions();
    let none = Phis::default();
    Walk { regrouping, yields: &none, breaks: &none, continues: &none }.instructions(&mut b, &body);
}

/// The parameters or the results of one statement, once they have been regrouped.
#[derive(Default)]
struct Phis {
    /// For each, how many old ones it replaces.
    replaced: Vec<Option<usize>>,
    /// The old ones, which are now instructions.
    recovered: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    regrouping: &'a dyn Regrouping,
    /// What each kind of jump feeds.
    yields: &'a Phis,
    breaks: &'a Phis,
    continues: &'a Phis,
}

impl Walk<'_> {
    fn instructions(self, b: &mut Builder, values: &[Value]) {
        for &value in values {
            match b.function()[value].op {
                Op::r#if | Op::r#loop => self.statement(b, value),
                Op::r#yield => self.feed(b, value, self.yields),
                Op::r#break => self.feed(b, value, self.breaks),
                Op::r#continue => self.feed(b, value, self.continues),
                _ => b.keep(value),
            }
        }
    }

    fn statement(self, b: &mut Builder, value: Value) {
        let function = &mut b.shader.function;
        let id = function.control_id(value).expect("an if or a loop");
        let mut control = std::mem::take(&mut function.controls[id]);
        let params = self.regroup(function, &mut control.params);
        let results = self.regroup(function, &mut control.results);
        let regions = control.regions.clone();
        function.controls[id] = control;

        let inner = if function[value].op == Op::r#loop {
            self.feed(b, value, &params);
            Walk { breaks: &results, continues: &params, ..self }
        } else {
            b.keep(value);
            Walk { yields: &results, ..self }
        };
        for region in regions {
            b.rebuild(region, |b, values| {
                inner.instructions(b, &params.recovered);
                inner.instructions(b, values);
            });
        }
        self.instructions(b, &results.recovered);
    }

    fn regroup(self, function: &mut Function, list: &mut Vec<Value>) -> Phis {
        let old = std::mem::take(list);
        let mut rest = &old[..];
        let mut phis = Phis::default();
        while let [first, ..] = *rest {
            let Some((shape, recoveries)) = self.regrouping.group(rest) else {
                list.push(first);
                phis.replaced.push(None);
                rest = &rest[1..];
                continue;
            };
            let new = function.create_phi(shape, function[first].origin);
            for (&phi, &op) in rest.iter().zip(recoveries) {
                function.redefine(phi, op, &[new]);
                phis.recovered.push(phi);
            }
            list.push(new);
            phis.replaced.push(Some(recoveries.len()));
            rest = &rest[recoveries.len()..];
        }
        phis
    }

    /// Keeps a jump, or a loop, with the operands that `phis` now take.
    fn feed(self, b: &mut Builder, feeder: Value, phis: &Phis) {
        if !phis.recovered.is_empty() {
            b.inherit(feeder);
            let old = b.function().copy_args(feeder);
            let mut rest = &old[..];
            let mut args = SmallVec::<[Value; 8]>::new();
            for &replaced in &phis.replaced {
                let operands = rest.split_off(..replaced.unwrap_or(1)).expect("an operand for each phi");
                args.push(if replaced.is_some() { self.regrouping.combine(b, operands) } else { operands[0] });
            }
            b.shader.function.set_args(feeder, &args);
        }
        b.keep(feeder);
    }
}

/// Visits each list of phis of an `if` or a `loop`, with the operands of each thing that feeds it.
pub fn for_each_feed(function: &Function, statement: Value, mut visit: impl FnMut(&[Value], &[Value])) {
    let Some(control) = function.control(statement) else { return };
    let Some(body) = function.loop_body(statement) else {
        let jumps = control.regions.iter().map(|&side| function.jump(side));
        for jump in jumps.filter(|&jump| function[jump].op == Op::r#yield) {
            visit(&control.results, function.args(jump));
        }
        return;
    };
    visit(&control.params, function.args(statement));
    for (op, phis) in [(Op::r#continue, &control.params), (Op::r#break, &control.results)] {
        function.walk_loop_jumps(body, &mut |jump| {
            if function[jump].op == op {
                visit(phis, function.args(jump));
            }
        });
    }
}
