//! Constructors and initialisers: GLSL 4.60 sections 4.1.11 and 5.4.

use ir::{ImageKind, ImageType, Scalar, Type, TypeId};
use source::Span;

use super::Parser;
use super::expression::Arguments;
use crate::dialect::since;
use crate::features::{NULL_INITIALIZERS, PACK_420, V120};
use crate::limits;
use crate::report::Result;
use crate::token::Punct;
use crate::tree::{ExprId, ExprKind, Traits};

impl Parser<'_> {
    pub(super) fn constructor(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        let ty = self.type_specifier()?;
        if self.is_array(ty) {
            self.require(V120, self.since(start), "a constructor of an array");
        }
        let arguments = self.arguments()?;
        self.construct(ty, arguments, self.since(start))
    }

    fn construct(&mut self, ty: TypeId, arguments: Arguments, span: Span) -> Result<ExprId> {
        arguments.iter().try_for_each(|&argument| self.read(argument).map(drop))?;
        let first = arguments.first().map_or(Type::Void, |&first| self.type_of(first));
        let is_address =
            |ty| matches!(ty, Type::Reference(_) | Type::Vector(Scalar::U64, 1) | Type::Vector(Scalar::U32, 2));
        match (self.types()[ty], first) {
            (Type::Array { .. } | Type::Struct(_), _) if !self.is_opaque(ty) => {
                return self.aggregate(ty, arguments, span);
            }
            (target @ Type::Reference(_), _) | (target, Type::Reference(_))
                if arguments.len() == 1 && is_address(target) && is_address(first) => {}
            (Type::Vector(..) | Type::Matrix { .. }, _) => self.check_components(ty, &arguments, span)?,
            (Type::Image(combined), Type::Image(texture))
                if combined.kind == ImageKind::Sampler
                    && texture == (ImageType { kind: ImageKind::Texture, shadow: false, ..combined })
                    && matches!(arguments[..], [_, sampler] if matches!(self.type_of(sampler), Type::Sampler { .. })) =>
                {}
            _ => {
                return self.fail(
                    span,
                    format!("`{}` cannot be constructed from ({})", self.type_name(ty), self.type_list(&arguments)),
                );
            }
        }
        Ok(self.constructed(ty, &arguments, span))
    }

    fn constructed(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        let list = self.tree.add_list(arguments);
        let traits = self.common_traits(arguments);
        let is_small = !self.is_array(ty);
        self.add(ExprKind::Construct(list), ty, span, if is_small { traits } else { traits - Traits::EAGER })
    }

    fn check_components(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<()> {
        let needed = self.types().scalar_count(ty);
        let mut given = 0;
        let is_matrix = |ty| matches!(ty, Type::Matrix { .. });
        for &argument in arguments {
            let own = self.expr(argument).ty;
            let own_span = self.expr(argument).span;
            if self.types()[own].scalar().is_none() {
                return self.fail(
                    own_span,
                    format!("`{}` cannot be constructed from `{}`", self.type_name(ty), self.type_name(own)),
                );
            }
            if given >= needed {
                return self
                    .fail(own_span, format!("`{}` has all its components before this argument", self.type_name(ty)));
            }
            if is_matrix(self.types()[ty]) && is_matrix(self.types()[own]) {
                self.require(since(120, 100), span, "constructing a matrix from a matrix");
                return if arguments.len() == 1 {
                    Ok(())
                } else {
                    self.fail(own_span, "a matrix must be the only argument here")
                };
            }
            given += self.types().scalar_count(own);
        }
        if given < needed && given != 1 {
            return self
                .fail(span, format!("`{}` needs {needed} components, but is given {given}", self.type_name(ty)));
        }
        Ok(())
    }

    /// A value made of one argument for each element, column, component or member.
    fn aggregate(&mut self, mut ty: TypeId, mut parts: Arguments, span: Span) -> Result<ExprId> {
        if let (Type::Array { element, length }, Some(&first)) = (self.types()[ty], parts.first()) {
            let element = self.sized_like(element, self.expr(first).ty);
            ty = self.shader.types.array(element, if length == 0 { parts.len() as u32 } else { length });
        }
        let elements = self.types().elements(ty);
        let needed = elements.map_or(self.types().fields(ty).len(), |(_, count)| count as usize);
        if parts.len() != needed || parts.is_empty() {
            return self.fail(
                span,
                format!("`{}` needs {} values, but is given {}", self.type_name(ty), needed.max(1), parts.len()),
            );
        }
        if self.types().scalar_count(ty) > limits::VALUE_SCALARS {
            return self
                .fail(span, format!("this constructs more than the limit of {} scalars", limits::VALUE_SCALARS));
        }
        for (position, part) in parts.iter_mut().enumerate() {
            *part = match elements {
                Some((element, _)) => self.coerce(*part, element, "an element")?,
                None => self.coerce(*part, self.types().fields(ty)[position].ty, "the member")?,
            };
        }
        Ok(self.constructed(ty, &parts, span))
    }

    /// `ty`, with the sizes that it leaves out taken from `model`.
    fn sized_like(&mut self, ty: TypeId, model: TypeId) -> TypeId {
        let (Type::Array { element, length }, Type::Array { element: inner, length: given }) =
            (self.types()[ty], self.types()[model])
        else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.shader.types.array(element, if length == 0 { given } else { length })
    }

    /// What follows the `=` of a declaration. Its type is `ty` with every size filled in.
    pub(super) fn initializer(&mut self, ty: TypeId) -> Result<ExprId> {
        if self.at(Punct::LeftBrace) {
            return self.nested(|this| this.initializer_list(ty));
        }
        let value = self.assignment()?;
        let ty = self.sized_like(ty, self.expr(value).ty);
        self.coerce(value, ty, "the declared type")
    }

    fn zero(&mut self, ty: TypeId, span: Span) -> Result<ExprId> {
        let parts = match self.types()[ty] {
            _ if self.is_opaque(ty) || self.is_unsized(ty) => {
                return self.fail(span, format!("`{}` cannot have an empty initialiser", self.type_name(ty)));
            }
            Type::Array { element, length } => smallvec::smallvec![self.zero(element, span)?; length as usize],
            Type::Struct(id) => (0..self.types()[id].fields.len())
                .map(|member| self.zero(self.types()[id].fields[member].ty, span))
                .collect::<Result<_>>()?,
            other => {
                let zero = self.literal(0, TypeId::vector(other.scalar().unwrap_or(Scalar::U64), 1), span);
                return Ok(self.constructed(ty, &[zero], span));
            }
        };
        self.aggregate(ty, parts, span)
    }

    fn initializer_list(&mut self, ty: TypeId) -> Result<ExprId> {
        let start = self.bump().span;
        if self.eat(Punct::RightBrace) {
            self.require(NULL_INITIALIZERS, start, "an empty initialiser");
            return self.zero(ty, self.since(start));
        }
        self.require(PACK_420, start, "an initialiser list");
        let mut parts = Arguments::new();
        while parts.is_empty() || !self.eat(Punct::RightBrace) {
            let member = || self.types().fields(ty).get(parts.len()).map(|field| field.ty);
            let Some(part) = self.types().elements(ty).map(|(element, _)| element).or_else(member) else {
                return self
                    .fail(self.peek().span, format!("`{}` has no part for this to initialise", self.type_name(ty)));
            };
            parts.push(self.initializer(part)?);
            if !self.eat(Punct::Comma) && !self.at(Punct::RightBrace) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        self.aggregate(ty, parts, self.since(start))
    }
}
