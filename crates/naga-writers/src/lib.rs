//! Writes portable IR as WGSL, MSL or HLSL, by way of naga's IR and validator.
//!
//! [`prepare`] reshapes the IR until each instruction and variable has a counterpart in naga's. The [`Writer`] then
//! translates one to one, and refuses what is left.

mod alu;
mod barrier;
mod control;
mod entry;
mod image;
mod language;
mod prepare;
mod retouch;
mod subgroup;
mod types;
mod uniformity;
mod variables;

use naga::{Expression, Handle, Literal, Statement};
use rustc_hash::FxHashMap;

pub use self::language::Language;
use self::retouch::Retouches;
use self::uniformity::Uniformity;
use self::variables::{Global, Part, Usage};
use ir::*;
use link::LinkedStage;
use link::bindings::{self, Bindings};
use middle::pipeline::PassManager;
use source::Diagnostic;
use source::Span;
use writers::typed::{Typing, Written, is_precise};

/// The most operations that are written as one expression.
const DEEPEST: u8 = 5;

type Expr = Handle<Expression>;

/// What the language lacks, in words that follow "has no".
struct Refusal {
    span: Option<Span>,
    what: String,
}

type Result<T> = std::result::Result<T, Refusal>;

/// `program` is all the stages as the linker left them, and `bindings` theirs.
pub fn write(
    mut shader: Shader,
    language: Language,
    program: &[LinkedStage],
    bindings: &Bindings,
    manager: &mut PassManager,
) -> Written<String> {
    let mut diagnostics = Vec::new();
    let prepared = prepare::prepare(&mut manager.over(&mut shader), language, program, bindings, &mut diagnostics);
    let text = prepared
        .and_then(|()| Writer::new(&shader, language, bindings, &mut diagnostics).finish())
        .map_err(|Refusal { span, what }| Diagnostic::error(span, format!("{language} has no {what}")))
        .and_then(|(module, retouches)| language.print(&module, &retouches));
    manager.ended("write_naga");
    let text = text.map_err(|error| diagnostics.push(error)).unwrap_or_default();
    Written::new(text, diagnostics)
}

/// An expression, and the type of its components.
#[derive(Clone, Copy)]
struct Typed(Expr, Scalar);

struct Writer<'a> {
    shader: &'a Shader,
    function: &'a Function,
    language: Language,
    bindings: &'a Bindings,
    typing: Typing<'a>,
    uses: SideTable<Value, u32>,
    usage: FxHashMap<Part, Usage>,
    /// For WGSL, which checks where its barriers stand.
    uniformity: Option<Uniformity>,
    warnings: &'a mut Vec<Diagnostic>,

    retouches: Retouches,
    module: naga::Module,
    layouter: naga::proc::Layouter,
    main: naga::Function,
    /// The block being written.
    block: naga::Block,
    /// Of the instruction being written. naga's spans carry ours, so that what it rejects has a place.
    span: Option<Span>,

    /// The values computed so far. Constants and derefs are made where they are used.
    values: SideTable<Value, Option<Typed>>,
    /// How many operations writing each takes: none, once it has a name.
    depths: SideTable<Value, u8>,
    /// The pointer to each variable or phi, or the value of an input.
    variables: SideTable<VarId, Option<Expr>>,
    phis: SideTable<Value, Option<Expr>>,
    opaque: FxHashMap<Global, Expr>,
    /// The workgroup variable that conditions pass through, to be known as uniform.
    agreed: Option<Expr>,
    /// What each element of each output holds at the end.
    outputs: FxHashMap<(VarId, u32), Value>,
}

