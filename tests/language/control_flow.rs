//! Random nests of branches, loops, switches, calls and jumps must visit their statements in the order that C would.

use fastrand::Rng;

use crate::execute;

enum Statement {
    /// Mixes a number into the trace.
    Mark(u32),
    /// Tests one bit of the trace, as loops and switches do too.
    If(u32, Vec<Statement>, Vec<Statement>),
    For(Vec<Statement>),
    Do(Vec<Statement>),
    /// `None` labels the default.
    Switch(Vec<(Option<u32>, Vec<Statement>)>),
    Call(usize),
    Break,
    Continue,
    Return(u32),
}

use Statement::*;

#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    in_loop: bool,
    can_break: bool,
    functions: usize,
}

fn generate(random: &mut Rng, place: Place) -> Vec<Statement> {
    let inner = Place { depth: place.depth + 1, ..place };
    let looping = Place { in_loop: true, can_break: true, ..inner };
    let count = random.usize(..4) + 2 * usize::from(place.depth == 0);
    let statement = |_| match random.u32(if place.depth < 4 { 0 } else { 6 }..13) {
        0..=2 => If(
            random.u32(8..24),
            generate(random, inner),
            if random.bool() { generate(random, inner) } else { Vec::new() },
        ),
        3 => For(generate(random, looping)),
        4 => Do(generate(random, looping)),
        5 => {
            let mut labels = [Some(0), Some(1), Some(2), None];
            random.shuffle(&mut labels);
            let count = random.usize(1..=4);
            let case = |&label| {
                let mut body = generate(random, Place { can_break: true, ..inner });
                body.extend((random.u32(..4) > 0).then_some(Break));
                (label, body)
            };
            Switch(labels[..count].iter().map(case).collect())
        }
        6 if place.can_break => Break,
        7 if place.in_loop => Continue,
        8 if place.depth > 0 => Return(random.u32(..100)),
        9 if place.functions > 0 => Call(random.usize(..place.functions)),
        _ => Mark(random.u32(..100)),
    };
    (0..count).map(statement).collect()
}

fn write(statements: &[Statement], depth: u32) -> String {
    let inner = |statements| write(statements, depth + 1);
    let case = |(label, body): &(Option<u32>, Vec<Statement>)| {
        format!("{}: ; {}", label.map_or("default".into(), |label| format!("case {label}u")), write(body, depth + 1))
    };
    let statement = |statement| match statement {
        &Mark(number) => format!("mark({number}u);"),
        If(bit, then, otherwise) => {
            format!("if ((t >> {bit} & 1u) == 1u) {{ {} }} else {{ {} }}", inner(then), inner(otherwise))
        }
        For(body) => format!("for (int i{depth} = 0; i{depth} < 3; i{depth}++, mark(7u)) {{ {} }}", inner(body)),
        Do(body) => format!("{{ int i{depth} = 0; do {{ {} }} while (++i{depth} < 2); }}", inner(body)),
        Switch(cases) => format!("switch (t >> 12 & 3u) {{ {} }}", String::from_iter(cases.iter().map(case))),
        Call(function) => format!("mark(f{function}());"),
        Break => "break;".into(),
        Continue => "continue;".into(),
        Return(value) => format!("return {value}u;"),
    };
    statements.iter().map(statement).map(|text: String| text + "\n").collect()
}

fn mark(trace: &mut u32, number: u32) {
    *trace = (*trace ^ number).wrapping_mul(0x0100_0193).wrapping_add(0x9e37);
}

/// Gives the jump that left the statements, if one did.
fn interpret<'a>(
    statements: &'a [Statement],
    functions: &'a [Vec<Statement>],
    trace: &mut u32,
) -> Option<&'a Statement> {
    statements.iter().find_map(|statement| match statement {
        &Mark(number) => {
            mark(trace, number);
            None
        }
        If(bit, then, otherwise) => interpret(if *trace >> bit & 1 == 1 { then } else { otherwise }, functions, trace),
        For(body) | Do(body) => {
            let is_for = matches!(statement, For(_));
            for _ in 0..if is_for { 3 } else { 2 } {
                match interpret(body, functions, trace) {
                    Some(Break) => break,
                    jump @ Some(Return(_)) => return jump,
                    _ if is_for => mark(trace, 7),
                    _ => {}
                }
            }
            None
        }
        Switch(cases) => {
            let find = |wanted| cases.iter().position(|&(label, _)| label == wanted);
            let entered = &cases[find(Some(*trace >> 12 & 3)).or(find(None))?..];
            entered.iter().find_map(|(_, body)| interpret(body, functions, trace)).filter(|jump| !matches!(jump, Break))
        }
        &Call(function) => {
            let result =
                if let Some(&Return(value)) = interpret(&functions[function], functions, trace) { value } else { 0 };
            mark(trace, result);
            None
        }
        jump => Some(jump),
    })
}

#[test]
fn random_programs_leave_the_trace_that_c_would() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let place = |functions| Place { depth: 0, in_loop: false, can_break: false, functions };
        let functions: Vec<_> = (0..2).map(|earlier| generate(&mut random, place(earlier))).collect();
        let mut text = String::from("uint t; void mark(uint n) { t = (t ^ n) * 0x01000193u + 0x9e37u; }\n");
        for (number, body) in functions.iter().enumerate() {
            text += &format!("uint f{number}() {{\n{}return 0u; }}\n", write(body, 0));
        }
        text +=
            "void main() { for (int n = 0; n < data.length(); n++) { t = data[n]; mark(f1()); data[n] = int(t); } }";
        let starts: Vec<_> = (0..12).map(|_| random.i32(..)).collect();
        let expected = starts.iter().map(|&start| {
            let mut trace = start as u32;
            interpret(&[Call(1)], &functions, &mut trace);
            trace as i32
        });
        assert_eq!(execute(&[&text], &starts), Vec::from_iter(expected), "seed {seed}:\n{text}");
    }
}
