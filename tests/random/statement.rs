//! Statements. Every loop has a small bound, and no invocation writes what another reads without a barrier between.

use crate::program::{Generator, Kind, Variable};
use crate::types::Scalar::*;
use crate::types::{BOOL, Type, UINT};

const DEPTH: u32 = 3;
const MAX_NESTING: u32 = 4;
/// The most statements that one call may run.
const MAX_COST: usize = 200;

/// What is around a statement.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub result: Option<&'a Type>,
    /// Every invocation gets here, and none has left for another place where it could meet the others.
    pub is_top: bool,
    /// This is in the function that `main` calls, and not in one that it calls in turn.
    pub is_in_body: bool,
    /// It is settled which invocations run this together. A `switch` leaves that open.
    pub has_subgroups: bool,
    pub nesting: u32,
    pub can_break: bool,
    pub can_continue: bool,
    /// The product of the bounds of the loops.
    pub repeats: usize,
}

impl Generator<'_> {
    /// Statements up to a choice of zero, and then perhaps a jump.
    pub fn block(&mut self, context: Context) -> String {
        let mut text = String::new();
        let outer = self.scope.len();
        loop {
            let start = self.choices.position();
            if self.fuel == 0 || self.choices.below(if context.nesting == 0 { 16 } else { 4 }) == 0 {
                break;
            }
            self.fuel -= 1;
            self.cost += context.repeats;
            text += &(self.statement(context) + "\n");
            self.choices.end_part(start);
        }
        for variable in Vec::from(&self.scope[outer..]) {
            let start = self.choices.position();
            if !self.choices.one_in(4) {
                text += &(self.observe(&variable) + "\n");
            }
            self.choices.end_part(start);
        }
        let jump = match (self.choices.below(10), context.result) {
            (7, _) if context.can_break => "break;".into(),
            (8, _) if context.can_continue => "continue;".into(),
            (9, None) if context.nesting > 0 => {
                self.has_returned = true;
                "return;".into()
            }
            (roll, Some(result)) if roll == 9 || context.nesting == 0 => {
                format!("return {};", self.value(result, DEPTH))
            }
            _ => String::new(),
        };
        self.scope.truncate(outer);
        format!("{{\n{text}{jump}\n}}")
    }

    fn observe(&mut self, variable: &Variable) -> String {
        let (text, ty) = self.place(variable, 1);
        format!("note({});", self.digest(&text, ty))
    }

    pub fn declare(&mut self, ty: Type, is_writable: bool, value: &str) -> String {
        let name = self.fresh_name("v");
        let text = format!("{ty} {name} = {value};");
        self.scope.push(Variable { name, ty, is_writable });
        text
    }

    fn statement(&mut self, context: Context) -> String {
        let inner = Context { is_top: false, nesting: context.nesting + 1, ..context };
        let can_nest = context.nesting < MAX_NESTING;
        match self.choices.below(20) {
            0..=2 if self.scope.iter().any(|variable| variable.is_writable) => self.assignment(),
            3 | 4 => {
                let ty = self.vector();
                let text = self.float_tree(ty, DEPTH);
                format!("note({});", self.digest(&text, ty))
            }
            5..=7 if can_nest => {
                let mut condition = self.expression(BOOL, DEPTH - 1);
                if self.choices.one_in(6) {
                    condition += &format!(" {} note({})", self.choices.pick(&["&&", "||"]), self.expression(UINT, 1));
                }
                let then = self.block(inner);
                let otherwise =
                    if self.choices.one_in(2) { format!(" else {}", self.block(inner)) } else { String::new() };
                format!("if ({condition}) {then}{otherwise}")
            }
            8 | 9 if can_nest && context.repeats <= 16 => self.repeat(inner),
            10 if can_nest => {
                let selector = self.expression(UINT, 2);
                let mut cases = String::new();
                let mut labels = vec!["default", "case 0u", "case 1u", "case 3u"];
                for _ in 0..=self.choices.below(4) {
                    let label = labels.remove(self.choices.below(labels.len()));
                    let body = self.block(Context { can_break: true, has_subgroups: false, ..inner });
                    cases += &format!("{label}: {body} {}\n", self.choices.pick(&["break;", "", "break;"]));
                }
                format!("switch ({selector} % 5u) {{\n{cases}}}")
            }
            11 | 12 if let Some(call) = self.call(context) => call,
            13 | 14 if self.kind.is_compute() => self.memory_access(),
            13..=17 if self.kind == Kind::Fragment => self.fragment_statement(context),
            15 | 16 if context.has_subgroups => self.subgroup_operation(context),
            17 if self.kind.is_compute() && context.is_top && !self.has_returned => {
                let value = self.expression(UINT, 2);
                let distance = self.choices.below(8);
                let read = self.declare(Type::Vector(UINT), true, &format!("exchange[(id + {distance}u) % LANES]"));
                format!("exchange[id] = {value}; barrier(); {read} barrier();")
            }
            18 => {
                let ty = Uint(32).times(1 + self.choices.below(2));
                let [a, b] = [(); 2].map(|()| self.expression(ty, 2));
                let declarations =
                    [(); 2].map(|()| self.declare(Type::Vector(ty), true, &format!("{ty}(0)"))).join(" ");
                let [.., Variable { name: high, .. }, Variable { name: low, .. }] = &self.scope[..] else {
                    unreachable!()
                };
                match self.choices.pick(&["umulExtended", "uaddCarry", "usubBorrow"]) {
                    "umulExtended" => format!("{declarations} umulExtended({a}, {b}, {high}, {low});"),
                    function => format!("{declarations} {low} = {function}({a}, {b}, {high});"),
                }
            }
            _ => {
                let ty = self.any_type();
                let value = self.value(&ty, DEPTH);
                self.declare(ty, true, &value)
            }
        }
    }

    fn assignment(&mut self) -> String {
        let writable: Vec<_> = self.scope.iter().filter(|variable| variable.is_writable).collect();
        let variable = self.choices.pick(&writable).clone();
        if self.choices.one_in(6) {
            return format!("{} = {};", variable.name, self.value(&variable.ty, DEPTH));
        }
        let (mut place, mut ty) = self.place(&variable, 2);
        match self.choices.below(5) {
            3 if ty.count > 1 => (place, ty) = (format!("{place}.yx"), ty.scalar.times(2)),
            4 if ty.count > 1 => (place, ty) = (format!("{place}[{}]", self.index(ty.count, 2)), ty.scalar.times(1)),
            _ => {}
        }
        let operators = if matches!(ty.scalar, Uint(_) | Int(_)) { &["=", "+=", "^=", "*="][..] } else { &["="] };
        format!("{place} {} {};", self.choices.pick(operators), self.expression(ty, DEPTH))
    }

    fn repeat(&mut self, context: Context) -> String {
        let bound = match self.choices.below(3) {
            0 => format!("{}u", self.choices.below(5)),
            1 => format!("{} % 5u", self.expression(UINT, 1)),
            _ => format!("min({}, 3u)", self.expression(UINT, 1)),
        };
        let name = self.fresh_name("i");
        self.scope.push(Variable { name: name.clone(), ty: Type::Vector(UINT), is_writable: false });
        let body = self.block(Context { can_break: true, can_continue: true, repeats: 4 * context.repeats, ..context });
        self.scope.pop();
        match self.choices.below(4) {
            2 => format!("{{ uint {name} = 0u; while ({name}++ < {bound}) {body} }}"),
            3 => format!("{{ uint {name} = 0u; do {body} while (++{name} < {bound}); }}"),
            _ => format!("for (uint {name} = 0u; {name} < {bound}; {name}++) {body}"),
        }
    }

    /// No variable is passed to two parameters that are copied back.
    fn call(&mut self, context: Context) -> Option<String> {
        let affordable = self.functions.iter().filter(|function| function.cost * context.repeats <= MAX_COST);
        let affordable = Some(Vec::from_iter(affordable)).filter(|functions| !functions.is_empty())?;
        let function = self.choices.pick(&affordable).clone();
        self.cost += function.cost * context.repeats;
        let mut text = String::new();
        let mut arguments = Vec::new();
        for Variable { ty, is_writable, .. } in &function.parameters {
            let is_free = |other: &&Variable| other.is_writable && other.ty == *ty && !arguments.contains(&other.name);
            let argument = match self.scope.iter().rfind(is_free) {
                _ if !is_writable => self.value(ty, 2),
                Some(variable) => variable.name.clone(),
                None => {
                    let value = self.value(ty, 1);
                    text += &self.declare(ty.clone(), true, &value);
                    self.scope.last()?.name.clone()
                }
            };
            arguments.push(argument);
        }
        let call = format!("{}({})", function.name, arguments.join(", "));
        Some(text + &function.result.map_or(format!("{call};"), |result| self.declare(result, true, &call)))
    }

    fn memory_access(&mut self) -> String {
        match self.choices.below(5) {
            0 => format!("words[id * 8u + {}] = {};", self.index(8, 2), self.expression(UINT, DEPTH)),
            1 => {
                let (function, total) = self.choices.pick(&[("Add", 0), ("Xor", 1), ("Max", 2), ("Or", 3)]);
                format!("atomic{function}(totals[{total}], {});", self.expression(UINT, 2))
            }
            2 | 3 if self.scalars.contains(&Float(16)) => {
                format!("halves[id] = {};", self.float_tree(Float(16).times(4), DEPTH))
            }
            _ => {
                let store = |_| format!("words[id * 8u + {}u] = {};", self.choices.below(8), self.expression(UINT, 1));
                (0..4).map(store).collect::<Vec<_>>().join(" ")
            }
        }
    }

    fn subgroup_operation(&mut self, context: Context) -> String {
        let scalars: Vec<_> =
            self.scalars.iter().copied().filter(|scalar| matches!(scalar, Uint(_) | Int(_))).collect();
        let ty = self.choices.pick(&scalars).times(self.choices.pick(&[1, 1, 2]));
        let value = self.expression(ty, 2);
        let condition = self.expression(BOOL, 1);
        let (ty, call) = match self.choices.below(8) {
            0 => (BOOL, format!("subgroup{}({condition})", self.choices.pick(&["Any", "All", "AllEqual"]))),
            1 => (BOOL, "subgroupElect()".into()),
            2 => {
                let count = self.choices.pick(&["BitCount", "InclusiveBitCount", "ExclusiveBitCount"]);
                (UINT, format!("subgroupBallot{count}(subgroupBallot({condition}))"))
            }
            3 => (ty, format!("subgroupBroadcastFirst({value})")),
            4 | 5 if context.is_top && !self.has_returned => {
                (ty, format!("subgroupShuffle({value}, gl_SubgroupInvocationID ^ {} % 4u)", self.expression(UINT, 1)))
            }
            _ => {
                let scan = self.choices.pick(&["", "Inclusive", "Exclusive"]);
                (
                    ty,
                    format!(
                        "subgroup{scan}{}({value})",
                        self.choices.pick(&["Add", "Min", "Max", "And", "Or", "Xor", "Mul"])
                    ),
                )
            }
        };
        self.declare(Type::Vector(ty), true, &call)
    }
}