impl<'a> Writer<'a> {
    fn new(shader: &'a Shader, language: Language, bindings: &'a Bindings, warnings: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            shader,
            function: &shader.function,
            language,
            bindings,
            typing: Typing::of(shader),
            uses: shader.function.use_counts(),
            usage: variables::usage(shader),
            uniformity: (language == Language::Wgsl).then(|| Uniformity::of(shader)),
            warnings,
            retouches: Retouches::default(),
            module: Default::default(),
            layouter: Default::default(),
            main: Default::default(),
            block: Default::default(),
            span: None,
            values: Default::default(),
            depths: Default::default(),
            variables: Default::default(),
            phis: Default::default(),
            opaque: Default::default(),
            agreed: None,
            outputs: Default::default(),
        }
    }

    fn refuse<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(Refusal { span: self.span, what: what.into() })
    }

    fn warn(&mut self, message: String) {
        if self.warnings.iter().all(|earlier| earlier.message != message) {
            self.warnings.push(Diagnostic::warning(self.span, message));
        }
    }

    fn refuse_op<T>(&self, value: Value) -> Result<T> {
        self.refuse(format!("`{}` operation", self.function[value].op.name()))
    }

    /// Writes an instruction other than control flow.
    fn instruction(&mut self, value: Value) -> Result<()> {
        use Op::*;
        let Inst { op, imm, .. } = self.function[value];
        let result = match (op, imm) {
            (load_const | undef, _) | (_, Imm::Deref(_)) => return Ok(()),
            (store_deref, Imm::Index(mask)) => return self.store(value, mask),
            (image_deref_store, _) => return self.image_store(value),
            (_, Imm::Barrier(kind)) => return self.barrier(value, kind),
            (image_deref_atomic, Imm::Atomic(atomic)) => return self.image_atomic(value, atomic.op),
            (_, Imm::Atomic(atomic)) => self.atomic(value, atomic.op)?,
            _ if op.is_alu() => self.alu(value)?,
            (vec | mov | fdot | pack | unpack, _) => self.vector_op(value)?,
            (ddx | ddy | ddx_fine | ddy_fine | ddx_coarse | ddy_coarse, _) => self.derivative(value)?,
            (_, Imm::Tex(tex_info)) => self.texture(value, tex_info)?,
            (image_deref_load | image_deref_size, _) => self.image(value)?,
            (load_deref, _) => self.load(value)?,
            (deref_buffer_array_length, _) => self.array_length(value)?,
            _ => self.subgroup(value)?,
        };
        self.define(value, result);
        Ok(())
    }

    /// naga writes an expression without a name where it is used, however long that makes the line.
    fn define(&mut self, value: Value, result: Typed) {
        let op = self.function[value].op;
        let inner = self.function.args(value).iter().map(|&arg| self.depths[arg]).max().unwrap_or(0);
        let is_trivial = inner == 0 && matches!(op, Op::mov | Op::load_deref);
        let is_inline = op.is_alu() || matches!(op, Op::vec | Op::mov | Op::fdot | Op::pack | Op::unpack);
        if is_precise(&self.function[value]) && self.function.shape(value).bits > 1 && self.language != Language::Wgsl {
            self.name(result.0, retouch::PRECISE_NAME);
            self.retouches.has_precise = true;
        } else if !is_trivial && is_inline && self.uses[value] == 1 && inner < DEEPEST {
            self.depths[value] = inner + 1;
        } else if !is_trivial {
            self.name(result.0, "t");
        }
        self.values[value] = Some(result);
    }

    fn name(&mut self, expr: Expr, name: &str) {
        if !self.main.expressions[expr].needs_pre_emit() {
            self.main.named_expressions.entry(expr).or_insert_with(|| name.into());
        }
    }

    fn naga_span(&self) -> naga::Span {
        self.span.map_or(naga::Span::UNDEFINED, |span| naga::Span::new(span.start, span.end))
    }

    fn statement(&mut self, statement: Statement) {
        self.block.push(statement, self.naga_span());
    }

    /// An expression that a statement will give its value.
    fn declare(&mut self, expression: Expression) -> Expr {
        let span = self.naga_span();
        self.main.expressions.append(expression, span)
    }

    /// An expression that is computed here.
    fn emit(&mut self, expression: Expression) -> Expr {
        let is_computed = !expression.needs_pre_emit();
        let expr = self.declare(expression);
        if is_computed {
            self.statement(Statement::Emit(naga::Range::new_from_bounds(expr, expr)));
        }
        expr
    }

    fn component(&mut self, base: Expr, index: u32) -> Expr {
        self.emit(Expression::AccessIndex { base, index })
    }

    /// Gathers scalars.
    fn compose(&mut self, scalar: Scalar, components: Vec<Expr>) -> Result<Expr> {
        if let [only] = components[..] {
            return Ok(only);
        }
        let ty = self.vector_type(scalar, components.len() as u8)?;
        Ok(self.emit(Expression::Compose { ty, components }))
    }

    fn word(&mut self, word: u32) -> Expr {
        self.emit(Expression::Literal(Literal::U32(word)))
    }

    fn constant(&mut self, scalar: Scalar, components: &[u64]) -> Result<Expr> {
        let components = components.iter().map(|&bits| match types::literal(scalar, bits) {
            Some(literal) => Ok(self.emit(Expression::Literal(literal))),
            None if scalar == Scalar::F16 => {
                let wide = self.constant(Scalar::F32, &[float_bits(float_value(bits, 16), 32)])?;
                let wide =
                    if self.main.expressions[wide].needs_pre_emit() { self.hide(wide, Scalar::F32, 1)? } else { wide };
                Ok(self.emit(Expression::As { expr: wide, target: naga::Scalar::F16 }))
            }
            None => {
                self.scalar(scalar)?;
                let word = self.word(bits as u32);
                let word = self.hide(word, Scalar::U32, 1)?;
                self.cast(Typed(word, Scalar::U32), scalar, 1)
            }
        });
        let components = components.collect::<Result<_>>()?;
        self.compose(scalar, components)
    }

    /// Passes a constant through a variable. In WGSL it is an error for a constant expression to be infinite or to
    /// have no defined value, even where it is never run.
    fn hide(&mut self, constant: Expr, scalar: Scalar, components: u8) -> Result<Expr> {
        let ty = self.vector_type(scalar, components)?;
        let pointer = self.local("constant", ty);
        self.statement(Statement::Store { pointer, value: constant });
        Ok(self.emit(Expression::Load { pointer }))
    }

    fn is_constant(&self, value: Value) -> bool {
        match self.function[value].op {
            Op::load_const | Op::undef => true,
            Op::vec | Op::mov => self.function.args(value).iter().all(|&arg| self.is_constant(arg)),
            _ => false,
        }
    }

    fn cast(&mut self, Typed(expr, from): Typed, to: Scalar, components: u8) -> Result<Expr> {
        if from == to {
            return Ok(expr);
        }
        let ty = self.vector_type(to, components)?;
        Ok(self.emit(if from.is_integer() && to.is_integer() {
            Expression::As { expr, target: self.scalar(to)? }
        } else {
            Expression::Bitcast { expr, ty }
        }))
    }

    /// A value's bits, as components of type `scalar`.
    fn value(&mut self, value: Value, scalar: Scalar) -> Result<Expr> {
        let components = self.function.shape(value).components;
        match self.values[value] {
            Some(computed) => self.cast(computed, scalar, components),
            None => self.constant(scalar, &self.function.constant(value).unwrap_or_default()[..components.into()]),
        }
    }

    /// An operand, in the type that its instruction takes it in.
    fn operand(&mut self, value: Value, position: usize) -> Result<Expr> {
        self.value(self.function.args(value)[position], self.typing.operand(value, position))
    }
}
