//! Writes portable IR as WGSL, MSL or HLSL, by way of naga's IR and validator. [`write()`] takes three steps:
//!
//! 1. `prepare` reshapes the IR until each instruction and variable has a counterpart in naga's.
//! 2. A `Writer` translates one to one, and refuses what is left. Its methods are spread over the files by subject,
//!    beginning in `entry.rs`.
//! 3. `language` has naga validate and print the module, and `retouch` adds to the text what naga cannot say.

mod alu;
mod barrier;
mod control;
mod entry;
mod expression;
mod image;
mod language;
mod not_offered;
mod prepare;
mod retouch;
mod subgroup;
mod types;
mod uniformity;
mod variables;

use naga::{Expression, Handle};
use rustc_hash::FxHashMap;

pub use self::language::Language;
use self::retouch::Retouches;
use self::uniformity::Uniformity;
use self::variables::{Part, Usage};
use ir::*;
use link::LinkedStage;
use link::bindings::{self, Bindings, ResourceBinding};
use middle::pipeline::PassManager;
use source::{Diagnostic, Span};
use writers::typed::{Typing, Written, is_precise};

/// The most operations that are written as one expression.
const MAX_DEPTH: u8 = 5;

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
    if let Some(error) = not_offered::not_offered(&shader, language) {
        return Written { output: None, diagnostics: vec![error] };
    }
    let mut diagnostics = Vec::new();
    let prepared = prepare::prepare(&mut manager.over(&mut shader), language, program, bindings, &mut diagnostics);
    let text = prepared
        .and_then(|()| Writer::new(&shader, language, bindings, &mut diagnostics).finish())
        .map_err(|Refusal { span, what }| Diagnostic::error(span, format!("{language} has no {what}")))
        .and_then(|(module, retouches)| language.print(&module, &retouches));
    manager.ended("write_naga");
    match text {
        Ok(text) => Written::new(text, diagnostics),
        Err(error) => {
            diagnostics.push(error);
            Written { output: None, diagnostics }
        }
    }
}

/// An expression, and the type of its components.
#[derive(Clone, Copy)]
struct Typed {
    expr: Expr,
    scalar: Scalar,
}

impl Typed {
    fn new(expr: Expr, scalar: Scalar) -> Self {
        Self { expr, scalar }
    }
}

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
    /// The images and samplers.
    opaque: FxHashMap<ResourceBinding, Expr>,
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
            module: naga::Module::default(),
            layouter: naga::proc::Layouter::default(),
            main: naga::Function::default(),
            block: naga::Block::new(),
            span: None,
            values: SideTable::default(),
            depths: SideTable::default(),
            variables: SideTable::default(),
            phis: SideTable::default(),
            opaque: FxHashMap::default(),
            agreed: None,
            outputs: FxHashMap::default(),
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
            self.name(result.expr, retouch::PRECISE_NAME);
            self.retouches.has_precise = true;
        } else if !is_trivial && is_inline && self.uses[value] == 1 && inner < MAX_DEPTH {
            self.depths[value] = inner + 1;
        } else if !is_trivial {
            self.name(result.expr, "t");
        }
        self.values[value] = Some(result);
    }
}
