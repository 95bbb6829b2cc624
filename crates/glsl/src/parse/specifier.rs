//! Types as the source writes them: names, structs and array sizes.

use ir::{Decorations, Field, StructType, Type, TypeId, Types};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use source::Span;

use super::Parser;
use super::layout::Keys;
use super::qualifier::Words;
use super::scope::Symbol;
use crate::dialect::since;
use crate::features::ARRAYS_OF_ARRAYS;
use crate::keywords::Keyword;
use crate::limits;
use crate::names::Name;
use crate::report::Result;
use crate::token::{Kind, Punct};
use crate::tree::{Expr, ExprKind};

/// A name being declared, with its whole type.
#[derive(Clone, Copy)]
pub(super) struct Declarator {
    pub name: Name,
    pub ty: TypeId,
    pub span: Span,
}

impl Parser<'_> {
    pub(super) fn type_specifier(&mut self) -> Result<TypeId> {
        let base = match self.eat_keyword(Keyword::Struct) {
            true => self.nested(Self::struct_definition)?,
            false => self.type_name_specifier()?,
        };
        if self.at(Punct::LeftBracket) {
            self.require(since(120, 100), self.peek().span, "an array size after a type");
        }
        self.array_sizes(base)
    }

    pub(super) fn type_name_specifier(&mut self) -> Result<TypeId> {
        let token = self.peek();
        let ty = match token.kind {
            Kind::Type(ty) => ty,
            Kind::Identifier(name) => match self.look_up(name) {
                Some(Symbol::Type(ty)) => ty,
                Some(_) => return self.fail(token.span, format!("`{}` is not a type", &self.names[name])),
                None => return Err(self.undeclared(name, token.span, "type")),
            },
            _ => return Err(self.expected("a type")),
        };
        self.bump();
        Ok(ty)
    }

    pub(super) fn declarator(&mut self, base: TypeId) -> Result<Declarator> {
        let (name, span) = self.identifier()?;
        Ok(Declarator { name, ty: self.array_sizes(base)?, span })
    }

    /// Wraps `element` in an array for each `[…]` that follows.
    #[inline]
    pub(super) fn array_sizes(&mut self, element: TypeId) -> Result<TypeId> {
        if self.at(Punct::LeftBracket) { self.arrays_of(element) } else { Ok(element) }
    }

    fn arrays_of(&mut self, element: TypeId) -> Result<TypeId> {
        let start = self.peek().span;
        let mut lengths = SmallVec::<[u32; 2]>::new();
        while self.eat(Punct::LeftBracket) {
            lengths.push(if self.at(Punct::RightBracket) { 0 } else { self.array_size()? });
            self.expect(Punct::RightBracket)?;
        }
        let span = self.since(start);
        if lengths.len() > 1 || self.is_array(element) {
            self.require(ARRAYS_OF_ARRAYS, span, "an array of arrays");
        }
        if element == TypeId::VOID {
            return self.fail(span, "there are no arrays of `void`");
        }
        let kept = lengths.iter().rev().take(limits::TYPE_NESTING as usize + 1);
        let ty = kept.fold(element, |element, &length| self.shader.types.array(element, length));
        self.within_limits(ty, span)
    }

    fn array_size(&mut self) -> Result<u32> {
        let size = self.nested(Self::conditional)?;
        let value = self.integer(size, "an array's size")?;
        let Expr { kind, span, .. } = self.expr(size);
        self.forbid(
            !self.is_es() && matches!(kind, ExprKind::Sequence(items) if self.tree.list(items).len() > 1),
            span,
            "an array's size cannot have a comma",
        );
        let length = value.clamp(1, u32::MAX.into()) as u32;
        if self.is_fixed(size) {
            return if value > 0 {
                Ok(length)
            } else {
                self.fail(span, format!("an array's size must be positive, not {value}"))
            };
        }
        // The defaults of specialisation constants are often mere placeholders.
        if value <= 0 {
            self.report
                .warning(span, format!("with these specialisation constants the size is {value}; 1 is used instead"));
        }
        self.specialized_lengths.push(length);
        Ok(length)
    }

    pub(super) fn within_limits(&mut self, ty: TypeId, span: Span) -> Result<TypeId> {
        let (depth, members) = extent(self.types(), ty);
        let passed = match () {
            () if depth > limits::TYPE_NESTING => format!("{} levels of nesting", limits::TYPE_NESTING),
            () if members > limits::TYPE_MEMBERS => format!("{} members", limits::TYPE_MEMBERS),
            () if self.types().scalar_count(ty).max(self.types().count(ty, &|_| 1)) > limits::TYPE_SCALARS => {
                format!("{} scalars", limits::TYPE_SCALARS)
            }
            () => return Ok(ty),
        };
        self.fail(span, format!("this type passes the limit of {passed}"))
    }

    pub(super) fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.types()[ty], Type::Array { .. })
    }

    /// Whether any of an array's sizes is left out.
    pub(super) fn is_unsized(&self, mut ty: TypeId) -> bool {
        while let Type::Array { element, length } = self.types()[ty] {
            if length == 0 {
                return true;
            }
            ty = element;
        }
        false
    }

    /// What an array holds; any other type is left as it is.
    pub(super) fn element_type(&self, ty: TypeId) -> TypeId {
        if let Type::Array { element, .. } = self.types()[ty] { element } else { ty }
    }

    /// What an array holds in the end.
    pub(super) fn base_type(&self, ty: TypeId) -> Type {
        self.types()[self.types().without_arrays(ty)]
    }

    fn struct_definition(&mut self) -> Result<TypeId> {
        let start = self.previous_span();
        let name = if self.at(Punct::LeftBrace) { None } else { Some(self.identifier()?) };
        self.expect(Punct::LeftBrace)?;
        let mut fields = Vec::new();
        let mut taken = FxHashSet::default();
        while fields.is_empty() || !self.eat(Punct::RightBrace) {
            let qualifiers = self.qualifiers()?;
            self.admit(&qualifiers, Words::PRECISION.with(&[Keyword::Precise]), Keys::NONE, "a member of a struct");
            let is_definition = self.peek().kind == Kind::Keyword(Keyword::Struct);
            let may_nest = !self.reaches(120, 100);
            self.forbid(is_definition && !may_nest, self.peek().span, "a struct cannot be defined inside another");
            for member in self.member_declarators()? {
                self.forbid(self.is_unsized(member.ty), member.span, "an array in a struct needs a size");
                let is_counter = self.base_type(member.ty) == Type::AtomicCounter;
                self.forbid(is_counter, member.span, "a struct cannot hold an atomic counter");
                let decorations = self.common_decorations(&qualifiers, member);
                self.check_name(member.name, member.span);
                self.add_field(&mut fields, &mut taken, member, decorations)?;
            }
        }
        let text = name.map_or("", |(name, _)| &self.names[name]).into();
        let ty = self.add_struct(StructType { name: text, fields, ..StructType::default() });
        self.within_limits(ty, start)?;
        if let Some((name, span)) = name {
            let is_function =
                self.scopes.is_global() && self.functions.contains_key(&name) && self.scopes.get(name).is_none();
            self.forbid(is_function, span, "a function already has this name");
            self.declare(name, span, Symbol::Type(ty));
        }
        Ok(ty)
    }

    /// One line of a struct or block, after its qualifiers.
    pub(super) fn member_declarators(&mut self) -> Result<SmallVec<[Declarator; 2]>> {
        let base = self.type_specifier()?;
        if base == TypeId::VOID {
            return self.fail(self.previous_span(), "a member cannot be `void`");
        }
        let mut members = smallvec::smallvec![self.declarator(base)?];
        while self.eat(Punct::Comma) {
            members.push(self.declarator(base)?);
        }
        self.end_statement().map(|()| members)
    }

    pub(super) fn add_field(
        &mut self,
        fields: &mut Vec<Field>,
        taken: &mut FxHashSet<Name>,
        member: Declarator,
        decorations: Decorations,
    ) -> Result<()> {
        let name = &self.names[member.name];
        if fields.len() == limits::TYPE_MEMBERS as usize {
            return self.fail(member.span, format!("this type passes the limit of {} members", fields.len()));
        }
        if !taken.insert(member.name) {
            self.report.error(member.span, format!("there is already a member called `{name}`"));
        }
        fields.push(Field { name: name.into(), ty: member.ty, decorations });
        Ok(())
    }

    /// A definition that an earlier unit of the stage has too is the same type.
    pub(super) fn add_struct(&mut self, definition: StructType) -> TypeId {
        let types = &mut self.shader.types;
        let earlier = types.structs.iter().take(self.first_struct).find(|&(_, earlier)| *earlier == definition);
        match earlier.map(|(id, _)| id) {
            Some(id) => types.intern(Type::Struct(id)),
            None => types.add_struct(definition),
        }
    }
}

/// How deep a type nests, and how many members it has if each array counts once.
fn extent(types: &Types, ty: TypeId) -> (u32, u32) {
    let (depth, members) = match types[ty] {
        Type::Array { element, .. } => extent(types, element),
        Type::Struct(id) => types[id].fields.iter().fold((0, 0), |(depth, members), field| {
            let inner = if members > limits::TYPE_MEMBERS { (0, 0) } else { extent(types, field.ty) };
            (inner.0.max(depth), members + inner.1 + 1)
        }),
        _ => return (0, 0),
    };
    (depth + 1, members)
}
