//! Expressions without side effects or undefined results.
//!
//! A float is always a whole number, small enough that every way of computing it is exact. Only the sign of a zero is
//! left open. Fractions and approximate functions are rounded at once, and are never close to a tie.

use crate::program::{Generator, Kind, Variable};
use crate::types::Scalar::{self, *};
use crate::types::{BOOL, Type, UINT, Vector};

/// The largest magnitude of a float in a variable, and of one on the way there.
const STORED: u32 = 8;
const INTERMEDIATE: u32 = 1024;

const EDGES: [u64; 12] = [0, 1, 2, 3, 7, 31, 0x80, 0xffff, 0x7fff_ffff, 0x8000_0000, 1 << 63, u64::MAX];

/// Each gives at most [`STORED`], and is at least 0.002 from a tie, for any `X` and `Y` that can be stored.
const INEXACT: [&str; 20] = [
    "sin(X) * 4.0",
    "cos(X) * 4.0",
    "tan(X * 0.125) * 4.0",
    "asin(X / 9.0) * 5.0",
    "acos(X / 9.0) * 2.0",
    "atan(X) * 3.0",
    "tanh(X * 0.25) * 5.0",
    "exp(X * 0.25)",
    "exp2(X * 0.375)",
    "log(abs(X) + 1.0) * 3.0",
    "log2(abs(X) + 1.0) * 2.0",
    "sqrt(abs(X)) * 2.0",
    "inversesqrt(abs(X) + 1.0) * 8.0",
    "pow(abs(X) + 1.0, TYPE(0.75))",
    "7.0 / (abs(X) + 1.25)",
    "smoothstep(-9.0, 9.0, X) * 8.0",
    "X * 0.37 + Y * 0.21 + 0.005",
    "mix(X, Y, 0.3) + 0.05",
    "mod(X * 0.7 + 0.05, 3.0) - Y * 0.3",
    "TYPE(min(distance(X, Y), 8.0))",
];

