//! Writes the text form.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use source::Span;

use super::{MAGIC, Properties, Property, VERSION};
use crate::*;

/// Numbers the values in the order that they appear.
pub fn print(shader: &Shader) -> Listing {
    print_with_comments(shader, &|_| None)
}

/// Gives the comment that ends an instruction's line, if it has one.
type Commenter<'a> = &'a dyn Fn(Value) -> Option<&'static str>;

pub fn print_with_comments(shader: &Shader, commenter: Commenter) -> Listing {
    print_numbering(shader, Numbering::InOrder { next: 0 }, commenter)
}

/// Names each value by a number that passes do not change.
pub fn print_with_stable_names(shader: &Shader) -> Listing {
    print_numbering(shader, Numbering::Stable, &|_| None)
}

enum Numbering {
    InOrder { next: u32 },
    Stable,
}

fn print_numbering(shader: &Shader, numbering: Numbering, commenter: Commenter) -> Listing {
    let mut printer = Printer {
        shader,
        function: &shader.function,
        variables: unique(shader.variables.values().map(|variable| variable.name.as_str())),
        structs: unique(shader.types.structs.values().map(|definition| definition.name.as_str())),
        numbers: SideTable::with_len(shader.function.insts.len()),
        numbering,
        commenter,
        last_flags: Flags::empty(),
        last_flags_text: String::new(),
        out: Listing::for_instructions(shader.function.placed()),
    };
    printer.declarations();
    printer.out.line(None, format_args!(""));
    printer.out.line(None, format_args!("impl main {{"));
    printer.region(shader.function.body, 1);
    printer.out.line(None, format_args!("}}"));
    printer.out
}

/// Tells equal and empty names apart by a suffix: `i`, `i#1`, `#0`.
fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut counts = FxHashMap::default();
    let mut unique = Vec::new();
    for name in names {
        let count = counts.entry(name).or_insert(0);
        unique.push(if *count == 0 && !name.is_empty() { name.into() } else { format!("{name}#{count}") });
        *count += 1;
    }
    unique
}

struct Printer<'a> {
    shader: &'a Shader,
    function: &'a Function,
    variables: Vec<String>,
    structs: Vec<String>,
    numbers: SideTable<Value, u32>,
    numbering: Numbering,
    commenter: Commenter<'a>,
    /// Where one instruction has flags, many after it have the same.
    last_flags: Flags,
    last_flags_text: String,
    out: Listing,
}

macro_rules! put {
    ($printer:expr, $($format:tt)+) => {{
        let _ = write!($printer.out.text, $($format)+);
    }};
}

/// ` (name, name=text)`, or nothing if there are no properties.
fn parenthesised(properties: Vec<(&str, String)>) -> String {
    let mut list = String::new();
    append_parenthesised(&mut list, &properties);
    list
}

fn append_parenthesised(out: &mut String, properties: &[(&str, String)]) {
    for (position, (name, text)) in properties.iter().enumerate() {
        out.push_str(if position == 0 { " (" } else { ", " });
        out.push_str(name);
        if !text.is_empty() {
            out.push('=');
            out.push_str(text);
        }
    }
    if !properties.is_empty() {
        out.push(')');
    }
}

