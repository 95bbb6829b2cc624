//! What built-in functions ask of their arguments, beyond their types.

use std::rc::Rc;

use ir::{Access, ImageKind, ImageType, Mode, Stage, Type, TypeId, sign_extend};
use source::Span;

use super::Parser;
use super::scope::Symbol;
use crate::builtins::{self, Overload};
use crate::dialect::{Stages, with};
use crate::extensions::Extension::EXT_debug_printf;
use crate::features::FIXED_FUNCTION;
use crate::limits;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::token::{BinaryOp, Kind, Punct};
use crate::tree::{ExprId, ExprKind, Passing, Traits};

impl Parser<'_> {
    /// The overloads of a name, given the type of the first argument. Some may be for other dialects.
    pub(super) fn builtin_overloads(&mut self, name: Name, first: TypeId) -> Rc<[Overload]> {
        let image = if matches!(self.types()[first], Type::Image(_)) { first } else { TypeId::VOID };
        let overloads = self.builtin_overloads.entry((name, image)).or_insert_with(|| {
            let mut overloads = Vec::new();
            let types = &mut self.shader.types;
            for row in builtins::rows_named(&self.names[name]) {
                row.overloads(types[image], &self.dialect, types, &mut overloads);
            }
            overloads.into()
        });
        overloads.clone()
    }

    pub(super) fn builtin_call(
        &mut self,
        name: Name,
        overload: &Overload,
        arguments: &[ExprId],
        span: Span,
    ) -> Result<ExprId> {
        for (parameter, &argument) in overload.signature.parameters.iter().zip(arguments) {
            match parameter.passing {
                Passing::Constant => self.check_constant_argument(name, argument)?,
                Passing::Memory => {
                    let is_memory = self
                        .root(argument)
                        .is_some_and(|root| matches!(root.mode, Mode::Ssbo | Mode::Shared | Mode::Global));
                    self.forbid(
                        !is_memory,
                        self.expr(argument).span,
                        "an atomic function needs a `buffer` or `shared` variable",
                    );
                    if &self.names[name] != "atomicLoad" {
                        self.write(argument)?;
                    }
                }
                Passing::Interpolant => self.check_interpolant(argument),
                _ => {}
            }
        }
        match arguments.first() {
            Some(&image) if matches!(self.type_of(image), Type::Image(ImageType { kind: ImageKind::Image, .. })) => {
                self.check_image_access(name, image);
            }
            None if self.dialect.stage == Stage::TessControl && &self.names[name] == "barrier" => {
                let context = self.context;
                let is_in_main = context.function.is_some_and(|id| self.tree.functions[id].name == Names::MAIN);
                let message =
                    "in a control shader, `barrier()` must be in `main`, outside control flow and before any `return`";
                self.forbid(!is_in_main || context.is_conditional || context.has_returned, span, message);
            }
            _ => {}
        }
        let mut traits = self.common_traits(arguments) & overload.builtin.traits();
        traits.set(Traits::CONSTANT, traits.contains(Traits::CONSTANT) && self.reaches(120, 100));
        let list = self.tree.add_list(arguments);
        Ok(self.add(ExprKind::Builtin(overload.builtin, list), overload.signature.result, span, traits))
    }

    fn check_constant_argument(&mut self, name: Name, argument: ExprId) -> Result<()> {
        let scalars = self.evaluate(argument, "this argument")?;
        let name = &self.names[name];
        let span = self.expr(argument).span;
        let (what, range) = match () {
            () if name.starts_with("textureGather") && self.expr(argument).ty == TypeId::INT => ("a component", 0..=3),
            () if name.starts_with("textureGather") => ("an offset", limits::GATHER_OFFSETS),
            () if name.starts_with("tex") => ("an offset", limits::TEXEL_OFFSETS),
            () if name.contains("Stream") => ("a stream", 0..=i64::from(limits::STREAMS) - 1),
            () if name.contains("Clustered") && !scalars[0].is_power_of_two() => {
                return self.fail(span, "the size of a cluster must be a power of two");
            }
            () => return Ok(()),
        };
        if !scalars.iter().all(|&bits| range.contains(&sign_extend(bits, 32))) {
            self.report.error(span, format!("{what} must be from {} to {}", range.start(), range.end()));
        }
        Ok(())
    }

    fn check_interpolant(&mut self, argument: ExprId) {
        let expr = self.expr(argument);
        let is_input = self.root(argument).is_some_and(|root| root.mode == Mode::In);
        self.forbid(!is_input, expr.span, "only an input of the fragment shader can be interpolated");
        let is_swizzled = matches!(expr.kind, ExprKind::Swizzle(..)) && !self.reaches(440, u16::MAX);
        self.forbid(is_swizzled, expr.span, "before GLSL 4.40, what is interpolated cannot have a swizzle");
    }

    fn check_image_access(&mut self, name: Name, image: ExprId) {
        let (forbidden, span) = match &self.names[name] {
            "imageLoad" | "imageAtomicLoad" => (Access::WRITEONLY, self.expr(image).span),
            "imageStore" | "imageAtomicStore" => (Access::READONLY, self.expr(image).span),
            name if name.starts_with("imageAtomic") => (Access::READONLY | Access::WRITEONLY, self.expr(image).span),
            _ => return,
        };
        if let Some(access) = self.root(image).map(|root| root.access & forbidden).filter(|access| !access.is_empty()) {
            let word = if access.contains(Access::READONLY) { "readonly" } else { "writeonly" };
            self.report.error(span, format!("`{}` cannot take an image that is `{word}`", &self.names[name]));
        }
    }

    /// The two functions that no row of a table can describe.
    #[inline]
    pub(super) fn special_call(&mut self, name: Name, span: Span) -> Option<Result<ExprId>> {
        let special = match &self.names[name] {
            "ftransform" => Self::fixed_transform,
            "debugPrintfEXT" => Self::print,
            _ => return None,
        };
        (!self.functions.contains_key(&name)).then(|| special(self, span))
    }

    fn fixed_transform(&mut self, start: Span) -> Result<ExprId> {
        self.expect(Punct::LeftParen)?;
        self.expect(Punct::RightParen)?;
        let span = self.since(start);
        let operands = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|text| {
            let name = self.names.intern(text);
            self.look_up(name)
        });
        let [Some(Symbol::Variable(matrix)), Some(Symbol::Variable(vertex))] = operands else {
            return Err(self.refuse(FIXED_FUNCTION.only(Stages::VERTEX), span, &"`ftransform`"));
        };
        let matrix = self.variable(matrix, span);
        let vertex = self.variable(vertex, span);
        self.binary(BinaryOp::Mul, matrix, vertex)
    }

    fn print(&mut self, start: Span) -> Result<ExprId> {
        self.require(with(&[EXT_debug_printf]), start, "`debugPrintfEXT`");
        self.expect(Punct::LeftParen)?;
        let Kind::String(text) = self.peek().kind else { return Err(self.expected("a format string")) };
        self.bump();
        self.shader.strings.push(unescape(&self.names[text]));
        let format = self.shader.strings.len() as u32 - 1;
        let mut arguments = Vec::new();
        while self.eat(Punct::Comma) {
            let argument = self.assignment()?;
            if !matches!(self.type_of(argument), Type::Vector(..)) {
                return self.fail(self.expr(argument).span, "only scalars and vectors can be printed");
            }
            arguments.push(self.read(argument)?);
        }
        self.expect(Punct::RightParen)?;
        let list = self.tree.add_list(&arguments);
        Ok(self.add(ExprKind::Print(format, list), TypeId::VOID, self.since(start), Traits::empty()))
    }
}

/// The text of a string literal, without its quotes.
fn unescape(literal: &str) -> String {
    let mut characters = literal[1..literal.len() - 1].chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
