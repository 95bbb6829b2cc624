//! Reads the text form. The result has been validated, and its origins are the lines of the text.

use std::iter::Peekable;

use rustc_hash::FxHashMap;
use source::{Diagnostic, FileId, SourceMap};

use super::lexer::{self, Line, Parsed};
use super::parse_declarations::Declared;
use super::{MAGIC, Names, Properties, Property};
use crate::arena::padded;
use crate::*;

pub fn parse(sources: &SourceMap, file: FileId) -> Result<Shader, Diagnostic> {
    let all_lines = || lexer::lines(sources.text(file), sources.span(file).start);
    let mut lines = all_lines().peekable();
    let first = lines.next().ok_or_else(|| Diagnostic::error(sources.span(file), format!("expected `{MAGIC}`")))?;
    let (declared, shader) = Declared::read(&mut lines, all_lines(), first)?;
    let mut parser = Parser { lines, declared, shader, values: FxHashMap::default() };
    parser.main(first)?;
    let shader = parser.shader;
    if let Err(fault) = validate(&shader) {
        let span = shader.function.span(shader.function[fault.value].origin);
        return Err(Diagnostic::error(span, fault.message));
    }
    Ok(shader)
}

struct Parser<'a, Lines: Iterator> {
    lines: Peekable<Lines>,
    declared: Declared<'a>,
    shader: Shader,
    values: FxHashMap<&'a str, Value>,
}

/// A name that is about to be given to a value.
struct Definition<'a> {
    shape: Shape,
    name: &'a str,
}

fn shape(word: &str) -> Option<Shape> {
    let (bits, components) = word.split_once('x').unwrap_or((word, "1"));
    let shape = Shape::new(bits.parse().ok()?, components.parse().ok()?);
    (matches!(shape.bits, 1 | 8 | 16 | 32 | 64) && (1..=4).contains(&shape.components)).then_some(shape)
}

fn definition<'a>(line: &mut Line<'a>) -> Parsed<Definition<'a>> {
    let shape = line.word("a shape such as `32x4`", shape)?;
    let name = line.word("a name such as `%1`", |name| name.starts_with('%').then_some(name))?;
    Ok(Definition { shape, name })
}

/// The sizes that follow some ops' names repeat what the shapes say.
fn op(word: &str) -> Option<Op> {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == 'x');
    let is_sized = |op: &Op| op.is_conversion() || matches!(op, Op::vec | Op::fdot | Op::pack | Op::unpack);
    Op::from_name(word).or_else(|| Op::from_name(stem).filter(is_sized))
}

fn components(letters: &str) -> Option<Vec<u8>> {
    letters.chars().map(|letter| "xyzw".find(letter).map(|component| component as u8)).collect()
}

