//! Declarations: telling their kinds apart, and those of variables. GLSL 4.60 sections 4.1 to 4.3.

use ir::{Decorations, Measure, Mode, Stage, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::{Key, Keys};
use super::qualifier::{Qualifiers, Words};
use super::scope::Symbol;
use super::specifier::Declarator;
use crate::dialect::{NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;
use crate::keywords::Keyword;
use crate::report::{Reported, Result};
use crate::token::{Kind, Punct};
use crate::tree::{ExprId, Facts, Stmt, StmtKind, Variable, VariableId};
use crate::{flow, number};

const PLAIN: Words = Words::PRECISION.with(&[Keyword::Const, Keyword::Precise, Keyword::NonUniform]);

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        }
        self.attributes()?;
        let mut prologue = std::mem::take(&mut self.tree.prologue);
        let result = self.declaration(&mut prologue);
        self.tree.prologue = prologue;
        result
    }

    pub(super) fn declaration(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.eat_keyword(Keyword::Precision) {
            return self.precision_statement();
        }
        let start = self.peek().span;
        let qualifiers = self.qualifiers()?;
        match (self.peek().kind, self.ahead(1).kind) {
            _ if qualifiers.is_empty() => {}
            (Kind::Punct(Punct::Semicolon), _) => return self.default_declaration(&qualifiers, start),
            (Kind::Identifier(_), Kind::Punct(Punct::LeftBrace)) => return self.block(&qualifiers),
            (Kind::Identifier(_), Kind::Punct(Punct::Semicolon)) if qualifiers.item(Key::Reference).is_some() => {
                return self.block(&qualifiers);
            }
            (Kind::Identifier(name), Kind::Punct(Punct::Semicolon | Punct::Comma))
                if !matches!(self.scopes.get(name), Some(Symbol::Type(_))) =>
            {
                return self.requalify(&qualifiers);
            }
            _ => {}
        }
        let base = self.type_specifier()?;
        if self.eat(Punct::Semicolon) {
            self.empty_declaration(&qualifiers, base, start);
            return Ok(());
        }
        if self.ahead(1).is(Punct::LeftParen) {
            return self.function(&qualifiers, base);
        }
        loop {
            let declarator = self.declarator(base)?;
            self.variable_declaration(&qualifiers, declarator, statements)?;
            if !self.eat(Punct::Comma) {
                return self.end_statement();
            }
        }
    }

    /// A type with no name after it, which defines a struct or sets the offset of the next atomic counter.
    fn empty_declaration(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span) {
        match self.types()[ty] {
            Type::AtomicCounter => self.default_counter_offset(qualifiers),
            Type::Struct(_) => {
                self.admit(qualifiers, Words::STORAGE.with(&[Keyword::Const]), Keys::NONE, "a struct type")
            }
            _ => self.forbid(self.is_es() && self.is_unsized(ty), span, "this array needs a size"),
        }
    }

    /// `invariant a, b;` or `precise a, b;`.
    fn requalify(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let invariant = qualifiers.has(Keyword::Invariant);
        let precise = qualifiers.has(Keyword::Precise);
        if !invariant && !precise {
            return self.type_specifier().map(drop);
        }
        self.admit(qualifiers, Words::of(&[Keyword::Invariant, Keyword::Precise]), Keys::NONE, "an existing variable");
        loop {
            let (name, span) = self.identifier()?;
            let (id, member) = match self.look_up(name) {
                Some(Symbol::Variable(id)) => (id, None),
                Some(Symbol::Member(id, member)) => (id, Some(member as usize)),
                Some(_) => return self.fail(span, format!("`{}` is not a variable", &self.names[name])),
                None => return Err(self.undeclared(name, span, "variable")),
            };
            let Variable { mode, facts, ty, .. } = self.tree.variables[id];
            self.forbid(self.scopes.own(name).is_none(), span, "a variable gains a qualifier only in its own scope");
            let is_late = facts.contains(Facts::USED) && member.is_none();
            self.forbid(is_late, span, "a variable cannot gain a qualifier after it is used");
            if invariant {
                self.check_invariant(mode, span);
                let is_facing = &self.names[name] == "gl_FrontFacing";
                self.forbid(is_facing && self.is_es(), span, "`gl_FrontFacing` cannot be invariant");
            }
            let decorations = match (member, self.types()[ty]) {
                (Some(member), Type::Struct(block)) => &mut self.shader.types[block].fields[member].decorations,
                _ => &mut self.tree.variables[id].decorations,
            };
            decorations.invariant |= invariant;
            decorations.precise |= precise;
            if !self.eat(Punct::Comma) {
                return self.end_statement();
            }
        }
    }

    /// The mode that the storage qualifier of a global declaration gives.
    pub(super) fn global_mode(&mut self, qualifiers: &Qualifiers, span: Span) -> Mode {
        let Some(storage) = qualifiers.storage() else { return Mode::Temp };
        let in_out = V130.or(&[ARB_explicit_attrib_location, ARB_separate_shader_objects]).only(Stages::GRAPHICS);
        let is_fragment = self.dialect.stage == Stage::Fragment;
        let (mode, gate) = match storage {
            Keyword::Attribute => (Mode::In, ALWAYS.only(Stages::VERTEX)),
            Keyword::Varying if is_fragment => (Mode::In, ALWAYS),
            Keyword::Varying if self.dialect.is_compatibility() => (Mode::Out, ALWAYS.only(Stages::GRAPHICS)),
            Keyword::Varying => (Mode::Out, ALWAYS.only(Stages::VERTEX | Stages::FRAGMENT)),
            Keyword::In => (Mode::In, in_out.or(&[ARB_fragment_coord_conventions])),
            Keyword::Out => (Mode::Out, in_out),
            Keyword::InOut => (Mode::Out, if self.allows(V130) { FRAMEBUFFER_FETCH } else { V130 }),
            Keyword::Buffer => (Mode::Ssbo, ALWAYS),
            Keyword::Shared => (Mode::Shared, ALWAYS.only(Stages::COMPUTE)),
            _ => (Mode::Uniform, ALWAYS),
        };
        self.require(gate, span, format_args!("a global `{}` variable", <&str>::from(storage)));
        mode
    }

    pub(super) fn variable_declaration(
        &mut self,
        qualifiers: &Qualifiers,
        mut declarator: Declarator,
        statements: &mut Vec<Stmt>,
    ) -> Result<VariableId> {
        let Declarator { name, span, .. } = declarator;
        if declarator.ty == TypeId::VOID {
            return self.fail(span, "a variable cannot be `void`");
        }
        let is_global = self.scopes.is_global();
        let mode = if is_global { self.global_mode(qualifiers, span) } else { Mode::Temp };
        if is_global && self.names[name].starts_with("gl_") {
            return self.redeclare_builtin(qualifiers, declarator, mode);
        }
        let is_cleared = mode == Mode::Shared && self.eat_empty_initializer();
        // The name is in scope only after its initialiser, and is declared even if that is wrong.
        let initial = self.eat(Punct::Assign).then(|| self.initializer(declarator.ty)).transpose();
        if let Ok(Some(initial)) = initial {
            declarator.ty = self.expr(initial).ty;
        }
        if initial.is_err() && (self.is_unsized(declarator.ty) || qualifiers.has(Keyword::Const)) {
            return Err(Reported);
        }
        let is_open = self.is_es() && mode != Mode::In && mode != Mode::Out && !self.is_vulkan();
        let needs_size = if is_open { declarator.ty } else { self.element_type(declarator.ty) };
        if self.is_unsized(needs_size) {
            return self.fail(span, "this array needs a size or an initialiser");
        }
        let decorations = self.variable_decorations(qualifiers, &mut declarator, mode);
        let id = self.complete_array(declarator, mode).unwrap_or_else(|| {
            let facts = if is_global { Facts::GLOBAL } else { Facts::empty() };
            let variable = Variable { name, ty: declarator.ty, mode, decorations, span, facts, ..Variable::default() };
            let id = self.tree.variables.push(variable);
            self.declare(name, span, Symbol::Variable(id));
            id
        });
        self.tree.variables[id].facts.set(Facts::CLEARED, is_cleared);
        let initial = initial?;
        match initial {
            Some(initial) => self.initialize(id, qualifiers, initial)?,
            None => self.forbid(qualifiers.has(Keyword::Const), span, "a `const` variable needs an initialiser"),
        }
        if self.tree.variables[id].mode == Mode::Temp && (initial.is_some() || !is_global) {
            flow::append(statements, Stmt::new(StmtKind::Declare(id, initial), span));
        }
        Ok(id)
    }

    /// `= {}`.
    fn eat_empty_initializer(&mut self) -> bool {
        let is_there =
            self.at(Punct::Assign) && self.ahead(1).is(Punct::LeftBrace) && self.ahead(2).is(Punct::RightBrace);
        if is_there {
            self.require(NULL_INITIALIZERS, self.ahead(1).span, "an empty initialiser");
            self.position += 3;
        }
        is_there
    }

    fn variable_decorations(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: &mut Declarator,
        mode: Mode,
    ) -> Decorations {
        let mut decorations = self.common_decorations(qualifiers, *declarator);
        let Declarator { ty, span, .. } = *declarator;
        if mode != Mode::Uniform && !matches!(self.types()[ty], Type::Vector(..)) {
            self.forbid(self.is_opaque(ty), span, "only a uniform or a parameter can have an opaque type");
        }
        let plain = if matches!(self.base_type(ty), Type::Reference(_)) { PLAIN.and(Words::MEMORY) } else { PLAIN };
        match mode {
            Mode::In | Mode::Out => self.varying_variable(qualifiers, declarator, mode, &mut decorations),
            Mode::Uniform => self.uniform_variable(qualifiers, *declarator, &mut decorations),
            Mode::Ssbo => _ = self.report.error(span, "a `buffer` variable must be inside a block"),
            Mode::Shared => {
                let words = Words::PRECISION.and(Words::COHERENCE).with(&[Keyword::Shared, Keyword::Precise]);
                self.admit(qualifiers, words.with(&[Keyword::Volatile]), Keys::NONE, "a `shared` variable");
            }
            _ if self.scopes.is_global() => {
                let keys = Keys::NONE.with_if(qualifiers.has(Keyword::Const), &[Key::ConstantId]);
                self.admit(qualifiers, plain, keys, "this variable");
            }
            _ => self.admit(qualifiers, plain, Keys::NONE, "a local variable"),
        }
        decorations
    }

    /// Whether a value of this type holds something that cannot be copied.
    pub(super) fn is_opaque(&self, ty: TypeId) -> bool {
        let count: Measure =
            |types, ty| types.count(ty, &|ty| u32::from(ty.is_opaque() || matches!(ty, Type::Subroutine(_))));
        self.types().measured(ty, count) > 0
    }

    /// The array that this declares again in order to give it a size, if it does.
    fn complete_array(&mut self, declarator: Declarator, mode: Mode) -> Option<VariableId> {
        let Symbol::Variable(id) = self.scopes.own(declarator.name)? else { return None };
        let earlier = &self.tree.variables[id];
        let (Type::Array { element, length: 0 }, Type::Array { element: again, .. }) =
            (self.types()[earlier.ty], self.types()[declarator.ty])
        else {
            return None;
        };
        (element == again && earlier.mode == mode).then(|| self.resize(id, declarator.ty, declarator.span))?;
        Some(id)
    }

    /// Gives an array that had no size the type `sized`.
    pub(super) fn resize(&mut self, id: VariableId, sized: TypeId, span: Span) {
        let variable = &mut self.tree.variables[id];
        variable.ty = sized;
        if let Type::Array { length: length @ 1.., .. } = self.shader.types[sized]
            && length < variable.used_length
        {
            let name = &self.names[variable.name];
            let index = variable.used_length - 1;
            self.report.error(span, format!("`{name}` gets the size {length} here, but has been indexed with {index}"));
        }
    }

    fn initialize(&mut self, id: VariableId, qualifiers: &Qualifiers, initial: ExprId) -> Result<()> {
        let Variable { mode, ty, .. } = self.tree.variables[id];
        let span = self.expr(initial).span;
        let is_const = qualifiers.has(Keyword::Const);
        let is_global = self.scopes.is_global();
        self.tree.variables[id].facts.set(Facts::READ_ONLY, is_const);
        if self.is_array(ty) {
            self.require(V120, span, "an initialiser of an array");
        }
        match mode {
            Mode::Uniform => {
                self.require(since(120, NEVER), span, "an initialiser of a uniform");
                self.tree.variables[id].value = self.evaluate(initial, "the initialiser of a uniform")?;
            }
            Mode::Temp if is_const && (is_global || self.is_constant(initial) || !self.allows(PACK_420)) => {
                let value = self.evaluate(initial, "the initialiser of a `const` variable")?;
                let special = qualifiers.item(Key::ConstantId).map(|item| self.specialize(item.value, ty, item.span));
                let is_fixed = special.is_none() && self.is_fixed(initial);
                self.tree.variables[id].facts.set(Facts::SPECIALIZED, !is_fixed);
                self.tree.variables[id].value = special.flatten().map_or(value, |bits| vec![bits]);
                self.tree.variables[id].mode = Mode::Constant;
            }
            // Browsers let a WebGL shader, which has no `#version`, start its globals from uniforms.
            Mode::Temp if is_global && self.is_es() && self.has_version && !self.is_constant(initial) => {
                let gate = with(&[EXT_shader_non_constant_global_initializers]);
                self.require(gate, span, "a global initialiser that is not constant");
            }
            Mode::Temp => {}
            _ => return self.fail(span, "an input, an output or a `shared` variable cannot have an initialiser"),
        }
        Ok(())
    }

    /// The bits that the caller gives the specialisation constant `id`, if any.
    pub(super) fn specialize(&mut self, id: u32, ty: TypeId, span: Span) -> Option<u64> {
        self.tree.constant_ids.push(id);
        let Type::Vector(scalar, 1) = self.types()[ty] else {
            self.report.error(span, "a specialisation constant must be a scalar");
            return None;
        };
        let (_, text) = self.settings.spec_constants.iter().rfind(|&&(other, _)| other == id)?;
        let bits = number::parse_as(text.trim(), scalar);
        if bits.is_none() {
            let name = self.type_name(ty);
            self.report.error(
                span,
                format!("specialisation constant {id} has the type `{name}`, which `{text}` does not fit"),
            );
        }
        bits
    }
}
