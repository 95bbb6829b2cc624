//! Prototypes, definitions and subroutines: GLSL 4.60 section 6.1.

use ir::{ImageKind, ImageType, Subroutine, SubroutineTypeId, Type, TypeId};

use super::Parser;
use super::layout::{Key, Keys};
use super::qualifier::{Qualifiers, Words};
use super::resource::UNIFORM_LOCATIONS;
use super::scope::Symbol;
use super::specifier::Declarator;
use super::statement::Context;
use crate::dialect::NEVER;
use crate::features::V120;
use crate::keywords::Keyword;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::token::{Kind, Punct};
use crate::tree::{Facts, Function, FunctionId, Parameter, Passing, Signature, Variable, VariableId};
use crate::{builtins, flow, limits};

impl Parser<'_> {
    /// Goes on from the result type.
    pub(super) fn function(&mut self, qualifiers: &Qualifiers, result: TypeId) -> Result<()> {
        let (name, span) = self.identifier()?;
        let is_subroutine = !qualifiers.subroutine_types.is_empty();
        let words = Words::PRECISION.with(&[Keyword::Precise, Keyword::Subroutine, Keyword::NonUniform]);
        self.admit(qualifiers, words, Keys::NONE.with_if(is_subroutine, &[Key::Index]), "a function");
        if self.is_array(result) {
            self.require(V120, span, "returning an array");
        }
        if self.is_unsized(result) || self.is_opaque(result) {
            return self.fail(span, format!("a function cannot return `{}`", self.type_name(result)));
        }
        let decorations = self.common_decorations(qualifiers, Declarator { name, ty: result, span });
        let signature = Signature { result, ..Signature::default() };
        let mut function = Function { name, span, decorations, signature, ..Function::default() };
        self.parameters(&mut function)?;
        self.attributes()?;
        let has_body = self.at(Punct::LeftBrace);
        if !self.scopes.is_global() && (has_body || self.reaches(120, 100)) {
            return self.fail(span, "a function cannot be declared inside another; is a `}` missing before this?");
        }
        if qualifiers.has(Keyword::Subroutine) && !is_subroutine {
            self.subroutine_type(function);
            return self.expect(Punct::Semicolon);
        }
        let id = self.declare_function(function, has_body)?;
        if !has_body {
            self.forbid(is_subroutine, span, "a subroutine must be declared with its body");
            return self.end_statement();
        }
        if is_subroutine {
            self.subroutine(qualifiers, id);
        }
        let overloads = &self.functions[&name];
        let is_overloaded = overloads.len() > 1 && self.tree.subroutines.iter().any(|id| overloads.contains(id));
        self.forbid(is_overloaded, span, "a subroutine cannot be overloaded");
        self.function_body(id)
    }

    fn parameters(&mut self, function: &mut Function) -> Result<()> {
        self.expect(Punct::LeftParen)?;
        if self.peek().kind == Kind::Type(TypeId::VOID) && self.ahead(1).is(Punct::RightParen) {
            self.bump();
        }
        while !self.eat(Punct::RightParen) {
            if !function.parameters.is_empty() && !self.eat(Punct::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            let (id, passing) = self.parameter()?;
            function.parameters.push(id);
            function.signature.parameters.push(Parameter { ty: self.tree.variables[id].ty, passing });
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<(VariableId, Passing)> {
        use Keyword::*;
        let start = self.peek().span;
        let qualifiers = self.qualifiers()?;
        let base = self.type_specifier()?;
        let declarator = match self.peek().kind {
            Kind::Identifier(_) => self.declarator(base)?,
            _ => Declarator { name: Name::default(), ty: base, span: self.since(start) },
        };
        let Declarator { name, ty, span } = declarator;
        if ty == TypeId::VOID || self.is_unsized(ty) {
            return self.fail(span, format!("a parameter cannot have the type `{}`", self.type_name(ty)));
        }
        let has_memory =
            matches!(self.base_type(ty), Type::Image(ImageType { kind: ImageKind::Image, .. }) | Type::Reference(_));
        let words = Words::PRECISION.with(&[Const, In, Out, InOut, Precise, NonUniform]);
        self.admit(
            &qualifiers,
            if has_memory { words.and(Words::MEMORY) } else { words },
            Keys::NONE,
            "this parameter",
        );
        let passing = match qualifiers.storage() {
            Some(Out) => Passing::Out,
            Some(InOut) => Passing::InOut,
            _ => Passing::In,
        };
        if passing != Passing::In {
            self.forbid(qualifiers.has(Const), span, "a `const` parameter cannot be an output");
            self.forbid(self.is_opaque(ty), span, "a parameter of an opaque type cannot be an output");
            if self.is_array(ty) && !self.is_es() {
                self.require(V120, span, "an array as an output parameter");
            }
        }
        let mut decorations = self.common_decorations(&qualifiers, declarator);
        decorations.access = qualifiers.access();
        let facts = if qualifiers.has(Const) { Facts::READ_ONLY } else { Facts::empty() };
        Ok((self.tree.variables.push(Variable { name, ty, decorations, span, facts, ..Variable::default() }), passing))
    }

    /// Enters a new overload, or finds the prototype that this repeats.
    fn declare_function(&mut self, function: Function, has_body: bool) -> Result<FunctionId> {
        let Function { name, span, ref signature, .. } = function;
        // GLSL 1.10 keeps the names of functions apart from those of variables.
        if self.reaches(120, 100) || matches!(self.scopes.own(name), Some(Symbol::Type(_))) {
            self.declare(name, span, Symbol::Functions);
        } else {
            self.check_name(name, span);
        }
        let is_wrong_main = name == Names::MAIN && *signature != Signature::default();
        self.forbid(is_wrong_main, span, "`main` must take no parameters and return `void`");
        if self.is_es() && self.replaces_builtin(name, signature) {
            self.report.error(
                span,
                format!("`{}` is built in, and GLSL ES does not let it be declared again", &self.names[name]),
            );
        }
        let key = (name, signature.parameters.iter().map(|parameter| parameter.ty).collect());
        let Some(&id) = self.signatures.get(&key) else {
            let id = self.tree.functions.push(function);
            self.functions.entry(name).or_default().push(id);
            self.signatures.insert(key, id);
            return Ok(id);
        };
        let earlier = &self.tree.functions[id];
        let qualifiers = |&id: &VariableId| {
            let Variable { facts, ref decorations, .. } = self.tree.variables[id];
            (facts & Facts::READ_ONLY, decorations.access, decorations.precision)
        };
        let fault = match () {
            () if earlier.signature.result != signature.result => Some("was declared with another result type"),
            () if earlier.body.is_some() && has_body => Some("already has a body"),
            () if earlier.signature != *signature
                || earlier.decorations.precision != function.decorations.precision
                || !earlier.parameters.iter().map(qualifiers).eq(function.parameters.iter().map(qualifiers)) =>
            {
                Some("was declared with other qualifiers")
            }
            () if !has_body && self.is_es() && !self.reaches(NEVER, 300) && earlier.body.is_none() => {
                Some("already has a prototype")
            }
            () => None,
        };
        if let Some(fault) = fault {
            return Err(self.report.conflict(span, format!("`{}` {fault}", &self.names[name]), earlier.span));
        }
        if has_body {
            self.tree.functions[id] = function;
        }
        Ok(id)
    }

    /// GLSL ES 1.00 lets a built-in function gain overloads; later versions keep the whole name.
    fn replaces_builtin(&mut self, name: Name, signature: &Signature) -> bool {
        let is_builtin = builtins::rows_named(&self.names[name]).iter().any(|row| self.allows(row.gate()));
        is_builtin
            && (self.reaches(NEVER, 300) || {
                let first = signature.parameters.first().map_or(TypeId::VOID, |first| first.ty);
                let overloads = self.builtin_overloads(name, first);
                overloads
                    .iter()
                    .any(|overload| self.allows(overload.gate) && overload.signature.takes_same_types(signature))
            })
    }

    fn function_body(&mut self, id: FunctionId) -> Result<()> {
        self.context = Context::in_function(id);
        let mut statements = Vec::new();
        let errors = self.report.errors;
        let start = self.position;
        let parsed = self.scoped(|this| {
            for position in 0..this.tree.functions[id].parameters.len() {
                let parameter = this.tree.functions[id].parameters[position];
                let Variable { name, span, .. } = this.tree.variables[parameter];
                if name != Name::default() {
                    this.declare(name, span, Symbol::Variable(parameter));
                } else {
                    this.forbid(!this.is_es() && !this.is_vulkan(), span, "this parameter needs a name");
                }
            }
            this.braces(&mut statements)
        });
        for &(position, span) in self.global_pragmas {
            self.forbid(
                start < position && position < self.position,
                span,
                "this pragma cannot stand inside a function",
            );
        }
        let has_returned = std::mem::take(&mut self.context).has_returned;
        let function = &mut self.tree.functions[id];
        function.body = Some(flow::function_body(statements));
        if function.signature.result != TypeId::VOID && !has_returned && self.report.errors == errors {
            self.report.error(function.span, format!("`{}` never returns its result", &self.names[function.name]));
        }
        parsed
    }

    fn subroutine_type(&mut self, prototype: Function) {
        let Function { name, span, .. } = &prototype;
        let types = &mut self.shader.types;
        let known = types.subroutine_names.iter().find_map(|(id, known)| (known == &self.names[*name]).then_some(id));
        let id = known.unwrap_or_else(|| types.subroutine_names.push(self.names[*name].into()));
        let ty = types.intern(Type::Subroutine(id));
        self.declare(*name, *span, Symbol::Type(ty));
        self.tree.functions.push(Function { subroutine_type: Some(id), ..prototype });
    }

    /// The function that says what a subroutine type takes and gives.
    pub(super) fn subroutine_prototype(&self, ty: SubroutineTypeId) -> FunctionId {
        let mut functions = self.tree.functions.handles();
        functions.rfind(|&id| self.tree.functions[id].subroutine_type == Some(ty)).expect("a type has its prototype")
    }

    fn subroutine(&mut self, qualifiers: &Qualifiers, id: FunctionId) {
        let Function { name, span, .. } = self.tree.functions[id];
        for &ty in &qualifiers.subroutine_types {
            let prototype = &self.tree.functions[self.subroutine_prototype(ty)];
            if prototype.signature != self.tree.functions[id].signature {
                let message = format!("this does not match the subroutine type `{}`", &self.names[prototype.name]);
                self.report.conflict(span, message, prototype.span);
            }
        }
        if let Some(item) = qualifiers.item(Key::Index) {
            self.require(UNIFORM_LOCATIONS, item.span, "an `index` on a subroutine");
        }
        let index = self.value_below(qualifiers, Key::Index, 1, limits::SUBROUTINES);
        let is_taken = index.is_some() && self.shader.subroutines.iter().any(|other| other.index == index);
        self.forbid(is_taken, span, "another subroutine has this index");
        if self.tree.subroutines.len() == limits::SUBROUTINES as usize {
            self.report.error(span, format!("this passes the limit of {} subroutines", limits::SUBROUTINES));
        }
        let types = qualifiers.subroutine_types.clone();
        self.shader.subroutines.push(Subroutine { name: self.names[name].into(), index, types });
        self.tree.subroutines.push(id);
    }
}
