//! Declarations: telling their kinds apart, and those of variables. GLSL 4.60 sections 4.1 to 4.3.

use ir::{Decorations, Measure, Mode, Stage, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::scope::Symbol;
use super::specifier::Declarator;
use crate::dialect::{NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;
use crate::keyword::Keyword;
use crate::names::Name;
use crate::report::{Reported, Result};
use crate::settings::SpecConstant;
use crate::token::{Kind, Punct};
use crate::tree::{ExprId, Stmt, StmtKind, VarFlags, Variable, VariableId};
use crate::{flow, number};

/// The qualifiers of a variable that has no storage qualifier.
const PLAIN: KeywordSet = KeywordSet::PRECISION.with(&[Keyword::Const, Keyword::Precise, Keyword::NonUniform]);

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        if self.cursor.eat(Punct::Semicolon) {
            return Ok(());
        }
        self.attributes()?;
        let mut prologue = std::mem::take(&mut self.tree.prologue);
        let result = self.declaration(&mut prologue);
        self.tree.prologue = prologue;
        result
    }

    pub(super) fn declaration(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.cursor.eat_keyword(Keyword::Precision) {
            return self.precision_statement();
        }
        let start = self.cursor.peek().span;
        let qualifiers = self.qualifiers()?;
        match (self.cursor.peek().kind, self.cursor.ahead(1).kind) {
            // All the forms below need a qualifier.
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
        if self.cursor.eat(Punct::Semicolon) {
            self.empty_declaration(&qualifiers, base, start);
            return Ok(());
        }
        if self.cursor.ahead(1).is(Punct::LeftParen) {
            return self.function(&qualifiers, base);
        }
        loop {
            let declarator = self.declarator(base)?;
            self.variable_declaration(&qualifiers, declarator, statements)?;
            if !self.cursor.eat(Punct::Comma) {
                return self.end_statement();
            }
        }
    }

    /// A type with no name after it, which defines a struct or sets the offset of the next atomic counter.
    fn empty_declaration(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span) {
        match self.types()[ty] {
            Type::AtomicCounter => self.default_counter_offset(qualifiers),
            Type::Struct(_) => {
                self.allow_only(qualifiers, KeywordSet::STORAGE.with(&[Keyword::Const]), KeySet::NONE, "a struct type")
            }
            _ => self.error_if(self.is_es() && self.is_unsized(ty), span, "this array needs a size"),
        }
    }

    /// `invariant a, b;` or `precise a, b;`.
    fn requalify(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let invariant = qualifiers.has(Keyword::Invariant);
        let precise = qualifiers.has(Keyword::Precise);
        if !invariant && !precise {
            // The name stands where a type should, which this reports.
            self.type_specifier()?;
            return Ok(());
        }
        self.allow_only(
            qualifiers,
            KeywordSet::of(&[Keyword::Invariant, Keyword::Precise]),
            KeySet::NONE,
            "an existing variable",
        );
        loop {
            let (name, span) = self.identifier()?;
            let (id, member) = match self.look_up(name) {
                Some(Symbol::Variable(id)) => (id, None),
                Some(Symbol::Member(id, member)) => (id, Some(member as usize)),
                Some(_) => return self.fail(span, format!("`{}` is not a variable", &self.names[name])),
                None => return Err(self.undeclared(name, span, "variable")),
            };
            let Variable { mode, flags, ty, .. } = self.tree.variables[id];
            self.error_if(self.scopes.own(name).is_none(), span, "a variable gains a qualifier only in its own scope");
            let is_late = flags.contains(VarFlags::USED) && member.is_none();
            self.error_if(is_late, span, "a variable cannot gain a qualifier after it is used");
            if invariant {
                self.check_invariant(mode, span);
                let is_facing = &self.names[name] == "gl_FrontFacing";
                self.error_if(is_facing && self.is_es(), span, "`gl_FrontFacing` cannot be invariant");
            }
            let decorations = match (member, self.types()[ty]) {
                (Some(member), Type::Struct(block)) => &mut self.shader.types[block].fields[member].decorations,
                _ => &mut self.tree.variables[id].decorations,
            };
            decorations.invariant |= invariant;
            decorations.precise |= precise;
            if !self.cursor.eat(Punct::Comma) {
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
            Keyword::Out => (Mode::Out, in_out.only(Stages::GRAPHICS | Stages::MESH)),
            Keyword::InOut => (Mode::Out, if self.allows(V130) { FRAMEBUFFER_FETCH } else { V130 }),
            Keyword::Buffer => (Mode::Ssbo, ALWAYS),
            Keyword::Shared => (Mode::Shared, ALWAYS.only(Stages::WORKGROUPS)),
            Keyword::TaskPayload => (Mode::TaskPayload, ALWAYS.only(Stages::MESH_PIPELINE)),
            Keyword::RayPayload => (Mode::RayPayload, ALWAYS.only(Stages::TRACING)),
            Keyword::RayPayloadIn => (Mode::RayPayloadIn, ALWAYS.only(Stages::HITS | Stages::MISS)),
            Keyword::HitAttribute => (Mode::HitAttribute, ALWAYS.only(Stages::HIT_GROUP)),
            Keyword::CallableData => (Mode::CallableData, ALWAYS.only(Stages::TRACING | Stages::CALLABLE)),
            Keyword::CallableDataIn => (Mode::CallableDataIn, ALWAYS.only(Stages::CALLABLE)),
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
        declarator.ty = if mode == Mode::Uniform {
            self.uniform_type(qualifiers, declarator.ty)
        } else {
            self.as_handles(declarator.ty)
        };
        let of_handle = self.handle_qualifiers(qualifiers, declarator.ty);
        let qualifiers = of_handle.as_ref().unwrap_or(qualifiers);
        let is_cleared = mode == Mode::Shared && self.eat_empty_initializer();
        // The name is in scope only after its initialiser, and is declared even if that is wrong.
        let initial = if self.cursor.eat(Punct::Assign) { self.initializer(declarator.ty).map(Some) } else { Ok(None) };
        if let Ok(Some(initial)) = initial {
            declarator.ty = self.expr(initial).ty;
        }
        if initial.is_err() && (self.is_unsized(declarator.ty) || qualifiers.has(Keyword::Const)) {
            return Err(Reported);
        }
        // Except in OpenGL ES, the outermost size can come later.
        let is_sized_now = self.is_es() && mode != Mode::In && mode != Mode::Out && !self.is_vulkan();
        let needs_size = if is_sized_now { declarator.ty } else { self.element_type(declarator.ty) };
        if self.is_unsized(needs_size) {
            return self.fail(span, "this array needs a size or an initialiser");
        }
        let decorations = self.variable_decorations(qualifiers, &mut declarator, mode);
        let id = match self.complete_array(declarator, mode) {
            Some(earlier) => earlier,
            None => {
                let flags = if is_global { VarFlags::GLOBAL } else { VarFlags::empty() };
                let variable =
                    Variable { name, ty: declarator.ty, mode, decorations, span, flags, ..Variable::default() };
                let id = self.tree.variables.push(variable);
                self.declare(name, span, Symbol::Variable(id));
                id
            }
        };
        self.tree.variables[id].flags.set(VarFlags::CLEARED, is_cleared);
        let initial = initial?;
        match initial {
            Some(initial) => self.initialize(id, qualifiers, initial)?,
            None => self.error_if(qualifiers.has(Keyword::Const), span, "a `const` variable needs an initialiser"),
        }
        if self.tree.variables[id].mode == Mode::Temp && (initial.is_some() || !is_global) {
            flow::append(statements, Stmt::new(StmtKind::Declare(id, initial), span));
        }
        Ok(id)
    }

    /// `= {}`.
    fn eat_empty_initializer(&mut self) -> bool {
        let is_there = self.cursor.at(Punct::Assign)
            && self.cursor.ahead(1).is(Punct::LeftBrace)
            && self.cursor.ahead(2).is(Punct::RightBrace);
        if is_there {
            self.require(NULL_INITIALIZERS, self.cursor.ahead(1).span, "an empty initialiser");
            self.cursor.skip(3);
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
        if self.base_type(ty) == Type::RayQuery {
            self.error_if(mode != Mode::Temp, span, "a ray query cannot have a storage qualifier");
        } else if mode != Mode::Uniform && !matches!(self.types()[ty], Type::Vector(..)) {
            self.error_if(self.is_opaque(ty), span, "only a uniform or a parameter can have an opaque type");
        }
        let is_misplaced = mode != Mode::Temp && self.types().contains_cooperative_matrix(ty);
        self.error_if(is_misplaced, span, "a cooperative matrix cannot have a storage qualifier");
        let plain =
            if matches!(self.base_type(ty), Type::Reference(_)) { PLAIN.union(KeywordSet::MEMORY) } else { PLAIN };
        match mode {
            Mode::In | Mode::Out => self.varying_variable(qualifiers, declarator, mode, &mut decorations),
            Mode::Uniform => self.uniform_variable(qualifiers, *declarator, &mut decorations),
            Mode::Ssbo => {
                self.report.error(span, "a `buffer` variable must be inside a block");
            }
            Mode::Shared => {
                let words =
                    KeywordSet::PRECISION.union(KeywordSet::COHERENCE).with(&[Keyword::Shared, Keyword::Precise]);
                self.allow_only(qualifiers, words.with(&[Keyword::Volatile]), KeySet::NONE, "a `shared` variable");
            }
            Mode::TaskPayload
            | Mode::RayPayload
            | Mode::RayPayloadIn
            | Mode::HitAttribute
            | Mode::CallableData
            | Mode::CallableDataIn => self.payload_variable(qualifiers, *declarator, mode, &mut decorations),
            _ if self.scopes.is_global() => {
                let keys = KeySet::NONE.with_if(qualifiers.has(Keyword::Const), &[Key::ConstantId]);
                self.allow_only(qualifiers, plain, keys, "this variable");
            }
            _ => self.allow_only(qualifiers, plain, KeySet::NONE, "a local variable"),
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
        if element != again || earlier.mode != mode {
            return None;
        }
        self.resize(id, declarator.ty, declarator.span);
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
        self.tree.variables[id].flags.set(VarFlags::READ_ONLY, is_const);
        if self.is_array(ty) {
            self.require(V120, span, "an initialiser of an array");
        }
        match mode {
            _ if self.base_type(ty) == Type::RayQuery => return self.fail(span, "a ray query cannot be copied"),
            Mode::Uniform => {
                self.require(since(120, NEVER), span, "an initialiser of a uniform");
                self.tree.variables[id].value = self.evaluate(initial, "the initialiser of a uniform")?;
            }
            Mode::Temp if is_const && (is_global || self.is_constant(initial) || !self.allows(PACK_420)) => {
                self.make_constant(id, qualifiers, initial)?;
            }
            // Browsers let a WebGL shader, which has no `#version`, start its globals from uniforms.
            Mode::Temp if is_global && self.is_es() && self.directives.has_version && !self.is_constant(initial) => {
                let gate = with(&[EXT_shader_non_constant_global_initializers]);
                self.require(gate, span, "a global initialiser that is not constant");
            }
            Mode::Temp => {}
            _ => {
                return self
                    .fail(span, "an input, an output, a payload or a `shared` variable cannot have an initialiser");
            }
        }
        Ok(())
    }

    /// Gives a `const` variable its value: its initialiser's, or the caller's for a specialisation constant.
    fn make_constant(&mut self, id: VariableId, qualifiers: &Qualifiers, initial: ExprId) -> Result<()> {
        let mut value = self.evaluate(initial, "the initialiser of a `const` variable")?;
        let constant_id = qualifiers.item(Key::ConstantId);
        if let Some(item) = constant_id
            && let Some(bits) =
                self.specialize(item.value, Some(self.tree.variables[id].name), self.tree.variables[id].ty, item.span)
        {
            value = vec![bits];
        }
        let is_specialized = constant_id.is_some() || !self.is_fixed(initial);
        let variable = &mut self.tree.variables[id];
        variable.flags.set(VarFlags::SPECIALIZED, is_specialized);
        variable.value = value;
        variable.mode = Mode::Constant;
        Ok(())
    }

    /// The bits that the caller gives the specialisation constant `id`, if any.
    pub(super) fn specialize(&mut self, id: u32, name: Option<Name>, ty: TypeId, span: Span) -> Option<u64> {
        let constant = SpecConstant { id, name: name.map(|name| self.names[name].into()) };
        let given = self.settings.spec_constants.iter().rfind(|(key, _)| constant.goes_by(key));
        self.tree.spec_constants.push(constant);
        let Type::Vector(scalar, 1) = self.types()[ty] else {
            self.report.error(span, "a specialisation constant must be a scalar");
            return None;
        };
        let (_, text) = given?;
        let bits = number::parse_as(text.trim(), scalar);
        if bits.is_none() {
            let name = self.type_name(ty);
            let message = format!("specialisation constant {id} has the type `{name}`, which `{text}` does not fit");
            self.report.error(span, message);
        }
        bits
    }
}