impl<'a, Lines: Iterator<Item = Line<'a>>> Parser<'a, Lines> {
    fn main(&mut self, first: Line<'a>) -> Parsed<()> {
        let Some(mut line) = self.lines.next() else { return first.error("this shader has no `impl main`") };
        line.expect("impl")?;
        line.expect("main")?;
        let body = self.shader.function.body;
        self.shader.function.regions[body] = self.region(&mut line, 0)?;
        line.finish()?;
        match self.lines.next() {
            Some(extra) => extra.error("expected the end of the text"),
            None => Ok(()),
        }
    }

    /// Reads from `{` to `}`, and leaves `line` after that.
    fn region(&mut self, line: &mut Line<'a>, depth: usize) -> Parsed<Vec<Value>> {
        if depth > MAX_NESTING {
            return line.error(format!("control flow nests more than {MAX_NESTING} deep"));
        }
        let opening = *line;
        line.expect("{")?;
        let mut values = Vec::new();
        loop {
            line.finish()?;
            let Some(next) = self.lines.next() else { return opening.error("this brace is never closed") };
            *line = next;
            if line.eat("}") {
                return Ok(values);
            }
            values.push(self.statement(line, depth)?);
        }
    }

    fn statement(&mut self, line: &mut Line<'a>, depth: usize) -> Parsed<Value> {
        let origin = self.shader.function.origins.push(Origin { span: line.span(), caller: None });
        let mut results = Vec::new();
        while line.peek().starts_with(|c: char| c.is_ascii_digit()) {
            results.push(definition(line)?);
            if !line.eat(",") {
                line.expect("=")?;
                break;
            }
        }
        let op = line.word("an op", op)?;
        let mut inst = Inst::new(op, Shape::NONE, Imm::None);
        inst.origin = origin;
        if op.imm_kind() == ImmKind::Control {
            return self.control(line, inst, &results, depth);
        }
        if results.len() > 1 {
            return line.error("only `if` and `loop` have several results");
        }
        inst.shape = results.first().map_or(Shape::NONE, |result| result.shape);
        let (args, sources) = self.operands(line, op)?;
        inst.imm = self.immediate(line, inst, &args, sources)?;
        line.properties(|name, text| set_property(&mut inst, name, text, &self.declared))?;
        let value = self.shader.function.create(inst, &args);
        if let Some(result) = results.first() {
            self.values.insert(result.name, value);
        }
        Ok(value)
    }

    fn value(&self, line: &mut Line<'a>) -> Parsed<Value> {
        line.word("a value defined above", |name| self.values.get(name).copied())
    }

    fn operands(&self, line: &mut Line<'a>, op: Op) -> Parsed<(Vec<Value>, TexSources)> {
        let mut args = Vec::new();
        let mut sources = TexSources::default();
        let named = op.imm_kind() == ImmKind::Tex;
        let mut more = named || line.peek().starts_with('%');
        while more {
            if named {
                let is_next = |&source: &TexSrc| sources.iter().all(|earlier| (earlier as u8) < source as u8);
                let source = line.word("the next texture operand", |word| word.parse().ok().filter(is_next))?;
                sources = sources.with(source);
                line.expect("=")?;
            }
            args.push(self.value(line)?);
            more = line.eat(",");
        }
        Ok((args, sources))
    }

    fn immediate(&mut self, line: &mut Line<'a>, inst: Inst, args: &[Value], sources: TexSources) -> Parsed<Imm> {
        Ok(match inst.op.imm_kind() {
            ImmKind::None | ImmKind::Control => Imm::None,
            ImmKind::Const if inst.shape == Shape::NONE => return line.error("a constant needs a name"),
            ImmKind::Const => {
                let mut parts = vec![truncate(line.bits()?, inst.shape.bits)];
                while parts.len() < inst.shape.components.into() {
                    line.expect(",")?;
                    parts.push(truncate(line.bits()?, inst.shape.bits));
                }
                self.shader.function.constant_imm(&parts)
            }
            ImmKind::Swizzle => {
                line.expect(".")?;
                let fits = |picks: &Vec<u8>| picks.len() == usize::from(inst.shape.components);
                let picks = line.word("a letter for each component", |word| components(word).filter(fits))?;
                Imm::Swizzle(padded(&picks))
            }
            ImmKind::Deref => Imm::Deref(self.pointee(line, inst.op, args)?),
            ImmKind::Index => Imm::Index(0),
            ImmKind::Tex => Imm::Tex(Tex { sources, ..Tex::default() }),
            ImmKind::Atomic => Imm::Atomic(Atomic::default()),
            ImmKind::Barrier => Imm::Barrier(Barrier::default()),
            ImmKind::Reduction => Imm::Reduction(Reduction::default()),
            ImmKind::Io => Imm::Io(Io::default()),
            ImmKind::Barycentric => Imm::Barycentric(Barycentric::default()),
            ImmKind::Register => Imm::Register(Register::default()),
            ImmKind::RayValue => Imm::RayValue(RayValue::default()),
            ImmKind::Matrix => Imm::Matrix(MatrixOp::default()),
            ImmKind::Clock => Imm::Clock(Clock::default()),
        })
    }

    fn pointee(&mut self, line: &mut Line<'a>, op: Op, args: &[Value]) -> Parsed<Deref> {
        let shader = &mut self.shader;
        let parent = args.first().map(|&parent| shader.function[parent].imm);
        match (op, parent) {
            (Op::deref_var, _) => {
                let id = line.word("a variable", |name| self.declared.variable(name))?;
                Ok(Deref { ty: shader.variables[id].ty, mode: shader.variables[id].mode, index: id.index() as u32 })
            }
            (Op::deref_cast, _) => {
                Ok(Deref { ty: self.declared.ty(line, &mut shader.types)?, mode: Mode::Global, index: 0 })
            }
            (Op::deref_struct, Some(Imm::Deref(parent))) => {
                line.expect(".")?;
                let fields = shader.types.fields(parent.ty);
                let index = line.word("a member", |name| fields.iter().position(|field| field.name == name))?;
                Ok(Deref { ty: fields[index].ty, index: index as u32, ..parent })
            }
            (_, Some(Imm::Deref(parent))) => match shader.types.elements(parent.ty) {
                Some((ty, _)) => Ok(Deref { ty, index: 0, ..parent }),
                None => line.error("this type cannot be indexed"),
            },
            _ => line.error("the first operand must be a deref"),
        }
    }

    fn define_phis(&mut self, definitions: &[Definition<'a>], origin: OriginId) -> Vec<Value> {
        let mut phis = Vec::new();
        for definition in definitions {
            let phi = self.shader.function.create_phi(definition.shape, origin);
            self.values.insert(definition.name, phi);
            phis.push(phi);
        }
        phis
    }

    fn control(
        &mut self,
        line: &mut Line<'a>,
        mut inst: Inst,
        results: &[Definition<'a>],
        depth: usize,
    ) -> Parsed<Value> {
        let mut args = Vec::new();
        let mut params = Vec::new();
        if inst.op == Op::r#if {
            args.push(self.value(line)?);
        } else {
            while !line.peek().is_empty() {
                params.push(definition(line)?);
                line.expect("=")?;
                args.push(self.value(line)?);
                line.eat(",");
            }
        }
        line.properties(|name, text| set_property(&mut inst, name, text, &self.declared))?;
        let params = self.define_phis(&params, inst.origin);
        let mut regions = vec![self.region(line, depth + 1)?];
        if inst.op == Op::r#if {
            let otherwise = if line.eat("else") { self.region(line, depth + 1)? } else { Vec::new() };
            regions.push(otherwise);
            for branch in regions.iter_mut() {
                self.end_with_yield(branch, inst.origin);
            }
        }
        let results = self.define_phis(results, inst.origin);
        let function = &mut self.shader.function;
        let regions = regions.into_iter().map(|values| function.regions.push(values)).collect();
        inst.imm = Imm::Control(function.controls.push(Control { regions, params, results }));
        Ok(function.create(inst, &args))
    }

    fn end_with_yield(&mut self, branch: &mut Vec<Value>, origin: OriginId) {
        let function = &mut self.shader.function;
        if !branch.last().is_some_and(|&last| function[last].op.is(Attributes::JUMP)) {
            let mut jump = Inst::new(Op::r#yield, Shape::NONE, Imm::None);
            jump.origin = origin;
            branch.push(function.create(jump, &[]));
        }
    }
}