/// Quotes text so that it stays on its line and ends at the next quote.
fn quoted(text: &str) -> String {
    let escape =
        |c: char| if matches!(c, '"' | '\\') || c.is_control() { c.escape_unicode().to_string() } else { c.into() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

impl Printer<'_> {
    fn type_name(&self, ty: TypeId) -> String {
        let types = &self.shader.types;
        let prefix = match types[types.without_arrays(ty)] {
            Type::Reference(_) => "ref ",
            Type::Handle(_) => "handle ",
            Type::Subroutine(_) => "subroutine ",
            Type::Struct(_) => "struct ",
            _ => "",
        };
        format!("{prefix}{}", types.name_with(ty, &|id| self.structs[id.index()].clone()))
    }

    fn declarations(&mut self) {
        let shader = self.shader;
        self.out.line(None, format_args!("{MAGIC} {VERSION}"));
        let info = parenthesised(shader.info.list(&self.variables));
        self.out.line(None, format_args!("shader {} {}{info}", <&str>::from(shader.stage), quoted(&shader.name)));
        if let Some(label) = &shader.label {
            self.out.line(None, format_args!("decl_label {}", quoted(label)));
        }
        for string in &shader.strings {
            self.out.line(None, format_args!("decl_string {}", quoted(string)));
        }
        for subroutine in &shader.subroutines {
            let types: Vec<_> = subroutine.types.iter().map(|&id| shader.types.subroutine_names[id].as_str()).collect();
            let mut properties = vec![("types", types.join("|"))];
            if let Some(index) = subroutine.index {
                properties.push(("index", index.to_string()));
            }
            self.out.line(None, format_args!("decl_subroutine {}{}", subroutine.name, parenthesised(properties)));
        }
        for (id, definition) in shader.types.structs.iter() {
            self.structure(id, definition);
        }
        for (id, variable) in shader.variables.iter() {
            self.variable(id, variable);
        }
    }

    fn structure(&mut self, id: StructId, definition: &StructType) {
        let mut properties = Vec::new();
        if definition.is_block {
            properties.push(("block", String::new()));
        }
        if let Some(packing) = definition.packing {
            properties.push(("packing", packing.to_text(&self.variables)));
        }
        self.out.line(None, format_args!("decl_struct {}{} {{", self.structs[id.index()], parenthesised(properties)));
        for field in &definition.fields {
            let ty = self.type_name(field.ty);
            let properties = parenthesised(field.decorations.list(&self.variables));
            self.out.line(None, format_args!("    {ty} {}{properties}", field.name));
        }
        self.out.line(None, format_args!("}}"));
    }

    fn variable(&mut self, id: VarId, variable: &Variable) {
        let mode = <&str>::from(variable.mode);
        let ty = self.type_name(variable.ty);
        let properties = parenthesised(variable.decorations.list(&self.variables));
        put!(self, "decl_var {mode} {ty} {}{properties}", self.variables[id.index()]);
        for (position, bits) in variable.initializer.iter().enumerate() {
            put!(self, "{}{bits:#x}", if position == 0 { " = " } else { ", " });
        }
        self.out.end_line((variable.span != Span::default()).then_some(variable.span));
    }

    fn region(&mut self, region: RegionId, depth: usize) {
        for &value in &self.function.regions[region] {
            let inst = &self.function[value];
            // A `yield` of nothing is implied by the closing brace.
            if inst.op == Op::r#yield && self.function.args(value).is_empty() {
                continue;
            }
            self.indent(depth);
            match self.function.control(value) {
                Some(control) => self.control(value, control, depth),
                None => {
                    self.instruction(value);
                    self.comment(value);
                }
            }
            self.out.end_line(self.function.span(inst.origin));
        }
    }

    fn indent(&mut self, depth: usize) {
        for _ in 0..depth {
            self.word("    ");
        }
    }

    /// Much quicker than formatting, which matters for what nearly every line has.
    #[inline(always)]
    fn word(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn number(&mut self, number: u32) {
        push_decimal(&mut self.out.text, number);
    }

    /// Writes what stands before an operand.
    fn separate(&mut self, position: usize) {
        if position > 0 {
            self.word(",");
        }
        self.word(" ");
    }

    fn reference(&mut self, value: Value) {
        self.word("%");
        self.number(self.numbers[value]);
    }

    fn comment(&mut self, value: Value) {
        if let Some(comment) = (self.commenter)(value) {
            self.out.text.push_str(" // ");
            self.out.text.push_str(comment);
        }
    }

    fn define(&mut self, value: Value) {
        self.numbers[value] = match self.numbering {
            Numbering::InOrder { next } => {
                self.numbering = Numbering::InOrder { next: next + 1 };
                next
            }
            Numbering::Stable => self.function.stable_number(value),
        };
        let Shape { bits, components } = self.function.shape(value);
        self.number(bits.into());
        if components != 1 {
            self.word("x");
            self.number(components.into());
        }
        self.word(" ");
        self.reference(value);
    }

    fn control(&mut self, value: Value, control: &Control, depth: usize) {
        let inst = &self.function[value];
        let args = self.function.args(value);
        for (position, &result) in control.results.iter().enumerate() {
            self.define(result);
            put!(self, "{}", if position + 1 == control.results.len() { " = " } else { ", " });
        }
        self.word(inst.op.name());
        for (position, &arg) in args.iter().enumerate() {
            self.separate(position);
            if let Some(&param) = control.params.get(position) {
                self.define(param);
                put!(self, " = ");
            }
            self.reference(arg);
        }
        put!(self, "{} {{", parenthesised(self.properties(value)));
        self.comment(value);

        let is_empty = |region: RegionId| match self.function.regions[region][..] {
            [only] => self.function[only].op == Op::r#yield && control.results.is_empty(),
            _ => false,
        };
        let shown = match control.regions[..] {
            [_, otherwise] if is_empty(otherwise) => &control.regions[..1],
            _ => &control.regions[..],
        };
        for (position, &region) in shown.iter().enumerate() {
            if position > 0 {
                put!(self, " else {{");
            }
            self.out.end_line(self.function.span(inst.origin));
            self.region(region, depth + 1);
            self.indent(depth);
            put!(self, "}}");
        }
    }

    fn instruction(&mut self, value: Value) {
        let inst = &self.function[value];
        let args = self.function.args(value);
        if inst.shape != Shape::NONE {
            self.define(value);
            self.word(" = ");
        }
        self.word(inst.op.name());
        match inst.op {
            Op::vec => self.number(args.len() as u32),
            Op::fdot => put!(self, "{}", self.function.shape(args[0]).components),
            Op::pack | Op::unpack => {
                let from = self.function.shape(args[0]);
                let to = inst.shape;
                let (whole, parts) = if inst.op == Op::pack { (to, from) } else { (from, to) };
                put!(self, "_{}_{}x{}", whole.bits, parts.components, parts.bits);
            }
            op if op.is_conversion() => put!(self, "{}", inst.shape.bits),
            _ => {}
        }
        let mut sources = if let Imm::Tex(tex) = inst.imm { Some(tex.sources.iter()) } else { None };
        for (position, &arg) in args.iter().enumerate() {
            self.separate(position);
            if let Some(source) = sources.as_mut().and_then(Iterator::next) {
                put!(self, "{}=", <&str>::from(source));
            }
            self.reference(arg);
        }
        self.trailing_operand(value);
        match inst.imm {
            Imm::None | Imm::Const(_) | Imm::Swizzle(_) | Imm::Deref(_) => self.flags_alone(value),
            _ => {
                let properties = self.properties(value);
                append_parenthesised(&mut self.out.text, &properties);
            }
        }
    }

    /// The properties of an instruction that can have no others.
    fn flags_alone(&mut self, value: Value) {
        let flags = self.function[value].flags;
        if flags.is_empty() {
            return;
        }
        if flags != self.last_flags {
            self.last_flags = flags;
            self.last_flags_text = parenthesised(self.properties(value));
        }
        self.out.text.push_str(&self.last_flags_text);
    }

    /// The immediates that read best as one more operand.
    fn trailing_operand(&mut self, value: Value) {
        let inst = &self.function[value];
        match (inst.op, inst.imm) {
            (_, Imm::Const(_)) => self.constant(value),
            (_, Imm::Swizzle(picks)) => {
                self.word(".");
                for &pick in &picks[..inst.shape.components.into()] {
                    self.out.text.push(letter(pick));
                }
            }
            (Op::deref_var, Imm::Deref(deref)) => put!(self, " {}", self.variables[deref.index as usize]),
            (Op::deref_struct, _) => put!(self, ".{}", self.shader.member(value).name),
            (Op::deref_cast, Imm::Deref(deref)) => put!(self, " {}", self.type_name(deref.ty)),
            _ => {}
        }
    }

    /// Bits are exact. Where they look like a float, a comment says which.
    fn constant(&mut self, value: Value) {
        let Shape { bits, components } = self.function.shape(value);
        let constant = self.function.constant(value).unwrap_or_default();
        for (position, &component) in constant[..components.into()].iter().enumerate() {
            self.separate(position);
            let signed = sign_extend(component, bits);
            let float = float_value(component, bits);
            match bits {
                1 => put!(self, "{}", component != 0),
                32 if component < 1 << 16 => self.number(component as u32),
                _ if signed.unsigned_abs() < 1 << (bits / 2) => put!(self, "{signed}"),
                _ if !(1e-20..1e20).contains(&float.abs()) => put!(self, "{component:#x}"),
                64 => put!(self, "{component:#x} /* {float:?} */"),
                _ => put!(self, "{component:#x} /* {:?} */", float as f32),
            }
        }
    }

    fn properties(&self, value: Value) -> Vec<(&'static str, String)> {
        let inst = &self.function[value];
        let names = &self.variables;
        let mut properties = match (inst.op, inst.imm) {
            (Op::store_deref | Op::store_reg, Imm::Index(mask)) => {
                vec![("mask", (0..4).filter(|bit| mask & (1 << bit) != 0).map(letter).collect())]
            }
            (_, Imm::Index(index)) => vec![("index", index.to_string())],
            (Op::tg4, Imm::Tex(tex)) => {
                let mut properties = vec![("component", tex.component.to_string())];
                if tex.broadcom_order {
                    properties.push(("broadcom_order", String::new()));
                }
                properties
            }
            (_, Imm::Atomic(atomic)) => atomic.list(names),
            (_, Imm::Barrier(barrier)) => barrier.list(names),
            (_, Imm::Reduction(reduction)) => reduction.list(names),
            (_, Imm::Io(io)) => io.list(names),
            (_, Imm::Barycentric(barycentric)) => barycentric.list(names),
            (_, Imm::Register(register)) => register.list(names),
            (_, Imm::RayValue(value)) => value.list(names),
            (_, Imm::Matrix(details)) => details.list(names),
            (_, Imm::Clock(clock)) => clock.list(names),
            _ => Vec::new(),
        };
        if matches!(inst.imm, Imm::Tex(Tex { residency: true, .. })) {
            properties.push(("residency", String::new()));
        }
        if !inst.flags.is_empty() {
            properties.push(("flags", inst.flags.to_text(names)));
        }
        properties
    }
}

fn letter(component: u8) -> char {
    char::from(b"xyzw"[usize::from(component)])
}