impl Generator<'_> {
    pub fn value(&mut self, ty: &Type, depth: u32) -> String {
        let twins: Vec<_> = self.scope.iter().filter(|other| other.ty == *ty).map(|other| other.name.clone()).collect();
        let parts = match ty {
            Type::Vector(vector) => return self.expression(*vector, depth),
            _ if !twins.is_empty() && !self.choices.one_in(3) => return self.choices.pick(&twins),
            Type::Array(element, length) => (0..*length).map(|_| self.value(element, 0)).collect::<Vec<_>>(),
            Type::Struct(_, members) => members.iter().map(|member| self.value(member, 0)).collect(),
        };
        format!("{ty}({})", parts.join(", "))
    }

    pub fn expression(&mut self, ty: Vector, depth: u32) -> String {
        self.bounded(ty, depth, STORED)
    }

    /// Any expression at all, as one word.
    pub fn digest(&self, text: &str, ty: Vector) -> String {
        let words = match ty.scalar {
            Uint(64) | Int(64) => format!("{}({text} ^ ({text} >> 32))", ty.of(Uint(32))),
            Float(_) => format!("{}({}({text}))", ty.of(Uint(32)), ty.of(Int(32))),
            _ => format!("{}({text})", ty.of(Uint(32))),
        };
        if ty.count == 1 { words } else { format!("fold({words})") }
    }

    /// A scalar or vector in a variable.
    pub fn place(&mut self, variable: &Variable, depth: u32) -> (String, Vector) {
        let mut text = variable.name.clone();
        let mut ty = &variable.ty;
        loop {
            match ty {
                Type::Vector(vector) => return (text, *vector),
                Type::Array(element, length) => {
                    (text, ty) = (format!("{text}[{}]", self.index(*length, depth)), element)
                }
                Type::Struct(_, members) => {
                    let member = self.choices.below(members.len());
                    text = format!("{text}.m{member}");
                    ty = &members[member];
                }
            }
        }
    }

    pub fn index(&mut self, length: usize, depth: u32) -> String {
        match depth > 0 && self.choices.one_in(2) {
            true => format!("{} % {length}u", self.expression(UINT, depth - 1)),
            false => self.choices.below(length).to_string(),
        }
    }

    /// A float is at most `limit` from zero.
    fn bounded(&mut self, ty: Vector, depth: u32, limit: u32) -> String {
        let start = self.choices.position();
        let text = match (if depth == 0 { self.choices.below(4) } else { self.choices.below(16) }, depth.max(1) - 1) {
            (0, _) => self.literal(ty),
            (1 | 2, depth) => self.read(ty, depth),
            (3, depth) => self.input(ty, depth),
            (4, depth) => {
                let [a, b] = [(); 2].map(|()| self.bounded(ty, depth, limit));
                match self.choices.one_in(2) {
                    true => format!("mix({a}, {b}, {})", self.expression(ty.of(Bool), depth)),
                    false => format!("({} ? {a} : {b})", self.expression(BOOL, depth)),
                }
            }
            (5, depth) => {
                let from = self.vector();
                let text = self.expression(from, depth);
                self.convert(text, from, ty)
            }
            (6, depth) if ty.count > 1 => {
                let first = 1 + self.choices.below(ty.count - 1);
                let [a, b] = [first, ty.count - first].map(|count| self.bounded(ty.scalar.times(count), depth, limit));
                format!("{ty}({a}, {b})")
            }
            (_, depth) => match ty.scalar {
                Bool => self.boolean(ty, depth),
                Uint(bits) | Int(bits) => self.integer(ty, bits, depth),
                Float(_) => self.float(ty, depth, limit),
            },
        };
        self.choices.end_part(start);
        text
    }

    fn literal(&mut self, ty: Vector) -> String {
        let count = if self.choices.one_in(3) { ty.count } else { 1 };
        let part = |_| match ty.scalar {
            Bool => self.choices.one_in(2).to_string(),
            Float(_) => self.choices.pick(&["0", "1", "2", "-1", "4", "3", "-8", "7"]).into(),
            Uint(bits) | Int(bits) => {
                let word = match self.choices.below(4) {
                    0 => self.choices.below(70) as u64,
                    1 => 1 << self.choices.below(bits as usize),
                    2 => self.choices.pick(&EDGES),
                    _ => (self.choices.below(1 << 16) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
                };
                format!("{:#x}{}", word & u64::MAX >> (64 - bits), if bits == 64 { "ul" } else { "u" })
            }
        };
        format!("{ty}({})", (0..count).map(part).collect::<Vec<_>>().join(", "))
    }

    fn read(&mut self, ty: Vector, depth: u32) -> String {
        let is_any = self.choices.one_in(4) || !self.scope.iter().any(|variable| variable.ty.holds(ty.scalar));
        let suits = |variable: &&Variable| is_any || variable.ty.holds(ty.scalar);
        let variable = self.choices.pick(&self.scope.iter().filter(suits).collect::<Vec<_>>()).clone();
        let (text, from) = self.place(&variable, depth);
        if from.count > 1 && self.choices.one_in(6) {
            let text = format!("{text}[{}]", self.index(from.count, depth));
            return self.convert(text, from.scalar.times(1), ty);
        }
        self.convert(text, from, ty)
    }

    /// From memory, at an index that is the same in all invocations or not.
    fn input(&mut self, ty: Vector, depth: u32) -> String {
        let (array, from) = match ty.scalar {
            _ if !self.kind.is_compute() => ("inputs", UINT),
            Float(16) => ("small", Float(16).times(4)),
            Uint(16) | Int(16) => ("shorts", Int(16).times(2)),
            Uint(8) | Int(8) => ("bytes", Int(8).times(1)),
            Uint(64) | Int(64) => ("longs", Uint(64).times(1)),
            _ if self.choices.one_in(8) => {
                let text = format!("words[id * 8u + {}]", self.index(8, depth));
                return self.convert(text, UINT, ty);
            }
            _ => ("inputs", UINT),
        };
        let base = if self.choices.one_in(2) { "id % 100u + " } else { "" };
        let text = format!("{array}[{base}{}]", self.index(28, depth));
        self.convert(text, from, ty)
    }

    pub fn convert(&mut self, mut text: String, from: Vector, to: Vector) -> String {
        if from.count > 1 && (from.count != to.count || self.choices.one_in(3)) {
            text.push('.');
            text.extend((0..to.count).map(|_| self.choices.pick(&['x', 'y', 'z', 'w'][..from.count])));
        }
        let int = to.of(Int(32));
        match (from.scalar, to.scalar) {
            (ours, theirs) if ours == theirs && (from.count > 1 || to.count == 1) => text,
            (Float(_), Uint(_) | Int(_)) => format!("{to}({int}({text}))"),
            (Uint(_) | Int(_), Float(_)) => format!("{to}(({int}({text}) & 15) - 7)"),
            _ => format!("{to}({text})"),
        }
    }

    fn boolean(&mut self, ty: Vector, depth: u32) -> String {
        let number = Some(self.vector().scalar).filter(|&scalar| scalar != Bool).unwrap_or(Uint(32));
        let (operator, function) = self.choices.pick(&[
            ("<", "lessThan"),
            (">=", "greaterThanEqual"),
            ("==", "equal"),
            ("!=", "notEqual"),
            (">", "greaterThan"),
            ("<=", "lessThanEqual"),
        ]);
        match (self.choices.below(7), ty.count) {
            (0, 1) => format!("(({} & {}u) == 0u)", self.expression(UINT, depth), 1 + self.choices.below(3)),
            (1, 1) => {
                let [a, b] = [(); 2].map(|()| self.expression(ty, depth));
                format!("({a} {} {b})", self.choices.pick(&["&&", "||", "^^", "=="]))
            }
            (2, 1) => format!("{}({})", self.choices.pick(&["any", "all"]), self.expression(Bool.times(3), depth)),
            (3, 1) => format!("(!{})", self.expression(ty, depth)),
            (3, _) => format!("not({})", self.expression(ty, depth)),
            (_, count) => {
                let [a, b] = [(); 2].map(|()| self.bounded(ty.of(number), depth, INTERMEDIATE));
                if count == 1 { format!("({a} {operator} {b})") } else { format!("{function}({a}, {b})") }
            }
        }
    }

    fn integer(&mut self, ty: Vector, bits: u32, depth: u32) -> String {
        let a = self.expression(ty, depth);
        let is_signed = matches!(ty.scalar, Int(_));
        let other = |this: &mut Self| this.expression(ty, depth);
        let field = |this: &mut Self| {
            let [offset, length] = [(); 2].map(|()| this.expression(UINT, depth.min(1)));
            format!("int({offset} % 16u), int({length} % 17u)")
        };
        match self.choices.below(20) {
            0 => format!("(~{a})"),
            1 => format!("(-{a})"),
            2 | 3 => format!("{}({a}, {})", self.choices.pick(&["min", "max"]), other(self)),
            4..=6 => {
                let by = match self.choices.one_in(3) {
                    true => format!("({} & {}u)", self.expression(ty.of(Uint(32)), depth), bits - 1),
                    false => self.choices.below(bits as usize).to_string(),
                };
                format!("({a} {} {by})", self.choices.pick(&["<<", ">>"]))
            }
            7 if is_signed => format!("({a} / (({} & {ty}(63)) + {ty}(1)))", other(self)),
            7 => format!("({a} {} ({} | {ty}(1)))", self.choices.pick(&["/", "%"]), other(self)),
            // glslang folds `sign` and `abs` of a constant wrongly at other widths than 32, so neither is given one.
            8 if is_signed && self.choices.one_in(2) => format!("sign({a} ^ {ty}(id))"),
            8 if is_signed => format!("abs({a} | {ty}(hash & 0u | 1u))"),
            8 => format!("({a} {} {ty}({}))", self.choices.pick(&["/", "%"]), 1 + self.choices.below(100)),
            9 if bits == 32 => {
                format!("{ty}({}({a}))", self.choices.pick(&["bitCount", "findLSB", "findMSB", "bitfieldReverse"]))
            }
            10 if bits == 32 => format!("bitfieldExtract({a}, {})", field(self)),
            11 if bits == 32 => format!("bitfieldInsert({a}, {}, {})", other(self), field(self)),
            9..=11 if bits < 64 && ty.count == 1 && !is_signed => {
                format!("unpack{bits}({}).y", self.expression(UINT, depth))
            }
            9..=11 if bits == 64 && ty.count == 1 && !is_signed => {
                format!("({a} ^ pack64({}))", self.expression(Uint(32).times(2), depth))
            }
            _ => format!("({a} {} {})", self.choices.pick(&["+", "-", "*", "&", "|", "^", "+"]), other(self)),
        }
    }

    fn float(&mut self, ty: Vector, depth: u32, limit: u32) -> String {
        let operands = |this: &mut Self, ty, limit| [(); 2].map(|()| this.bounded(ty, depth, limit));
        let one = ty.scalar.times(1);
        if ty.scalar == Float(32) && matches!(self.kind, Kind::Fragment | Kind::Portable) && self.choices.one_in(3) {
            let [x, y] = operands(self, ty, STORED);
            let formula = self.choices.pick(&INEXACT).replace("TYPE", &ty.to_string());
            let pieces: Vec<_> = formula.split('X').map(|piece| piece.replace('Y', &y)).collect();
            return format!("roundEven({})", pieces.join(&x));
        }
        let is_roomy = limit >= 4 * STORED * STORED;
        match self.choices.below(14) {
            0 => format!("({}({}))", self.choices.pick(&["abs", "sign", "-"]), self.bounded(ty, depth, limit)),
            1 => {
                let [a, b] = operands(self, ty, limit);
                format!("{}({a}, {b})", self.choices.pick(&["min", "max", "step"]))
            }
            2 => {
                let rounding = self.choices.pick(&["floor", "ceil", "trunc", "roundEven"]);
                format!("{rounding}({} * {one}(0.5))", self.bounded(ty, depth, INTERMEDIATE.min(2 * limit)))
            }
            3 => format!("(fract({} * {one}(0.25)) * {one}(4))", self.bounded(ty, depth, INTERMEDIATE)),
            4 => format!("clamp({}, {one}(0), {one}(1))", self.bounded(ty, depth, INTERMEDIATE)),
            5..=7 if limit >= 2 * STORED => {
                let [a, b] = operands(self, ty, limit / 2);
                format!("({a} {} {b})", self.choices.pick(&["+", "-"]))
            }
            8..=10 if limit >= STORED * STORED => format!("({})", operands(self, ty, limit.isqrt()).join(" * ")),
            11 if is_roomy => {
                let [a, b] = operands(self, ty, (limit / 2).isqrt());
                format!("fma({a}, {b}, {})", self.bounded(ty, depth, limit / 2))
            }
            12 if is_roomy && ty.count == 1 => {
                format!("dot({})", operands(self, ty.scalar.times(3), STORED).join(", "))
            }
            12 if is_roomy && ty == Float(32).times(2) => {
                format!("(mat2({}) * {})", operands(self, ty, STORED).join(", "), self.expression(ty, depth))
            }
            _ => format!("clamp({}, {one}(-{STORED}), {one}({STORED}))", self.float_tree(ty, depth)),
        }
    }

    /// Arithmetic that may be too large to store in a variable.
    pub fn float_tree(&mut self, ty: Vector, depth: u32) -> String {
        self.bounded(ty, depth, INTERMEDIATE)
    }

    pub fn vector(&mut self) -> Vector {
        let scalar: Scalar = self.choices.pick(&self.scalars);
        scalar.times(self.choices.pick(&[1, 1, 1, 2, 2, 3, 4]))
    }
}