fn set_property(inst: &mut Inst, name: &str, text: &str, names: &dyn Names) -> Option<()> {
    match (name, &mut inst.imm) {
        ("flags", _) => inst.flags = Flags::from_text(text, names)?,
        ("mask", Imm::Index(mask)) => *mask = components(text)?.iter().fold(0, |mask, component| mask | 1 << component),
        ("index", Imm::Index(index)) => *index = text.parse().ok()?,
        ("component", Imm::Tex(tex)) => tex.component = text.parse().ok().filter(|&component| component < 4)?,
        ("broadcom_order", Imm::Tex(tex)) => tex.broadcom_order = bool::from_text(text, names)?,
        ("residency", Imm::Tex(tex)) => tex.residency = bool::from_text(text, names)?,
        (_, Imm::Atomic(atomic)) => atomic.set(name, text, names)?,
        (_, Imm::Barrier(barrier)) => barrier.set(name, text, names)?,
        (_, Imm::Reduction(reduction)) => reduction.set(name, text, names)?,
        (_, Imm::Io(io)) => io.set(name, text, names)?,
        (_, Imm::Barycentric(barycentric)) => barycentric.set(name, text, names)?,
        (_, Imm::Register(register)) => register.set(name, text, names)?,
        (_, Imm::RayValue(value)) => value.set(name, text, names)?,
        (_, Imm::Matrix(details)) => details.set(name, text, names)?,
        (_, Imm::Clock(clock)) => clock.set(name, text, names)?,
        _ => return None,
    }
    Some(())
}
