//! What built-in functions ask of their arguments, beyond their types.

use std::rc::Rc;

use ir::{Access, ImageKind, ImageType, Mode, Stage, Type, TypeId, sign_extend};
use source::Span;

use super::Parser;
use super::interface::CriticalSection;
use super::payload::{CALLABLE_DATA, RAY_PAYLOADS};
use super::scope::Symbol;
use crate::builtins::{self, Overload};
use crate::dialect::{NEVER, Stages, with};
use crate::extensions::Extension::EXT_debug_printf;
use crate::features::FIXED_FUNCTION;
use crate::limits;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::signature::{ExprFlags, Passing};
use crate::token::{BinaryOp, Kind, Punct};
use crate::tree::{ExprId, ExprKind};

impl Parser<'_> {
    /// The overloads of a name, given the type of the first argument. Some may be for other dialects.
    pub(super) fn builtin_overloads(&mut self, name: Name, first: TypeId) -> Rc<[Overload]> {
        self.functions.builtins(name, first, &self.dialect, self.names, &mut self.shader.types)
    }

    /// Whether this dialect has a built-in function of this name.
    pub(super) fn is_builtin_function(&self, name: Name) -> bool {
        builtins::rows_named(&self.names[name]).iter().any(|row| self.allows(row.gate()))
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
                Passing::Memory => self.check_memory_argument(name, argument)?,
                Passing::Interpolant => self.check_interpolant(argument),
                _ => {}
            }
        }
        match arguments.first() {
            Some(&image) if matches!(self.type_of(image), Type::Image(ImageType { kind: ImageKind::Image, .. })) => {
                self.check_image_access(name, image);
            }
            None if self.dialect.stage == Stage::TessControl && &self.names[name] == "barrier" => {
                let message =
                    "in a control shader, `barrier()` must be in `main`, outside control flow and before any `return`";
                self.error_if(!self.is_always_reached_in_main(), span, message);
            }
            None if self.names[name].ends_with("InvocationInterlockARB") => self.follow_interlock(name, span),
            _ => {}
        }
        let mut flags = self.common_flags(arguments) & overload.builtin.flags();
        if !self.reaches(120, 100) {
            flags -= ExprFlags::CONSTANT;
        }
        let list = self.tree.add_list(arguments);
        Ok(self.add(ExprKind::Builtin(overload.builtin, list), overload.signature.result, span, flags))
    }

    fn follow_interlock(&mut self, name: Name, span: Span) {
        let message = "an interlock must begin and end in `main`, outside control flow and before any `return`";
        self.error_if(!self.is_always_reached_in_main(), span, message);
        let begins = self.names[name].starts_with("begin");
        let is_in_order = match self.interface.critical_section {
            CriticalSection::Absent => begins,
            CriticalSection::Begun(_) => !begins,
            CriticalSection::Ended => false,
        };
        self.error_if(!is_in_order, span, "an interlock must begin once, and then end once");
        self.interface.critical_section = if begins { CriticalSection::Begun(span) } else { CriticalSection::Ended };
    }

    fn is_always_reached_in_main(&self) -> bool {
        let is_in_main = self.current.function.is_some_and(|id| self.tree.functions[id].name == Names::MAIN);
        is_in_main && self.current.is_always_reached()
    }

    fn check_memory_argument(&mut self, name: Name, argument: ExprId) -> Result<()> {
        let mode = self.root(argument).map(|root| root.mode);
        let is_memory = matches!(mode, Some(Mode::Ssbo | Mode::Shared | Mode::Global | Mode::TaskPayload));
        self.error_if(!is_memory, self.expr(argument).span, "an atomic function needs a `buffer` or `shared` variable");
        if &self.names[name] == "atomicLoad" { Ok(()) } else { self.write(argument) }
    }

    fn check_constant_argument(&mut self, name: Name, argument: ExprId) -> Result<()> {
        let scalars = self.evaluate(argument, "this argument")?;
        let name = &self.names[name];
        let span = self.expr(argument).span;
        if name.contains("Clustered") && !scalars[0].is_power_of_two() {
            return self.fail(span, "the size of a cluster must be a power of two");
        }
        let payloads = match name {
            "traceRayEXT" => Some((RAY_PAYLOADS, "rayPayloadEXT")),
            "executeCallableEXT" => Some((CALLABLE_DATA, "callableDataEXT")),
            _ => None,
        };
        if let Some((modes, qualifier)) = payloads
            && self.payload_at(modes, scalars[0] as u32).is_none()
        {
            return self
                .fail(span, format!("no `{qualifier}` variable has the location {}", sign_extend(scalars[0], 32)));
        }
        let is_gather = name.contains("extureGather");
        let (what, range) = if is_gather && self.expr(argument).ty == TypeId::INT {
            ("a component", 0..=3)
        } else if is_gather {
            ("an offset", limits::GATHER_OFFSETS)
        } else if name.starts_with("tex") || name.starts_with("sparseTex") {
            ("an offset", limits::TEXEL_OFFSETS)
        } else if name.contains("Stream") {
            ("a stream", 0..=i64::from(limits::STREAMS) - 1)
        } else {
            return Ok(());
        };
        if !scalars.iter().all(|&bits| range.contains(&sign_extend(bits, 32))) {
            self.report.error(span, format!("{what} must be from {} to {}", range.start(), range.end()));
        }
        Ok(())
    }

    fn check_interpolant(&mut self, argument: ExprId) {
        let expr = self.expr(argument);
        let is_input = self.root(argument).is_some_and(|root| root.mode == Mode::In);
        self.error_if(!is_input, expr.span, "only an input of the fragment shader can be interpolated");
        let is_swizzled = matches!(expr.kind, ExprKind::Swizzle(..)) && !self.reaches(440, NEVER);
        self.error_if(is_swizzled, expr.span, "before GLSL 4.40, what is interpolated cannot have a swizzle");
    }

    fn check_image_access(&mut self, name: Name, image: ExprId) {
        let name = &self.names[name];
        let forbidden = match name {
            "imageLoad" | "imageAtomicLoad" | "sparseImageLoadARB" => Access::WRITEONLY,
            "imageStore" | "imageAtomicStore" => Access::READONLY,
            _ if name.starts_with("imageAtomic") => Access::READONLY | Access::WRITEONLY,
            _ => return,
        };
        let Some(root) = self.root(image) else { return };
        let offending = root.access & forbidden;
        if !offending.is_empty() {
            let word = if offending.contains(Access::READONLY) { "readonly" } else { "writeonly" };
            self.report.error(self.expr(image).span, format!("`{name}` cannot take an image that is `{word}`"));
        }
    }

    /// The functions that no row of a table can describe.
    #[inline]
    pub(super) fn special_call(&mut self, name: Name, span: Span) -> Option<Result<ExprId>> {
        let special = match &self.names[name] {
            "ftransform" => Self::fixed_transform,
            "debugPrintfEXT" => Self::print,
            "coopMatLoad" => Self::matrix_load,
            "coopMatStore" => Self::matrix_store,
            "coopMatMulAdd" => Self::matrix_multiply_add,
            _ => return None,
        };
        let is_replaced = !self.functions.named(name).is_empty();
        if is_replaced { None } else { Some(special(self, span)) }
    }

    fn fixed_transform(&mut self, start: Span) -> Result<ExprId> {
        self.expect(Punct::LeftParen)?;
        self.expect(Punct::RightParen)?;
        let span = self.cursor.since(start);
        let mut look_up = |text| {
            let name = self.names.intern(text);
            self.look_up(name)
        };
        let matrix = look_up("gl_ModelViewProjectionMatrix");
        let vertex = look_up("gl_Vertex");
        let (Some(Symbol::Variable(matrix)), Some(Symbol::Variable(vertex))) = (matrix, vertex) else {
            return Err(self.refuse(FIXED_FUNCTION.only(Stages::VERTEX), span, &"`ftransform`"));
        };
        let matrix = self.variable(matrix, span);
        let vertex = self.variable(vertex, span);
        self.binary(BinaryOp::Mul, matrix, vertex)
    }

    fn print(&mut self, start: Span) -> Result<ExprId> {
        self.require(with(&[EXT_debug_printf]), start, "`debugPrintfEXT`");
        self.expect(Punct::LeftParen)?;
        let Kind::String(text) = self.cursor.peek().kind else { return Err(self.expected("a format string")) };
        self.cursor.bump();
        self.shader.strings.push(unescape(&self.names[text]));
        let format = self.shader.strings.len() as u32 - 1;
        let mut arguments = Vec::new();
        while self.cursor.eat(Punct::Comma) {
            let argument = self.assignment()?;
            if !matches!(self.type_of(argument), Type::Vector(..)) {
                return self.fail(self.expr(argument).span, "only scalars and vectors can be printed");
            }
            arguments.push(self.read(argument)?);
        }
        self.expect(Punct::RightParen)?;
        let list = self.tree.add_list(&arguments);
        Ok(self.add(ExprKind::Print(format, list), TypeId::VOID, self.cursor.since(start), ExprFlags::empty()))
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
