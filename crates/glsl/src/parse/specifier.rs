//! Types as the source writes them: names, structs and array sizes.

use ir::{Decorations, Field, StructType, Type, TypeId, Types};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use source::Span;

use super::Parser;
use super::scope::Symbol;
use crate::dialect::since;
use crate::features::ARRAYS_OF_ARRAYS;
use crate::keyword::Keyword;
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
        let base = if self.cursor.eat_keyword(Keyword::Struct) {
            self.nested(Self::struct_definition)?
        } else {
            self.type_name_specifier()?
        };
        if self.cursor.at(Punct::LeftBracket) {
            self.require(since(120, 100), self.cursor.peek().span, "an array size after a type");
        }
        self.array_sizes(base)
    }

    pub(super) fn type_name_specifier(&mut self) -> Result<TypeId> {
        let token = self.cursor.peek();
        let ty = match token.kind {
            Kind::Type(ty) => ty,
            Kind::Keyword(Keyword::Coopmat) => return self.matrix_type_specifier(),
            Kind::Identifier(name) => match self.look_up(name) {
                Some(Symbol::Type(ty)) => ty,
                Some(_) => return self.fail(token.span, format!("`{}` is not a type", &self.names[name])),
                None => return Err(self.undeclared(name, token.span, "type")),
            },
            _ => return Err(self.expected("a type")),
        };
        self.cursor.bump();
        Ok(ty)
    }

    pub(super) fn declarator(&mut self, base: TypeId) -> Result<Declarator> {
        let (name, span) = self.identifier()?;
        Ok(Declarator { name, ty: self.array_sizes(base)?, span })
    }

    /// Wraps `element` in an array for each `[…]` that follows.
    #[inline]
    pub(super) fn array_sizes(&mut self, element: TypeId) -> Result<TypeId> {
        if self.cursor.at(Punct::LeftBracket) { self.arrays_of(element) } else { Ok(element) }
    }

    fn arrays_of(&mut self, element: TypeId) -> Result<TypeId> {
        let start = self.cursor.peek().span;
        let mut lengths = SmallVec::<[u32; 2]>::new();
        while self.cursor.eat(Punct::LeftBracket) {
            lengths.push(if self.cursor.at(Punct::RightBracket) { 0 } else { self.array_size()? });
            self.expect(Punct::RightBracket)?;
        }
        let span = self.cursor.since(start);
        if lengths.len() > 1 || self.is_array(element) {
            self.require(ARRAYS_OF_ARRAYS, span, "an array of arrays");
        }
        if element == TypeId::VOID {
            return self.fail(span, "there are no arrays of `void`");
        }
        // One level past the limit is enough for the error.
        let mut ty = element;
        for &length in lengths.iter().rev().take(limits::TYPE_NESTING as usize + 1) {
            ty = self.shader.types.array(ty, length);
        }
        self.within_limits(ty, span)
    }

    fn array_size(&mut self) -> Result<u32> {
        let size = self.nested(Self::conditional)?;
        let value = self.integer(size, "an array's size")?;
        let Expr { kind, span, .. } = self.expr(size);
        let has_comma = matches!(kind, ExprKind::Sequence(items) if self.tree.list(items).len() > 1);
        self.error_if(has_comma && !self.is_es(), span, "an array's size cannot have a comma");
        let length = value.clamp(1, u32::MAX.into()) as u32;
        if self.is_fixed(size) {
            if value <= 0 {
                return self.fail(span, format!("an array's size must be positive, not {value}"));
            }
            return Ok(length);
        }
        // The defaults of specialisation constants are often mere placeholders.
        if value <= 0 {
            let message = format!("with these specialisation constants the size is {value}; 1 is used instead");
            self.report.warning(span, message);
        }
        self.type_table.note_specialized_length(length);
        Ok(length)
    }

    pub(super) fn within_limits(&mut self, ty: TypeId, span: Span) -> Result<TypeId> {
        let types = self.types();
        let Complexity { depth, members } = complexity(types, ty);
        let passed = if depth > limits::TYPE_NESTING {
            format!("{} levels of nesting", limits::TYPE_NESTING)
        } else if members > limits::TYPE_MEMBERS {
            format!("{} members", limits::TYPE_MEMBERS)
        } else if types.scalar_count(ty).max(types.count(ty, &|_| 1)) > limits::TYPE_SCALARS {
            format!("{} scalars", limits::TYPE_SCALARS)
        } else {
            return Ok(ty);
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
        let start = self.cursor.previous_span();
        let name = if self.cursor.at(Punct::LeftBrace) { None } else { Some(self.identifier()?) };
        self.expect(Punct::LeftBrace)?;
        let mut fields = Vec::new();
        let mut taken = FxHashSet::default();
        while fields.is_empty() || !self.cursor.eat(Punct::RightBrace) {
            let qualifiers = self.qualifiers()?;
            let is_definition = self.cursor.at_keyword(Keyword::Struct);
            let may_nest = !self.reaches(120, 100);
            self.error_if(
                is_definition && !may_nest,
                self.cursor.peek().span,
                "a struct cannot be defined inside another",
            );
            let members = self.member_declarators()?;
            self.check_member_qualifiers(&qualifiers, members[0]);
            for member in members {
                self.error_if(self.is_unsized(member.ty), member.span, "an array in a struct needs a size");
                let is_counter = self.base_type(member.ty) == Type::AtomicCounter;
                self.error_if(is_counter, member.span, "a struct cannot hold an atomic counter");
                let decorations = self.common_decorations(&qualifiers, member);
                self.check_name(member.name, member.span);
                self.add_field(&mut fields, &mut taken, member, decorations)?;
            }
        }
        let text = name.map_or("", |(name, _)| &self.names[name]).into();
        let ty = self
            .type_table
            .add_struct(StructType { name: text, fields, ..StructType::default() }, &mut self.shader.types);
        self.within_limits(ty, start)?;
        if let Some((name, span)) = name {
            let is_function =
                self.scopes.is_global() && !self.functions.named(name).is_empty() && self.scopes.get(name).is_none();
            self.error_if(is_function, span, "a function already has this name");
            self.declare(name, span, Symbol::Type(ty));
        }
        Ok(ty)
    }

    /// One line of a struct or block, after its qualifiers.
    pub(super) fn member_declarators(&mut self) -> Result<SmallVec<[Declarator; 2]>> {
        let base = self.type_specifier()?;
        let base = self.as_handles(base);
        if base == TypeId::VOID {
            return self.fail(self.cursor.previous_span(), "a member cannot be `void`");
        }
        if self.base_type(base) == Type::RayQuery {
            return self.fail(self.cursor.previous_span(), "a member cannot be a ray query");
        }
        let mut members = smallvec::smallvec![self.declarator(base)?];
        while self.cursor.eat(Punct::Comma) {
            members.push(self.declarator(base)?);
        }
        self.end_statement()?;
        Ok(members)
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
}

/// What the limits on a type are about.
#[derive(Default)]
struct Complexity {
    /// Arrays and structs inside one another.
    depth: u32,
    /// At any depth, with each array counted once. Counting stops past the limit.
    members: u32,
}

fn complexity(types: &Types, ty: TypeId) -> Complexity {
    let mut inside = Complexity::default();
    match types[ty] {
        Type::Array { element, .. } => inside = complexity(types, element),
        Type::Struct(id) => {
            for field in &types[id].fields {
                if inside.members > limits::TYPE_MEMBERS {
                    break;
                }
                let member = complexity(types, field.ty);
                inside.depth = inside.depth.max(member.depth);
                inside.members += 1 + member.members;
            }
        }
        _ => return inside,
    }
    Complexity { depth: inside.depth + 1, ..inside }
}
