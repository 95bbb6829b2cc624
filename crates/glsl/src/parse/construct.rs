//! Constructors and initialisers: GLSL 4.60 sections 4.1.11 and 5.4.

use ir::{ImageKind, ImageType, Scalar, Type, TypeId};
use source::Span;

use super::Parser;
use super::expression::Arguments;
use crate::dialect::since;
use crate::features::{NULL_INITIALIZERS, PACK_420, V120};
use crate::limits;
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::token::Punct;
use crate::tree::{ExprId, ExprKind};

impl Parser<'_> {
    pub(super) fn constructor(&mut self) -> Result<ExprId> {
        let start = self.cursor.peek().span;
        let ty = self.type_specifier()?;
        if self.is_array(ty) {
            self.require(V120, self.cursor.since(start), "a constructor of an array");
        }
        let arguments = self.arguments()?;
        self.construct(ty, arguments, self.cursor.since(start))
    }

    fn construct(&mut self, ty: TypeId, arguments: Arguments, span: Span) -> Result<ExprId> {
        for &argument in &arguments {
            self.read(argument)?;
        }
        let ty = self.as_handles(ty);
        let target = self.types()[ty];
        match target {
            Type::Array { .. } | Type::Struct(_) if !self.is_opaque(ty) => return self.aggregate(ty, arguments, span),
            _ if self.is_address_cast(target, &arguments) || self.is_handle_cast(target, &arguments) => {}
            Type::CooperativeMatrix(matrix) if self.makes_matrix(matrix, &arguments) => {}
            Type::Vector(..) | Type::Matrix { .. } => self.check_components(ty, &arguments, span)?,
            Type::Image(combined) if self.combines_into(combined, &arguments) => {}
            _ => {
                let message =
                    format!("`{}` cannot be constructed from ({})", self.type_name(ty), self.type_list(&arguments));
                return self.fail(span, message);
            }
        }
        Ok(self.constructed(ty, &arguments, span))
    }

    /// Whether this converts a buffer reference to or from another, a `uint64_t` or a `uvec2`, or one of those to a scene.
    fn is_address_cast(&self, target: Type, arguments: &[ExprId]) -> bool {
        let &[argument] = arguments else { return false };
        let is_address =
            |ty| matches!(ty, Type::Reference(_) | Type::Vector(Scalar::U64, 1) | Type::Vector(Scalar::U32, 2));
        match (target, self.type_of(argument)) {
            (Type::AccelerationStructure, other) => is_address(other),
            (Type::Reference(_), other) | (other, Type::Reference(_)) => is_address(other),
            _ => false,
        }
    }

    /// Whether the arguments are a texture and a sampler that make up `combined`.
    fn combines_into(&self, combined: ImageType, arguments: &[ExprId]) -> bool {
        let &[texture, sampler] = arguments else { return false };
        combined.kind == ImageKind::Sampler
            && self.type_of(texture) == Type::Image(ImageType { kind: ImageKind::Texture, shadow: false, ..combined })
            && matches!(self.type_of(sampler), Type::Sampler { .. })
    }

    fn constructed(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        let list = self.tree.add_list(arguments);
        // Neither a matrix nor a handle can be a constant.
        let is_object = matches!(self.types()[ty], Type::CooperativeMatrix(_) | Type::Handle(_));
        let flags =
            if is_object { ExprFlags::PURE & self.common_flags(arguments) } else { self.common_flags(arguments) };
        let is_small = !self.is_array(ty);
        self.add(ExprKind::Construct(list), ty, span, if is_small { flags } else { flags - ExprFlags::EAGER })
    }

    fn check_components(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<()> {
        let needed = self.types().scalar_count(ty);
        let mut given = 0;
        let is_matrix = |ty| matches!(ty, Type::Matrix { .. });
        for &argument in arguments {
            let own = self.expr(argument).ty;
            let own_span = self.expr(argument).span;
            if self.types()[own].scalar().is_none() {
                let message = format!("`{}` cannot be constructed from `{}`", self.type_name(ty), self.type_name(own));
                return self.fail(own_span, message);
            }
            if given >= needed {
                let message = format!("`{}` has all its components before this argument", self.type_name(ty));
                return self.fail(own_span, message);
            }
            if is_matrix(self.types()[ty]) && is_matrix(self.types()[own]) {
                self.require(since(120, 100), span, "constructing a matrix from a matrix");
                if arguments.len() > 1 {
                    return self.fail(own_span, "a matrix must be the only argument here");
                }
                return Ok(());
            }
            given += self.types().scalar_count(own);
        }
        if given < needed && given != 1 {
            let message = format!("`{}` needs {needed} components, but is given {given}", self.type_name(ty));
            return self.fail(span, message);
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
            let message =
                format!("`{}` needs {} values, but is given {}", self.type_name(ty), needed.max(1), parts.len());
            return self.fail(span, message);
        }
        if self.types().scalar_count(ty) > limits::VALUE_SCALARS {
            let message = format!("this constructs more than the limit of {} scalars", limits::VALUE_SCALARS);
            return self.fail(span, message);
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
        if self.cursor.at(Punct::LeftBrace) {
            return self.nested(|this| this.initializer_list(ty));
        }
        let value = self.assignment()?;
        let ty = self.sized_like(ty, self.expr(value).ty);
        self.coerce(value, ty, "the declared type")
    }

    /// The value of `{}`.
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
        let start = self.cursor.bump().span;
        if self.cursor.eat(Punct::RightBrace) {
            self.require(NULL_INITIALIZERS, start, "an empty initialiser");
            return self.zero(ty, self.cursor.since(start));
        }
        self.require(PACK_420, start, "an initialiser list");
        let mut parts = Arguments::new();
        while parts.is_empty() || !self.cursor.eat(Punct::RightBrace) {
            let part = match self.types().elements(ty) {
                Some((element, _)) => Some(element),
                None => self.types().fields(ty).get(parts.len()).map(|field| field.ty),
            };
            let Some(part) = part else {
                let message = format!("`{}` has no part for this to initialise", self.type_name(ty));
                return self.fail(self.cursor.peek().span, message);
            };
            parts.push(self.initializer(part)?);
            if !self.cursor.eat(Punct::Comma) && !self.cursor.at(Punct::RightBrace) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        self.aggregate(ty, parts, self.cursor.since(start))
    }
}
